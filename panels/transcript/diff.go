package transcript

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"freegent/app/protocol"
	"freegent/panels/markdown"
	"freegent/panels/style"
)

const previewDiffLines = 20

// diffLine is a line of a unified diff, and a part.
type diffLine struct {
	// kind is ' ', '+' or '-', or one of those below.
	kind           byte
	number, digits int
	text           string
	// other is the line that this one replaces, or that replaces it.
	other          string
	added, removed int
}

const (
	diffFile = 'f'
	diffGap  = '@' // lines are left out here
	diffNote = '\\'
)

// changes outlines a diff. A card names its one file itself.
func (e *entry) changes(diff string, named bool, fold fold) outline {
	if e.diff == nil {
		e.diff = parseDiff(diff)
	}
	lines := e.diff
	if !named && len(lines) > 0 && lines[0].kind == diffFile {
		lines = lines[1:]
	}
	result := outline{bodyLen: len(lines), body: func(i int) part { return lines[i] }, complete: true}
	if fold != full && len(lines) > previewDiffLines+1 {
		result.bodyLen, result.complete = previewDiffLines, false
		result.foot = diffLine{kind: diffNote, text: "… " + protocol.Count(len(lines)-previewDiffLines, "more line")}
	}
	return result
}

type diffParser struct {
	lines            []diffLine
	file             int // the index of the file's heading, or -1
	oldPath          string
	headed           bool // a "diff" line has made the heading that "+++" would
	old, new         int  // the next line numbers
	oldLeft, newLeft int  // in this hunk
	highest          int
}

func parseDiff(diff string) []diffLine {
	p := diffParser{file: -1, lines: make([]diffLine, 0, strings.Count(diff, "\n")+1)}
	for line := range strings.Lines(diff) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		// A hunk's counts decide what belongs to it, as its lines can look like headers.
		if !p.hunkLine(line) {
			p.header(line)
		}
	}
	digits := len(strconv.Itoa(p.highest))
	for i := range p.lines {
		p.lines[i].digits = digits
	}
	pairReplacements(p.lines)
	return p.lines
}

func (p *diffParser) hunkLine(text string) bool {
	text = cmp.Or(text, " ")
	line := diffLine{kind: text[0], text: text[1:], number: p.new}
	switch {
	case line.kind == '-' && p.oldLeft > 0:
		line.number = p.old
		p.old, p.oldLeft = p.old+1, p.oldLeft-1
		p.lines[p.file].removed++
	case line.kind == '+' && p.newLeft > 0:
		p.new, p.newLeft = p.new+1, p.newLeft-1
		p.lines[p.file].added++
	case line.kind == ' ' && p.oldLeft > 0 && p.newLeft > 0:
		p.old, p.oldLeft, p.new, p.newLeft = p.old+1, p.oldLeft-1, p.new+1, p.newLeft-1
	default:
		return false
	}
	p.lines, p.highest = append(p.lines, line), max(p.highest, line.number)
	return true
}

func (p *diffParser) header(text string) {
	word, rest, _ := strings.Cut(text, " ")
	switch word {
	case "diff":
		_, path, _ := strings.Cut(rest, " b/")
		p.startFile(cmp.Or(path, rest))
		p.headed = true
	case "---":
		p.oldPath = diffPath(rest, "a/")
	case "+++":
		if !p.headed {
			p.startFile("")
		}
		p.lines[p.file].text, p.headed = cmp.Or(diffPath(rest, "b/"), p.oldPath), false
	case "@@":
		if p.file < 0 {
			p.startFile("")
		}
		if heading := p.lines[p.file]; heading.added+heading.removed > 0 {
			p.lines = append(p.lines, diffLine{kind: diffGap})
		}
		before, after, _ := strings.Cut(rest, " ")
		after, _, _ = strings.Cut(after, " ")
		p.old, p.oldLeft = hunkRange(before)
		p.new, p.newLeft = hunkRange(after)
	case "index", "":
	default:
		p.lines = append(p.lines, diffLine{kind: diffNote, text: strings.TrimPrefix(text, `\ `)})
	}
}

func (p *diffParser) startFile(path string) {
	p.file, p.oldLeft, p.newLeft = len(p.lines), 0, 0
	p.lines = append(p.lines, diffLine{kind: diffFile, number: p.file, text: path})
}

func diffPath(text, prefix string) string {
	text, _, _ = strings.Cut(text, "\t")
	if unquoted, err := strconv.Unquote(text); err == nil {
		text = unquoted
	}
	if text == "/dev/null" {
		return ""
	}
	return strings.TrimPrefix(text, prefix)
}

// hunkRange reads "-12,3" or "+7".
func hunkRange(text string) (start, length int) {
	first, second, counted := strings.Cut(strings.TrimLeft(text, "+-"), ",")
	start, _ = strconv.Atoi(first)
	if !counted {
		return start, 1
	}
	length, _ = strconv.Atoi(second)
	return start, length
}

// pairReplacements links the lines of a run that is replaced by as many others.
func pairReplacements(lines []diffLine) {
	run := func(start int, kind byte) int {
		end := start
		for end < len(lines) && lines[end].kind == kind {
			end++
		}
		return end - start
	}
	for i := 0; i < len(lines); {
		n := run(i, '-')
		if n == run(i+n, '+') {
			for j := i; j < i+n; j++ {
				lines[j].other, lines[j+n].other = lines[j+n].text, lines[j].text
			}
		}
		i += max(n, 1)
	}
}

func (d diffLine) layout(width int, _ *markdown.Renderer) []style.Line {
	const indent = 4
	var ink, ground, emphasis style.Style
	switch d.kind {
	case diffFile:
		heading := append(style.Exact(style.Head(d.text, longestHead), style.Bold), changeCounts(d.added, d.removed)...).Fold(width)
		if d.number > 0 {
			return append([]style.Line{nil}, heading...)
		}
		return heading
	case diffGap:
		return []style.Line{{{Text: style.Spaces(indent+d.digits-1) + "⋮", Style: style.Faint | style.Margin}}}
	case diffNote:
		note := style.Exact(style.Head(d.text, longestHead), style.Muted|style.Italic)
		return style.Hang(note.Wrap(width-indent), margin(indent), margin(indent))
	case '+':
		ink, ground, emphasis = style.Added, style.OnAdded, style.OnAddedWord
	case '-':
		ink, ground, emphasis = style.Removed, style.OnRemoved, style.OnRemovedWord
	}
	const longest = 2000
	line := style.Exact(style.Head(d.text, longest), ink)
	if len(d.text) > longest {
		line = append(line, note(fmt.Sprintf("%d bytes in all", len(d.text)))...)
	} else if d.other != "" {
		start, end := difference(line.String(), style.Exact(style.Head(d.other, longest), ink).String())
		line = line.Paint(start, end, emphasis)
	}
	gutter := append(lineNumber(d.number, d.digits, " "), style.Span{Text: string(d.kind) + " ", Style: ink | style.Margin})
	rows := style.Hang(line.Fold(width-indent-d.digits-3), gutter, margin(d.digits+3))
	if ground != style.Plain {
		for i, row := range rows {
			rows[i] = row.Pad(width-indent, style.Plain).Under(ground)
		}
	}
	return style.Hang(rows, margin(indent), margin(indent))
}

// difference returns the whole words of text between what it shares with other
// at both ends, or nothing where the two have little in common.
func difference(text, other string) (start, end int) {
	shortest, suffix := min(len(text), len(other)), 0
	for start < shortest && text[start] == other[start] {
		start++
	}
	for suffix < shortest-start && text[len(text)-1-suffix] == other[len(other)-1-suffix] {
		suffix++
	}
	inWord := func(r rune) bool { return r >= utf8.RuneSelf || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	start = len(strings.TrimRightFunc(text[:start], inWord))
	end = len(text) - len(strings.TrimLeftFunc(text[len(text)-suffix:], inWord))
	if shared := len(strings.TrimSpace(text[:start])) + len(text) - end; 3*shared < end-start {
		return 0, 0
	}
	return start, end
}
