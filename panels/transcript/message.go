package transcript

import (
	"cmp"
	"strconv"
	"strings"

	"freegent/app/protocol"
	"freegent/panels/markdown"
	"freegent/panels/style"
)

type blank struct{}

func (blank) layout(int, *markdown.Renderer) []style.Line { return []style.Line{nil} }

type replyPart struct{ markdown.Block }

func (p replyPart) layout(width int, renderer *markdown.Renderer) []style.Line {
	return renderer.Rows(p.Block, width)
}

func (e *entry) reply() outline {
	if e.document == nil {
		e.document = &markdown.Document{}
	}
	e.document.Update(e.item.Text, e.item.Live)
	return outline{bodyLen: e.document.Len(), body: func(i int) part { return replyPart{e.document.Block(i)} }}
}

// textPart is plain prose beside a label, which only its first part shows.
type textPart struct {
	text, label   string
	first         bool
	ink, labelInk style.Style
}

func (p textPart) layout(width int, _ *markdown.Renderer) []style.Line {
	label := style.Label(p.label, p.labelInk|style.Margin).Clip(width / 3)
	if len(label) > 0 {
		label = label.Pad(label.Width()+1, style.Plain)
	}
	hanging := margin(label.Width())
	if !p.first {
		label = hanging
	}
	var rows []style.Line
	for _, line := range style.Lines(p.text, p.ink) {
		rows = append(rows, line.Wrap(width-hanging.Width())...)
	}
	return style.Hang(rows, label, hanging)
}

func (e *entry) message() outline {
	look := textPart{ink: style.Plain, label: "·", labelInk: style.Muted}
	switch e.item.Kind {
	case protocol.ItemUser:
		author := cmp.Or(e.item.Author, "you")
		look = textPart{label: author + style.Spaces(max(6-len(author), 1)), labelInk: style.User | style.Bold, ink: style.Bold}
	case protocol.ItemWarning:
		look = textPart{ink: style.Warning, label: "!", labelInk: style.Warning | style.Bold}
	case protocol.ItemError:
		look = textPart{ink: style.Error, label: "✗", labelInk: style.Error | style.Bold}
	}
	return e.prose(look)
}

func (e *entry) prose(look textPart) outline {
	text := e.item.Text
	if strings.TrimSpace(text) == "" {
		return outline{}
	}
	return outline{bodyLen: e.paragraphs.update(text), body: func(i int) part {
		part := look
		part.text, _ = e.paragraphs.at(text, i)
		part.first = i == 0
		return part
	}}
}

type reasoningHead struct {
	glimpse    string
	live, open bool
}

func (h reasoningHead) layout(int, *markdown.Renderer) []style.Line {
	name := "thought"
	if h.live {
		name = "thinking"
	}
	row := style.Line{foldMark(h.open), {Text: name + "  ", Style: style.Muted}}
	return []style.Line{append(row, style.Label(h.glimpse, style.Muted|style.Italic)...)}
}

// reasoning shows, while folded, its latest line as it grows and then its first.
func (e *entry) reasoning(fold fold) outline {
	text := strings.TrimSpace(e.item.Text)
	if text == "" {
		return outline{}
	}
	if fold == full {
		outline := e.prose(textPart{ink: style.Muted | style.Italic, label: " "})
		outline.head, outline.complete = reasoningHead{live: e.item.Live, open: true}, true
		return outline
	}
	if e.item.Live {
		text = style.Tail(text, style.LongestLine)
		text = text[max(strings.LastIndexByte(text, '\n'), strings.LastIndex(text, ". ")+1, 0):]
	}
	glimpse, _, _ := strings.Cut(style.Head(strings.TrimSpace(text), longestHead), "\n")
	return outline{head: reasoningHead{glimpse: strings.Trim(glimpse, "*# "), live: e.item.Live}}
}

func foldMark(open bool) style.Span {
	if open {
		return style.Span{Text: "▾ ", Style: style.Muted | style.Margin}
	}
	return style.Span{Text: "▸ ", Style: style.Muted | style.Margin}
}

type filePart struct {
	markdown.Block
	firstLine, digits int
}

func (p filePart) layout(width int, renderer *markdown.Renderer) []style.Line {
	var rows []style.Line
	for i, line := range renderer.Code(p.Block) {
		number := lineNumber(p.firstLine+i, p.digits, "  ")
		rows = append(rows, style.Hang(line.Fold(width-p.digits-2), number, margin(p.digits+2))...)
	}
	return rows
}

func lineNumber(number, digits int, after string) style.Line {
	text := strconv.Itoa(number)
	return style.Line{{Text: style.Spaces(digits-len(text)) + text + after, Style: style.Muted | style.Margin}}
}

func (e *entry) file() outline {
	document := markdown.NewCode(e.item.Author)
	document.Update(strings.TrimPrefix(e.item.Text, "\ufeff"), false)
	firstLines := make([]int, document.Len())
	line := 1
	for i := range firstLines {
		firstLines[i] = line
		line += strings.Count(document.Block(i).Source, "\n")
	}
	digits := len(strconv.Itoa(e.lines()))
	return outline{bodyLen: document.Len(), body: func(i int) part { return filePart{document.Block(i), firstLines[i], digits} }}
}
