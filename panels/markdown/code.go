package markdown

import (
	"strings"

	"freegent/panels/style"
)

// codeCutter cuts long code into pieces that are lexed apart, since a lexer
// can't be resumed. It prefers the start of a top-level declaration, and keeps
// out of what looks like a comment or a string of several lines.
type codeCutter struct {
	lines, bytes int
	blank        bool
	closer       string // ends the comment or string that is open
}

func (c *codeCutter) cutsBefore(line string) bool {
	indent, rest := indentation(line)
	atRest := c.lines >= 96 || c.blank && rest != "" && (c.lines >= 48 || c.lines >= 12 && indent == 0)
	cut := c.lines > 0 && (atRest && c.closer == "" || c.bytes+len(line) > largestBlock)
	if cut {
		*c = codeCutter{}
	}
	c.lines, c.bytes, c.blank = c.lines+1, c.bytes+len(line), rest == ""
	c.closer = stillOpen(c.closer, rest)
	return cut
}

// stillOpen returns what closes the comment or string that is open after a line.
func stillOpen(closer, line string) string {
	for line != "" {
		if closer != "" {
			_, after, closed := strings.Cut(line, closer)
			if !closed {
				break
			}
			closer, line = "", after
			continue
		}
		start := strings.IndexAny(line, "`\"'/")
		if start < 0 {
			break
		}
		before, rest := line[:start], line[start:]
		switch {
		case strings.HasPrefix(rest, `"""`), strings.HasPrefix(rest, "'''"):
			closer, line = rest[:3], rest[3:]
		case strings.HasPrefix(rest, "/*") && (before == "" || strings.HasSuffix(before, " ")):
			closer, line = "*/", rest[2:]
		case strings.HasPrefix(rest, "//"):
			return ""
		case rest[0] == '`':
			closer, line = "`", rest[1:]
		case rest[0] == '/':
			line = rest[1:]
		default: // a string that ends on this line, or an apostrophe
			line = rest[1+strings.IndexByte(rest[1:], rest[0])+1:]
		}
	}
	return closer
}

// Code returns the lines of a block of NewCode's, highlighted and not yet folded.
func (r *Renderer) Code(block Block) []style.Line {
	var lines []string
	for line := range strings.Lines(block.Source) {
		for n := block.indent; n > 0 && strings.HasPrefix(line, " "); n-- {
			line = line[1:]
		}
		lines = append(lines, line)
	}
	return r.highlightLines(lines, block.language, block.growing)
}

// highlightLines lexes finished code in pieces. Code that is still growing is
// lexed a line at a time, so that each frame pays for its last line alone.
func (r *Renderer) highlightLines(source []string, language string, growing bool) []style.Line {
	lines := make([]style.Line, 0, len(source))
	var cutter codeCutter
	start := 0
	for i, line := range source {
		closer := cutter.closer
		cut := cutter.cutsBefore(line)
		switch {
		case growing && closer == "*/":
			lines = append(lines, exactLine(line, style.Comment))
		case growing && closer != "":
			lines = append(lines, exactLine(line, style.String))
		case growing:
			lines = append(lines, r.highlight(line, language)...)
		case cut:
			lines, start = append(lines, r.highlight(strings.Join(source[start:i], ""), language)...), i
		}
	}
	if growing {
		return lines
	}
	return append(lines, r.highlight(strings.Join(source[start:], ""), language)...)
}

func exactLine(line string, ink style.Style) style.Line {
	return style.Exact(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), ink)
}

// codeRows sets lines of code off from prose with a bar.
func codeRows(lines []style.Line, width int) []style.Line {
	bar := style.Line{{Text: "│ ", Style: style.Faint | style.Margin}}
	rows := make([]style.Line, 0, len(lines))
	for _, line := range lines {
		rows = append(rows, line.Fold(width-2)...)
	}
	return style.Hang(rows, bar, bar)
}
