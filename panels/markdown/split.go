package markdown

import (
	"strconv"
	"strings"

	"freegent/panels/style"
)

// largestBlock bounds what one frame has to parse.
const largestBlock = style.LongestLine

type extent struct {
	start, end int
	context
}

// splitter finds the places where a parser could start afresh: top-level
// fences and list items, and unindented lines after a blank one.
type splitter struct {
	blocks  []extent
	current extent // empty until a line joins it
	at      int    // the start of the next line

	blank    bool // the last line was blank, or closed a fence
	midLine  bool // the last line was only a piece of a very long one
	fence    fence
	code     codeCutter
	item     listItem // the top-level item that is open
	previous string   // the last line of prose
	head     string   // of the table that is open
}

func (s *splitter) scan(text, line string) {
	if s.current.code {
		s.scanCode(line)
	} else {
		s.scanProse(text, line)
	}
	s.at += len(line)
	s.midLine = !strings.HasSuffix(line, "\n")
}

// cut ends the current block, and starts one with the given context.
func (s *splitter) cut(next context) {
	if s.current.end > s.current.start {
		s.blocks = append(s.blocks, s.current)
	} else if next.code && s.current.code {
		next.gap = s.current.gap
	}
	s.current = extent{context: next}
}

func (s *splitter) take(line string) {
	if s.current.end == s.current.start {
		s.current.start = s.at
	}
	s.current.end = s.at + len(line)
}

func (s *splitter) scanCode(line string) {
	if !s.midLine && s.fence.closedBy(line) {
		s.cut(context{})
		s.fence, s.blank = fence{}, true
		return
	}
	if s.code.cutsBefore(line) {
		next := s.current.context
		next.gap = false
		s.cut(next)
	}
	s.take(line)
}

func (s *splitter) scanProse(text, line string) {
	indent, rest := indentation(line)
	if rest == "" {
		s.blank, s.head = true, ""
		return
	}
	outside := indent < s.item.content || s.item.content == 0
	topLevel := outside && indent < 4 && !s.midLine
	opened, item := openFence(indent, rest), startItem(indent, rest)
	if topLevel {
		s.fence = fence{}
	}
	switch {
	case topLevel && opened.length > 0:
		s.fence, s.item, s.head = opened, listItem{}, ""
		s.startCode(true)
		return
	case topLevel && item.content > 0 && (s.blank || s.item.content > 0 || item.number <= 1):
		// As in CommonMark, a list counts on from its first number.
		if item.delimiter != 0 && item.delimiter == s.item.delimiter {
			item.number = max(item.number, s.item.number+1)
		}
		s.cut(context{gap: s.blank || strings.HasPrefix(s.previous, "#"), number: item.number})
		s.item, s.head = item, ""
	case topLevel && s.blank || s.current.end == s.current.start:
		s.cut(context{gap: true})
		s.item = listItem{}
	case s.at+len(line)-s.current.start > largestBlock:
		if s.fence.length > 0 {
			s.startCode(false)
			s.scanCode(line)
			return
		}
		s.cut(context{gap: s.blank, tableHead: s.head})
	}
	// A fence inside an item is left to the parser. It is followed here only
	// in case the item grows too large.
	if s.fence.closedBy(line) {
		s.fence = fence{}
	} else if s.fence.length == 0 && !outside {
		s.fence = opened
	}
	if s.head == "" && !s.blank && len(s.previous) < largestBlock/8 && isTableRule(rest) {
		s.head = text[s.at-len(s.previous) : s.at+len(line)]
	}
	s.take(line)
	s.blank, s.previous = false, line
}

func (s *splitter) startCode(gap bool) {
	s.cut(context{gap: gap, code: true, language: s.fence.language, indent: s.fence.indent})
	s.code = codeCutter{}
}

// indentation returns the columns of white space that start a line, and the
// rest of it without white space at either end.
func indentation(line string) (columns int, rest string) {
	for i := range len(line) {
		switch line[i] {
		case ' ':
			columns++
		case '\t':
			columns += 4 - columns%4
		default:
			return columns, strings.TrimRight(line[i:], " \t\r\n")
		}
	}
	return columns, ""
}

func isTableRule(text string) bool {
	return strings.Trim(text, "|-: ") == "" && strings.Contains(text, "|") && strings.Contains(text, "-")
}

type fence struct {
	mark           string
	length, indent int
	language       string
}

func openFence(indent int, text string) fence {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return fence{}
	}
	info := strings.TrimLeft(text, text[:1])
	if text[0] == '`' && strings.Contains(info, "`") {
		return fence{}
	}
	return fence{text[:1], len(text) - len(info), indent, languageIn(info)}
}

func (f fence) closedBy(line string) bool {
	indent, rest := indentation(line)
	return f.length > 0 && indent < f.indent+4 && len(rest) >= f.length && strings.Trim(rest, f.mark) == ""
}

type listItem struct {
	content   int // the column of its text, and 0 for no item
	number    int
	delimiter byte // after the number, and 0 for a bullet
}

func startItem(indent int, text string) listItem {
	var item listItem
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	switch {
	case digits == 0 && strings.Contains("-+*", text[:1]):
		if strings.Trim(text, text[:1]+" ") == "" {
			return listItem{} // a rule, the underline of a heading, or an item with no text yet
		}
	case digits > 0 && digits < 10 && digits < len(text) && (text[digits] == '.' || text[digits] == ')'):
		item.number, _ = strconv.Atoi(text[:digits])
		item.delimiter = text[digits]
	default:
		return listItem{}
	}
	spaces, _ := indentation(text[digits+1:])
	if spaces == 0 {
		return listItem{}
	}
	if spaces > 4 || text[digits+1] == '\t' {
		spaces = 1
	}
	item.content = indent + digits + 1 + spaces
	return item
}
