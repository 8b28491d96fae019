package inline

import "strings"

// quoting follows Markdown far enough to tell whether the text so far ends inside a quotation or code.
type quoting struct {
	// fence opened the code block that we are in.
	fence string
	// head is the start of the current line.
	head             []byte
	last             byte
	inCode, inQuotes bool
}

func (q *quoting) read(text string) {
	const headSize = 24
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n':
			q.endLine()
			continue
		case c == '`' && q.last != '`':
			q.inCode = !q.inCode
		case c == '"':
			q.inQuotes = !q.inQuotes
		}
		if q.last = text[i]; len(q.head) < headSize {
			q.head = append(q.head, q.last)
		}
	}
}

func (q *quoting) endLine() {
	line := strings.TrimLeft(string(q.head), " \t>")
	if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
		info := strings.TrimLeft(line, line[:1])
		if fence := line[:len(line)-len(info)]; q.fence == "" {
			q.fence = fence
		} else if strings.HasPrefix(fence, q.fence) && strings.TrimSpace(info) == "" {
			q.fence = ""
		}
	}
	*q = quoting{fence: q.fence, head: q.head[:0]}
}

func (q *quoting) open() bool {
	head := string(q.head)
	return q.fence != "" || q.inCode || q.inQuotes || q.last == '\'' ||
		strings.HasPrefix(head, "    ") || strings.HasPrefix(head, "\t") || strings.HasPrefix(strings.TrimLeft(head, " "), ">")
}
