package transcript

import (
	"cmp"
	"strings"

	"freegent/panels/style"
)

// point is a cell of the log, which stays with its text as the view moves.
type point struct {
	position
	column int
}

type selection struct {
	pressed, dragged bool
	from, to         point
}

// Press starts a click or a selection at a cell of the view.
func (l *Log) Press(x, y int) {
	l.changed = l.changed || l.selection.dragged
	l.selection = selection{}
	if at, ok := l.pointAt(x, y); ok {
		l.selection = selection{pressed: true, from: at, to: at}
	}
}

// Drag extends the selection. Beyond the top or the bottom it scrolls.
func (l *Log) Drag(x, y int) {
	if !l.selection.pressed {
		return
	}
	if y < 0 || y >= l.height {
		l.Scroll(min(max(y, -1), 1))
		l.Rows(l.width, l.height)
	}
	if at, ok := l.pointAt(x, y); ok && at != l.selection.to {
		l.selection.to, l.selection.dragged, l.changed = at, true, true
	}
}

// Release returns the selected text, without margins and with wrapped lines
// joined again. After a click it returns nothing, and folds or unfolds a card.
func (l *Log) Release(x, y int) string {
	if !l.selection.pressed {
		return ""
	}
	// The text may have moved under a pointer that did not.
	if l.selection.dragged {
		l.Drag(x, y)
		l.selection.pressed = false
		return l.selectedText()
	}
	clicked := l.selection.from
	l.selection = selection{}
	if y < len(l.positions) {
		l.toggle(clicked.entry)
	}
	return ""
}

func (l *Log) pointAt(x, y int) (point, bool) {
	if len(l.positions) == 0 {
		return point{}, false
	}
	if y >= len(l.positions) {
		x, y = l.width, len(l.positions)-1
	}
	at := l.positions[max(y, 0)]
	return point{at, max(x, 0)}, at.entry < len(l.entries)
}

// toggle keeps the card's head where it is, or brings it into view.
func (l *Log) toggle(index int) {
	e := l.entry(index)
	if !foldable(&e.item) {
		return
	}
	l.settle()
	top := l.top
	if head := (position{spot: spot{index, headPart}}); top.compare(head) > 0 {
		top = head
	}
	switch outline := l.outlineOf(e); {
	case !outline.complete:
		l.choose(e, full)
	case outline.fold == full && !quiet(&e.item) && e.item.Tool != nil && !e.card(preview).complete:
		l.choose(e, preview)
	default:
		l.choose(e, closed)
	}
	l.scrollTo(top)
}

func (s selection) ordered() (first, last point) {
	if cmp.Or(s.from.compare(s.to.position), cmp.Compare(s.from.column, s.to.column)) > 0 {
		return s.to, s.from
	}
	return s.from, s.to
}

// within returns the selected bytes of a row's String.
func (s selection) within(at position, row style.Line) (start, end int, ok bool) {
	first, last := s.ordered()
	if !s.dragged || at.compare(first.position) < 0 || at.compare(last.position) > 0 {
		return 0, 0, false
	}
	text := row.String()
	end = len(text)
	if at == first.position {
		start = row.Offset(first.column)
	}
	if at == last.position {
		end = row.Offset(last.column)
		grapheme, _, _ := style.Next(text[end:])
		end += len(grapheme)
	}
	return start, end, true
}

func (l *Log) paintSelection(at position, row style.Line) style.Line {
	if start, end, ok := l.selection.within(at, row); ok {
		return row.Paint(start, end, style.OnSelected)
	}
	return row
}

func (l *Log) selectedText() string {
	first, last := l.selection.ordered()
	var text strings.Builder
	between := ""
	for at, ok := first.spot, true; ok && at.compare(last.spot) <= 0; at, ok = l.next(at) {
		for y, row := range l.rows(at) {
			start, end, ok := l.selection.within(position{at, y}, row)
			if !ok {
				continue
			}
			text.WriteString(between)
			between = row.Break()
			selected, _ := row.Split(end)
			_, selected = selected.Split(start)
			for _, span := range selected {
				if span.Style&style.Margin == 0 {
					text.WriteString(span.Text)
				}
			}
		}
	}
	return text.String()
}
