package transcript

import (
	"strings"

	"freegent/app/protocol"
	"freegent/panels/markdown"
	"freegent/panels/style"
)

// itemFile is a kind of item that only the log makes. Author is its path.
const itemFile protocol.ItemKind = "file"

// liveOutputLimit is how much of a running command's output is kept.
const liveOutputLimit = 512 << 10

// fold is how much of a card shows.
type fold int

const (
	closed fold = iota
	preview
	full
)

// entry is an item, and what has been worked out about it.
type entry struct {
	item  protocol.Item
	grown strings.Builder // holds the item's text while deltas arrive
	// droppedLines counts the lines of output let go to keep within the limit.
	droppedLines int

	chosen      fold // by a click or a search, and valid during chosenEpoch-1
	chosenEpoch int

	indexes
	outline outline
}

// indexes are made when first needed, and extended as the text grows.
type indexes struct {
	document   *markdown.Document
	paragraphs paragraphs
	diff       []diffLine
	counted    int // bytes of the text whose lines are in lineBreaks
	lineBreaks int
}

func (e *entry) grow(text string) {
	if e.grown.Len() == 0 {
		e.grown.WriteString(e.item.Text)
	}
	if e.item.Kind == protocol.ItemTool && e.grown.Len()+len(text) > liveOutputLimit {
		all := e.grown.String() + text
		cut := len(all) - liveOutputLimit/2
		cut += strings.IndexByte(all[cut:cut+style.LongestLine], '\n') + 1
		e.droppedLines += strings.Count(all[:cut], "\n")
		e.grown.Reset()
		e.indexes, text = indexes{}, all[cut:]
	}
	e.grown.WriteString(text)
	e.item.Text, e.diff, e.outline = e.grown.String(), nil, outline{}
}

func (e *entry) replace(item protocol.Item) {
	if item.Kind != e.item.Kind || !strings.HasPrefix(item.Text, e.item.Text) {
		e.indexes = indexes{}
	}
	e.grown.Reset()
	e.item, e.diff, e.droppedLines, e.outline = item, nil, 0, outline{}
}

// lines counts the lines of the item's text.
func (e *entry) lines() int {
	text := e.item.Text
	e.lineBreaks += strings.Count(text[e.counted:], "\n")
	e.counted = len(text)
	if text == "" || strings.HasSuffix(text, "\n") {
		return e.droppedLines + e.lineBreaks
	}
	return e.droppedLines + e.lineBreaks + 1
}

func foldable(item *protocol.Item) bool {
	return item.Kind == protocol.ItemTool || item.Kind == protocol.ItemReasoning
}

func (l *Log) foldOf(e *entry) fold {
	switch {
	case !foldable(&e.item):
		return full
	case e.chosenEpoch == l.foldEpoch+1 && (e.chosen != closed || !failed(&e.item)):
		return e.chosen
	case l.unfolded:
		return full
	case e.item.Kind == protocol.ItemReasoning || quiet(&e.item):
		return closed
	}
	return preview
}

func (l *Log) choose(e *entry, fold fold) { e.chosen, e.chosenEpoch = fold, l.foldEpoch+1 }

// outline is an entry's parts at one fold. The body can be long, so its parts
// are made one at a time.
type outline struct {
	made     bool
	fold     fold
	head     part // or nil
	bodyLen  int
	body     func(index int) part
	foot     part // or nil
	complete bool // it hides nothing that a fuller fold would show
}

func (l *Log) outlineOf(e *entry) *outline {
	if fold := l.foldOf(e); !e.outline.made || e.outline.fold != fold {
		e.outline = e.makeOutline(fold)
		e.outline.made, e.outline.fold = true, fold
	}
	return &e.outline
}

func (e *entry) makeOutline(fold fold) outline {
	switch e.item.Kind {
	case protocol.ItemAssistant:
		return e.reply()
	case protocol.ItemTool:
		return e.card(fold)
	case protocol.ItemReasoning:
		return e.reasoning(fold)
	case protocol.ItemDiff:
		return e.changes(e.item.Text, true, full)
	case protocol.ItemChanges:
		return e.summary()
	case itemFile:
		return e.file()
	}
	return e.message()
}

// An entry's parts are a gap, the head, the body, the foot and the images.
// Those that it lacks are nil, so that the others keep their numbers.
const (
	gapPart = iota
	headPart
	firstBodyPart
)

func (l *Log) partCount(index int) int {
	e := l.entry(index)
	return firstBodyPart + l.outlineOf(e).bodyLen + 1 + len(e.item.Images)
}

func (l *Log) part(index, number int) part {
	e := l.entry(index)
	outline := l.outlineOf(e)
	foot := firstBodyPart + outline.bodyLen
	switch {
	case number == gapPart:
		return l.gapBefore(index)
	case number == headPart:
		return outline.head
	case number < foot:
		return outline.body(number - firstBodyPart)
	case number == foot:
		return outline.foot
	case number-foot-1 < len(e.item.Images):
		return l.imagePart(imageAt{index, number - foot - 1})
	}
	return nil
}

// gapBefore parts an entry from the last, but for cards, which stand together.
func (l *Log) gapBefore(index int) part {
	if !l.shows(index) {
		return nil
	}
	for before := index - 1; before >= 0; before-- {
		if !l.shows(before) {
			continue
		}
		if foldable(l.item(before)) && foldable(l.item(index)) {
			return nil
		}
		return blank{}
	}
	return nil
}

func (l *Log) shows(index int) bool {
	item := l.item(index)
	return item.Kind == protocol.ItemTool || len(item.Files) > 0 || len(item.Images) > 0 || strings.TrimSpace(item.Text) != ""
}
