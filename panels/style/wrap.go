package style

import (
	"strings"
	"unicode/utf8"
)

// Wrap breaks prose into at least one row of at most width columns: at spaces
// and beside wide characters, and inside a word that fits no row.
func (l Line) Wrap(width int) []Line { return l.wrap(max(width, 1), true) }

// Fold is Wrap for code and output: it fills every row, and keeps every space.
func (l Line) Fold(width int) []Line { return l.wrap(max(width, 1), false) }

// place is a position in a line.
type place struct{ span, offset int }

func (l Line) wrap(width int, words bool) []Line {
	var rows []Line
	for start := (place{}); ; {
		end, atSpace, last := l.rowEnd(start, width, words)
		if last && rows == nil {
			return []Line{l}
		}
		row := l.between(start, end)
		if len(row) == 0 && !last { // the next grapheme is wider than a row
			grapheme, _, _ := Next(l[end.span].Text[end.offset:])
			row = Line{{ellipsis, l[end.span].Style}}
			end.offset += len(grapheme)
		}
		start = l.skip(end, atSpace)
		if start.span == len(l) {
			return append(rows, row)
		}
		row[len(row)-1].Style |= wrapped
		if atSpace {
			row[len(row)-1].Style |= wrappedAtSpace
		}
		rows = append(rows, row)
	}
}

// rowEnd finds the end of the row that begins at start.
func (l Line) rowEnd(start place, width int, words bool) (end place, atSpace, last bool) {
	var canBreak, afterWord, afterWide bool
	for at := start; at.span < len(l); at = (place{at.span + 1, 0}) {
		for rest := l[at.span].Text[at.offset:]; rest != ""; {
			grapheme, after, w := Next(rest)
			space := grapheme == " "
			if words && afterWord && (space || (w > 1 || afterWide) && !closesPhrase(grapheme)) {
				end, atSpace, canBreak = at, space, true
			}
			if width -= w; width < 0 {
				if !canBreak {
					end = at
				}
				return end, atSpace, false
			}
			afterWord, afterWide = !space, w > 1
			rest, at.offset = after, at.offset+len(grapheme)
		}
	}
	return place{len(l), 0}, false, true
}

// closesPhrase reports punctuation that should not begin a row.
func closesPhrase(grapheme string) bool {
	switch grapheme {
	case "。", "、", "，", "．", "！", "？", "：", "；", "）", "」", "』", ".", ",", "!", "?", ":", ";", ")":
		return true
	}
	return false
}

// skip moves past the ends of spans, and past spaces if asked.
func (l Line) skip(at place, spaces bool) place {
	for at.span < len(l) {
		rest := l[at.span].Text[at.offset:]
		if rest == "" {
			at = place{at.span + 1, 0}
			continue
		}
		if grapheme, _, _ := Next(rest); !spaces || grapheme != " " {
			break
		}
		at.offset++
	}
	return at
}

func (l Line) between(start, end place) Line {
	row := make(Line, 0, end.span-start.span+1)
	for at := start; at.span <= end.span && at.span < len(l); at = (place{at.span + 1, 0}) {
		text := l[at.span].Text
		if at.span == end.span {
			text = text[:end.offset]
		}
		row = row.add(text[at.offset:], l[at.span].Style)
	}
	return row
}

// Hang puts first before the first row, and rest before each of the others.
func Hang(rows []Line, first, rest Line) []Line {
	hung := make([]Line, len(rows))
	for i, row := range rows {
		hung[i] = append(append(make(Line, 0, len(first)+len(row)), first...), row...)
		first = rest
	}
	return hung
}

// LongestLine bounds the text that is laid out in one piece.
const LongestLine = 8 << 10

// FirstLine returns the first line of text with its line break, or a piece of
// it if it is longer than LongestLine. It is whole if no text that is appended
// later can change it.
func FirstLine(text string) (line string, whole bool) {
	window := text[:min(len(text), LongestLine)]
	if end := strings.IndexByte(window, '\n'); end >= 0 {
		return text[:end+1], true
	}
	if len(text) <= LongestLine {
		return text, false
	}
	if space := strings.LastIndexByte(window, ' '); space > LongestLine/2 {
		return text[:space+1], true
	}
	return Head(text, LongestLine), true
}

// Head returns at most the first n bytes of text, and no part of a character.
func Head(text string, n int) string {
	if len(text) <= n {
		return text
	}
	for least := max(n-utf8.UTFMax, 0); n > least && !utf8.RuneStart(text[n]); {
		n--
	}
	return text[:n]
}

// Tail is Head for the end of text.
func Tail(text string, n int) string {
	start := max(len(text)-n, 0)
	for start > 0 && start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return text[start:]
}
