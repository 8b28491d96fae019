package style

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

const ellipsis = "…"

// Next splits the first grapheme off text, and gives its width in columns as tcell does.
func Next(text string) (grapheme, rest string, width int) {
	if text != "" && text[0] >= ' ' && text[0] < 0x7f && (len(text) == 1 || text[1] < utf8.RuneSelf) {
		return text[:1], text[1:], 1
	}
	grapheme, rest, width, _ = uniseg.FirstGraphemeClusterInString(text, -1)
	return grapheme, rest, width
}

// Width returns the columns that printable text takes.
func Width(text string) int {
	_, width := fit(text, int(^uint(0)>>1))
	return width
}

// fit returns the length and the width of the longest start of text that fits in columns.
func fit(text string, columns int) (length, width int) {
	for rest := text; rest != ""; {
		_, after, w := Next(rest)
		if width+w > columns {
			break
		}
		rest, length, width = after, len(text)-len(after), width+w
	}
	return length, width
}

// Width returns the columns that the line takes.
func (l Line) Width() int {
	width := 0
	for _, span := range l {
		width += Width(span.Text)
	}
	return width
}

// Offset returns where, in the line's String, the grapheme that covers a column starts.
func (l Line) Offset(column int) int {
	offset := 0
	for _, span := range l {
		length, width := fit(span.Text, column)
		offset, column = offset+length, column-width
		if length < len(span.Text) {
			break
		}
	}
	return offset
}

// Split cuts the line at an offset in its String.
func (l Line) Split(offset int) (head, tail Line) {
	for i, span := range l {
		if offset < len(span.Text) {
			head = l[:i:i].add(span.Text[:offset], span.Style)
			return head, append(Line{{span.Text[offset:], span.Style}}, l[i+1:]...)
		}
		offset -= len(span.Text)
	}
	return l, nil
}

// Clip cuts a line that is wider than width, and ends it with an ellipsis.
func (l Line) Clip(width int) Line {
	if width <= 0 {
		return nil
	}
	if _, tail := l.Split(l.Offset(width)); len(tail) == 0 {
		return l
	}
	head, tail := l.Split(l.Offset(width - 1))
	return append(head, Span{ellipsis, tail[0].Style})
}

// Pad fills the line out to width with spaces in the given style.
func (l Line) Pad(width int, fill Style) Line {
	return slices.Clip(l).add(Spaces(width-l.Width()), fill|Margin)
}

// Spread returns a row of the given width with left at its start and right at
// its end. Left is clipped to make room, but never to under half the row.
func Spread(left, right Line, width int) Line {
	room := width - right.Width()
	if len(right) == 0 || room-1 < min(left.Width(), width/2) {
		return left.Clip(width)
	}
	return append(left.Clip(room-1).Pad(room, Plain), right...)
}

// Spaces returns n spaces, and none for a negative n.
func Spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }
