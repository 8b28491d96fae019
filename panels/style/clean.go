package style

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

const tabWidth = 4

// Clean returns text that is safe to print: progress bars are folded to their
// last state, and escape sequences, direction overrides and all controls but
// newline and tab are gone.
func Clean(text string) string {
	if printable(text) == len(text) {
		return text
	}
	var clean strings.Builder
	clean.Grow(len(text))
	for line := range strings.Lines(text) {
		line, ended := strings.CutSuffix(line, "\n")
		for _, span := range scan(line, new(Style), false) {
			clean.WriteString(span.Text)
		}
		if ended {
			clean.WriteByte('\n')
		}
	}
	return clean.String()
}

// Label cleans text into a single line, with a space for each line break.
func Label(text string, style Style) Line {
	return expandTabs(Line{}.add(strings.ReplaceAll(Clean(text), "\n", " "), style), tabWidth)
}

// Lines cleans text into its lines. A final line break starts no new one.
func Lines(text string, style Style) []Line {
	var lines []Line
	for line := range strings.Lines(text) {
		lines = append(lines, Label(strings.TrimSuffix(line, "\n"), style))
	}
	return lines
}

// Output cleans one line of a command's output, and keeps its colours. The pen
// is the style in force, which one line hands on to the next.
func Output(line string, pen *Style) Line {
	return expandTabs(scan(line, pen, true), 8)
}

// Exact makes a single line that hides nothing: it spells out what the others
// drop, and line breaks too. It is for commands, paths and files' content,
// where what the user sees must be what is there.
func Exact(text string, style Style) Line {
	var line Line
	for text != "" {
		n := printable(text)
		if i := strings.IndexFunc(text[:n], isTag); i >= 0 {
			n = i
		}
		line, text = line.add(text[:n], style), text[n:]
		if text == "" {
			break
		}
		r, size := utf8.DecodeRuneInString(text)
		var name string
		switch {
		case r == '\n':
			name = "↵"
		case r < ' ' || r == 0x7f:
			name = "^" + string(r^0x40)
		case size == 1:
			name = fmt.Sprintf("<%02X>", text[0])
		default:
			name = fmt.Sprintf("<U+%04X>", r)
		}
		line, text = line.add(name, Warning.Over(style)), text[size:]
	}
	return expandTabs(line, tabWidth)
}

// isTag reports the characters that spell a region's flag, and can also carry unseen text.
func isTag(r rune) bool { return r >= 0xe0000 && r <= 0xe007f }

// printable returns the length of the start of text that needs no cleaning.
func printable(text string) int {
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c < 0x7f || c == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if size == 1 || unseen(r) {
			return i
		}
		i += size
	}
	return len(text)
}

// unseen reports the characters beyond ASCII that control a terminal, reorder
// text or take no room. The joiners stay, as scripts and emoji need them.
func unseen(r rune) bool {
	if r < 0x200b {
		return r <= 0x9f || r == 0xad || r == 0x61c || r == 0x180e
	}
	return r == 0x200b || r == 0x200e || r == 0x200f || r >= 0x2028 && r <= 0x202e ||
		r >= 0x2060 && r <= 0x206f || r == 0xfeff || r >= 0xfff9 && r <= 0xfffb
}

// scan plays one line as a terminal would, as far as it stays on that line.
// A sequence ends with its line, so a broken one can't swallow what follows.
func scan(text string, pen *Style, colours bool) Line {
	var line Line
	returned := false // the next text replaces the line
	write := func(text string) {
		if returned {
			line, returned = line[:0], false
		}
		line = append(line, Span{text, *pen})
	}
	for text != "" {
		size := printable(text)
		switch {
		case size > 0:
			write(text[:size])
		case text[0] == '\r':
			size, returned = 1, true
		case text[0] == '\b':
			size, line = 1, backspace(line)
		case text[0] == escape:
			var parameters string
			var action byte
			size, parameters, action = sequence(text)
			switch {
			case action == 'm' && colours:
				*pen = pen.apply(parameters)
			case action == 'G' && (parameters == "" || parameters == "0" || parameters == "1"):
				returned = true
			case action == 'K' && (returned || parameters == "1" || parameters == "2"):
				line = line[:0]
			}
		default:
			if _, size = utf8.DecodeRuneInString(text); size == 1 && text[0] >= utf8.RuneSelf {
				write(string(utf8.RuneError))
			}
		}
		text = text[size:]
	}
	return line
}

func backspace(line Line) Line {
	if len(line) == 0 {
		return line
	}
	last := line[len(line)-1]
	_, size := utf8.DecodeLastRuneInString(last.Text)
	return line[:len(line)-1].add(last.Text[:len(last.Text)-size], last.Style)
}

// expandTabs changes the line in place.
func expandTabs(line Line, stop int) Line {
	column, measured := 0, 0
	for i, span := range line {
		if !strings.Contains(span.Text, "\t") {
			continue
		}
		column, measured = column+line[measured:i].Width(), i+1
		var text strings.Builder
		for rest, tab := span.Text, true; tab; {
			var before string
			before, rest, tab = strings.Cut(rest, "\t")
			text.WriteString(before)
			column += Width(before)
			if tab {
				text.WriteString(Spaces(stop - column%stop))
				column += stop - column%stop
			}
		}
		line[i].Text = text.String()
	}
	return line
}
