package tools

import (
	"slices"
	"strings"
)

const (
	blanks   = " \t\r"
	tabWidth = 4
)

// looseReplacements finds old where the text differs from it in white space
// alone, and gives new the white space of each such place.
func looseReplacements(text, old, new string, all bool) []replacement {
	wanted, _ := squeeze(old)
	if wanted == "" {
		return nil
	}
	squeezed, origins := squeeze(text)
	unit := indentUnit(text)
	var found []replacement
	previousEnd := 0
	starts := indexAll(squeezed, wanted, all)
	if !all && len(starts) > maxPlacesNamed {
		return nil // there may be more, so none is known to be the only one
	}
	for _, at := range starts {
		start, end := int(origins[at]), int(origins[at+len(wanted)-1])+1
		if splitsWord(text, start) || splitsWord(text, end) {
			continue
		}
		r := fitReplacement(text, start, end, old, new, unit)
		if all && r.start < previousEnd {
			return nil
		}
		found, previousEnd = append(found, r), r.end
	}
	return found
}

// squeeze drops blank lines and all spacing that does not part two words.
// It also returns where each byte came from.
func squeeze(text string) (string, []int32) {
	kept := make([]byte, 0, len(text))
	origins := make([]int32, 0, len(text))
	var gap byte
	for i := range len(text) {
		switch c := text[i]; c {
		case '\n':
			gap = '\n'
		case ' ', '\t', '\r':
			if gap == 0 {
				gap = ' '
			}
		default:
			if len(kept) > 0 && (gap == '\n' || gap == ' ' && isWordByte(c) && isWordByte(kept[len(kept)-1])) {
				kept, origins = append(kept, gap), append(origins, int32(i))
			}
			kept, origins, gap = append(kept, c), append(origins, int32(i)), 0
		}
	}
	return string(kept), origins
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func splitsWord(text string, at int) bool {
	return at > 0 && at < len(text) && isWordByte(text[at-1]) && isWordByte(text[at])
}

// fitReplacement is given the range of text that has old's visible characters.
func fitReplacement(text string, start, end int, old, new, unit string) replacement {
	// Blank lines around old matched nothing, so as many go from around new.
	for {
		line, rest, more := strings.Cut(old, "\n")
		if !more || !isBlank(line) {
			break
		}
		old = rest
		if line, rest, more := strings.Cut(new, "\n"); more && isBlank(line) {
			new = rest
		}
	}
	after := old[len(strings.TrimRight(old, blanks+"\n")):]
	old = old[:len(old)-len(after)]
	lineStart := len(strings.TrimRight(text[:start], blanks))
	startsLine := lineStart == 0 || text[lineStart-1] == '\n'
	if startsLine {
		start = lineStart
	}
	if after != "" {
		new = strings.TrimRight(new, blanks)
	}
	for range strings.Count(after, "\n") {
		if body, ok := strings.CutSuffix(new, "\n"); ok {
			new = strings.TrimRight(body, blanks)
		} else if rest := strings.TrimLeft(text[end:], blanks); strings.HasPrefix(rest, "\n") {
			end = len(text) - len(rest) + 1 // a line end that new leaves out
		}
	}
	return replacement{start, end, reindent(text[start:end], old, new, unit, startsLine)}
}

// reindent rewrites new, which is indented like old, to be indented like matched.
func reindent(matched, old, new, unit string, startsLine bool) string {
	oldLines := slices.DeleteFunc(strings.Split(old, "\n"), isBlank)
	fileLines := slices.DeleteFunc(strings.Split(matched, "\n"), isBlank)
	indents := indentMap{fileUnit: unit, byWidth: map[int]string{}}
	unchanged := map[string][]string{}
	for i, line := range oldLines {
		if i > 0 || startsLine {
			indents.byWidth[indentWidth(line)] = indentOf(fileLines[i])
			unchanged[line] = append(unchanged[line], fileLines[i])
		}
	}
	lines := strings.Split(new, "\n")
	indents.findModelUnit(slices.Concat(oldLines, lines))
	for i, line := range lines {
		bare := strings.TrimLeft(line, blanks)
		switch same := unchanged[line]; {
		case bare == "":
			lines[i] = ""
		case i == 0 && !startsLine:
			lines[i] = bare
		case len(same) > 0:
			lines[i], unchanged[line] = same[0], same[1:]
		case i == 0 && indentOf(line) == indentOf(oldLines[0]): // models often leave out the first line's
			lines[i] = indentOf(fileLines[0]) + bare
		default:
			lines[i] = indents.translate(indentWidth(line)) + bare
		}
	}
	return strings.Join(lines, "\n")
}

// indentMap turns the model's indentation into the file's.
type indentMap struct {
	byWidth   map[int]string
	modelUnit int
	fileUnit  string
}

// findModelUnit goes by two matched lines of different depth, or else by the
// smallest step in the model's text.
func (m *indentMap) findModelUnit(lines []string) {
	least, most := 1<<30, -1
	for width := range m.byWidth {
		least, most = min(least, width), max(most, width)
	}
	if levels := (len(m.byWidth[most]) - len(m.byWidth[least])) / len(m.fileUnit); levels > 0 && (most-least)%levels == 0 {
		m.modelUnit = (most - least) / levels
		return
	}
	m.modelUnit = min(smallestStep(lines), tabWidth)
}

func (m *indentMap) translate(width int) string {
	if len(m.byWidth) == 0 {
		return strings.Repeat(m.fileUnit, width/m.modelUnit) + strings.Repeat(" ", width%m.modelUnit)
	}
	below, least := -1, 1<<30
	for known := range m.byWidth {
		if least = min(least, known); known <= width {
			below = max(below, known)
		}
	}
	if below < 0 {
		indent, levels := m.byWidth[least], (least-width+m.modelUnit-1)/m.modelUnit
		return indent[:max(0, len(indent)-levels*len(m.fileUnit))]
	}
	extra := width - below
	return m.byWidth[below] + strings.Repeat(m.fileUnit, extra/m.modelUnit) + strings.Repeat(" ", extra%m.modelUnit)
}

// indentUnit is one level of a text's indentation.
func indentUnit(text string) string {
	if strings.Count(text, "\n\t") >= strings.Count(text, "\n  ") {
		return "\t"
	}
	return strings.Repeat(" ", smallestStep(strings.Split(text[:min(len(text), 64<<10)], "\n")))
}

// smallestStep passes over steps of one, which are a comment's stars lining up.
func smallestStep(lines []string) int {
	step, previous := 0, -1
	for _, line := range lines {
		if isBlank(line) {
			continue
		}
		width := indentWidth(line)
		if change := max(width-previous, previous-width); previous >= 0 && change > 1 && (step == 0 || change < step) {
			step = change
		}
		previous = width
	}
	if step == 0 {
		return tabWidth
	}
	return step
}

func isBlank(line string) bool { return strings.TrimLeft(line, blanks) == "" }

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, blanks))] }

func indentWidth(line string) int {
	indent := indentOf(line)
	return len(indent) + (tabWidth-1)*strings.Count(indent, "\t")
}
