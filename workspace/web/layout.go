package web

import (
	"strings"
	"unicode"
)

// maxIndent keeps deep nesting from multiplying a page's size.
const maxIndent = 40

// layout writes words and lines. Spaces, line breaks and markers wait for the
// next word, so that empty elements leave nothing behind.
type layout struct {
	out    strings.Builder
	space  bool
	breaks int
	// indent starts each line, and marked in its place the next one.
	indent, marked string
	// opening goes just before the next word.
	opening string
}

// gap asks for a new line, or with 2 for an empty one too.
func (l *layout) gap(breaks int) {
	if l.marked == "" {
		l.breaks = max(l.breaks, breaks)
	}
}

func (l *layout) words(text string) {
	for text != "" {
		rest := strings.TrimLeftFunc(text, unicode.IsSpace)
		l.space = l.space || len(rest) < len(text)
		end := strings.IndexFunc(rest, unicode.IsSpace)
		if end < 0 {
			end = len(rest)
		}
		if text = rest[end:]; end > 0 {
			l.write(rest[:end])
		}
	}
}

func (l *layout) write(text string) {
	switch first := l.out.Len() == 0; {
	case first || l.breaks > 0:
		if !first {
			l.out.WriteString("\n\n"[:l.breaks])
		}
		if l.marked != "" {
			l.out.WriteString(l.marked)
		} else {
			l.out.WriteString(l.indent)
		}
	case l.space:
		l.out.WriteByte(' ')
	}
	l.out.WriteString(l.opening)
	l.out.WriteString(text)
	l.space, l.breaks, l.marked, l.opening = false, 0, "", ""
}

// indented starts the first line that inside writes with marker, and the others with indent.
func (l *layout) indented(marker, indent string, inside func()) {
	outer, marked, before := l.indent, l.marked, l.out.Len()
	if len(outer) < maxIndent {
		if marked == "" {
			l.marked = outer
		}
		l.marked, l.indent = l.marked+marker, outer+indent
	}
	inside()
	if l.indent = outer; l.out.Len() == before {
		l.marked = marked
	}
}
