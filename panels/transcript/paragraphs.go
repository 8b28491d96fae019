package transcript

import (
	"strings"

	"freegent/panels/style"
)

// paragraphs cuts plain text, which may grow, into runs of a few lines.
type paragraphs struct {
	ends    []paragraphEnd
	scanned int
	lines   int // since the last end
	pen     style.Style
}

type paragraphEnd struct {
	offset int
	pen    style.Style // the colours that a command's output leaves in force
}

// update returns the number of runs.
func (p *paragraphs) update(text string) int {
	const mostLines, mostBytes = 16, 1024
	for {
		line, whole := style.FirstLine(text[p.scanned:])
		if !whole {
			break
		}
		if strings.Contains(line, "\x1b") {
			style.Output(line, &p.pen)
		}
		p.scanned, p.lines = p.scanned+len(line), p.lines+1
		if p.lines == mostLines || p.scanned-p.before(len(p.ends)).offset >= mostBytes {
			p.ends, p.lines = append(p.ends, paragraphEnd{p.scanned, p.pen}), 0
		}
	}
	if p.before(len(p.ends)).offset < len(text) {
		return len(p.ends) + 1
	}
	return len(p.ends)
}

func (p *paragraphs) before(index int) paragraphEnd {
	if index == 0 {
		return paragraphEnd{}
	}
	return p.ends[index-1]
}

// at returns a run, and the pen that it starts with.
func (p *paragraphs) at(text string, index int) (string, style.Style) {
	if index < len(p.ends) {
		text = text[:p.ends[index].offset]
	}
	start := p.before(index)
	return text[start.offset:], start.pen
}
