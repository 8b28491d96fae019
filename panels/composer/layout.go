package composer

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"freegent/panels/style"
)

const (
	// defaultWidth serves until the first View.
	defaultWidth = 80
	tab          = "    "
)

// layout is the text cut into rows, from its start and only as far as has
// been needed. An edit forgets the rows after it, so a key costs a few rows
// wherever the caret is in however large a draft.
type layout struct {
	width int
	// starts holds the offset of each row.
	starts []int
	// complete is set once starts reaches the last row.
	complete bool
	// top is the first visible row.
	top int
}

// forget drops the rows that an edit at offset can move. Where a row ends
// depends on the word that follows it, which may reach two rows further.
func (l *layout) forget(offset int) {
	row, _ := slices.BinarySearch(l.starts, offset)
	l.starts, l.complete = l.starts[:max(row-2, 0)], false
}

// View is the visible part of an editor.
type View struct {
	// Rows hold printable text alone, and none is wider than was asked.
	Rows []string
	// CaretRow indexes Rows, and CaretColumn counts cells.
	CaretRow, CaretColumn int
	// Above counts the rows scrolled out at the top. Below says that more follow.
	Above int
	Below bool
}

// View wraps the text to width cells, and returns between one and height rows
// around the caret. The last cell is kept for the caret.
func (e *Editor) View(width, height int) View {
	width, height = max(width, 1), max(height, 1)
	l := &e.layout
	if width != l.width {
		*l = layout{width: width, starts: l.starts[:0], top: l.top}
	}
	row := e.rowAt(e.caret)
	l.top = min(max(l.top, row-height+1), row)
	e.hasRow(l.top + height)
	l.top = max(min(l.top, len(l.starts)-height), 0)

	view := View{
		CaretRow:    row - l.top,
		CaretColumn: min(e.column(row), width-1),
		Above:       l.top,
		Below:       len(l.starts) > l.top+height,
	}
	for i := l.top; i < min(l.top+height, len(l.starts)); i++ {
		view.Rows = append(view.Rows, e.draw(i))
	}
	return view
}

// hasRow lays the text out up to a row, and reports whether there is one.
func (e *Editor) hasRow(row int) bool {
	l := &e.layout
	if l.width == 0 {
		l.width = defaultWidth
	}
	if len(l.starts) == 0 {
		l.starts = append(l.starts, 0)
	}
	for len(l.starts) <= row && !l.complete {
		if start, ok := e.rowAfter(l.starts[len(l.starts)-1]); ok {
			l.starts = append(l.starts, start)
		} else {
			l.complete = true
		}
	}
	return row < len(l.starts)
}

// rowAt returns the row that holds offset, with the next row laid out too.
func (e *Editor) rowAt(offset int) int {
	l := &e.layout
	e.hasRow(0)
	for l.starts[len(l.starts)-1] <= offset && !l.complete {
		e.hasRow(len(l.starts))
	}
	row, _ := slices.BinarySearch(l.starts, offset+1)
	return row - 1
}

// rowAfter finds where the row that begins at start gives way to the next.
func (e *Editor) rowAfter(start int) (next int, ok bool) {
	room := max(e.layout.width-1, 1)
	afterSpace := 0
	for at := start; at < len(e.text); {
		if e.text[at] == '\n' {
			return at + 1, true
		}
		size, shown, cells := e.cell(at)
		if room -= cells; room < 0 && at > start {
			switch {
			case shown == " ":
				// It hangs in the caret's cell, so that no row starts with it.
				return at + size, true
			case afterSpace > 0:
				return afterSpace, true
			}
			return at, true
		}
		if at += size; shown == " " {
			afterSpace = at
		}
	}
	return 0, false
}

// rowEnd is the offset after the last grapheme that a row shows.
func (e *Editor) rowEnd(row int) int {
	if !e.hasRow(row + 1) {
		return len(e.text)
	}
	return len(strings.TrimSuffix(e.text[:e.layout.starts[row+1]], "\n"))
}

func (e *Editor) draw(row int) string {
	var out strings.Builder
	room := e.layout.width
	for at, end := e.layout.starts[row], e.rowEnd(row); at < end; {
		size, shown, cells := e.cell(at)
		if room -= cells; room < 0 {
			break
		}
		out.WriteString(shown)
		at += size
	}
	return out.String()
}

// column is the caret's, which stands in row.
func (e *Editor) column(row int) int {
	column := 0
	for at := e.layout.starts[row]; at < e.caret; {
		size, _, cells := e.cell(at)
		at, column = at+size, column+cells
	}
	return column
}

func (e *Editor) moveRows(by int) bool {
	row := e.rowAt(e.caret)
	if e.last != Up && e.last != Down {
		e.goal = e.column(row)
	}
	if row += by; row < 0 || !e.hasRow(row) {
		return false
	}
	last := len(e.text)
	if e.hasRow(row + 1) {
		last = e.previous(e.layout.starts[row+1])
	}
	at := e.layout.starts[row]
	for column := 0; at < last; {
		size, _, cells := e.cell(at)
		if column += cells; column > e.goal {
			break
		}
		at += size
	}
	e.caret = at
	return true
}

// cell describes the grapheme at an offset. The draft keeps whatever was
// pasted, so what a terminal would obey or hide is shown as a visible sign.
func (e *Editor) cell(at int) (size int, shown string, cells int) {
	shown, _, cells = style.Next(e.text[at:])
	size = len(shown)
	switch first, _ := utf8.DecodeRuneInString(shown); {
	case e.mode == Masked:
		return size, "•", 1
	case first == '\t':
		return size, tab, len(tab)
	case first < ' ':
		return size, string('␀' + first), 1
	case cells == 0 || unicode.IsControl(first):
		return size, "◌", 1
	}
	return size, shown, cells
}
