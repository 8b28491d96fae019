package transcript

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"freegent/panels/style"
)

type search struct {
	pattern *regexp.Regexp
	// word is the query's longest run of letters and digits, in lower case.
	// Markup can't hide it, so an item whose source lacks it needs no layout.
	word    string
	found   bool
	at      spot
	ordinal int // among the matches in that part
	// opened is the card that was unfolded to show the match.
	opened *entry
}

// Search highlights a query, whatever its case, and shows the nearest match
// upwards from the end of the view. It reports whether there is one. Folded
// output is searched too. An empty query ends the search where it stands.
func (l *Log) Search(query string) bool {
	last := l.search
	l.search, l.changed = search{}, true
	if query = style.Label(style.Head(query, longestHead), style.Plain).String(); query == "" {
		return false
	}
	l.search = search{pattern: regexp.MustCompile("(?i)" + regexp.QuoteMeta(query)), opened: last.opened}
	for word := range strings.FieldsFuncSeq(query, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) > len(l.search.word) {
			l.search.word = strings.ToLower(word)
		}
	}
	if last.found { // the query is being typed: stay on this match while it holds
		return l.find(last.at, last.ordinal+1, true)
	}
	return l.FindNext(!l.page)
}

// FindNext shows the next match upwards or downwards, round the ends of the log.
func (l *Log) FindNext(older bool) bool {
	switch {
	case l.search.pattern == nil || len(l.positions) == 0 || l.Empty():
		return false
	case l.search.found:
		return l.find(l.search.at, l.search.ordinal, older)
	case older && l.AtBottom():
		return l.find(spot{len(l.entries) - 1, beyond}, beyond, true)
	case older:
		return l.find(l.positions[len(l.positions)-1].spot, beyond, true)
	}
	return l.find(l.positions[0].spot, -1, false)
}

// beyond is past any part or match.
const beyond = 1 << 30

// find looks for the match before or after the given one.
func (l *Log) find(from spot, ordinal int, older bool) bool {
	step, edge := 1, -1
	if older {
		step, edge = -1, beyond
	}
	l.search.found, l.changed = false, true
	for range len(l.entries) + 1 {
		from.entry = (from.entry + len(l.entries)) % len(l.entries)
		if l.findIn(from, ordinal, step, edge) {
			return true
		}
		from, ordinal = spot{from.entry + step, edge}, edge
	}
	return false
}

func (l *Log) findIn(at spot, ordinal, step, edge int) bool {
	item := l.item(at.entry)
	inBody := l.search.mayMatch(item.Text) || item.Tool != nil && l.search.mayMatch(item.Tool.Diff)
	if !inBody && len(item.Files) == 0 && len(item.Images) == 0 &&
		(item.Tool == nil || !l.search.mayMatch(item.Tool.Name+" "+item.Tool.Subject)) {
		return false
	}
	e := l.entry(at.entry)
	chosen, epoch := e.chosen, e.chosenEpoch
	opens := inBody && l.foldOf(e) != full
	if opens {
		l.choose(e, full)
	}
	parts := l.partCount(at.entry)
	for at.part = min(max(at.part, 0), parts-1); at.part >= 0 && at.part < parts; at.part, ordinal = at.part+step, edge {
		part := l.part(at.entry, at.part)
		if reply, ok := part.(replyPart); part == nil || ok && !l.search.mayMatch(reply.Source) {
			continue // which spares the highlighter
		}
		matches := l.search.matches(l.rows(at))
		if ordinal = min(ordinal+step, len(matches)-max(-step, 0)); ordinal < 0 || ordinal >= len(matches) {
			continue
		}
		if opened := l.search.opened; opened != nil && opened != e {
			opened.chosenEpoch, l.search.opened = 0, nil
		}
		if opens {
			l.search.opened = e
		}
		l.search.found, l.search.at, l.search.ordinal = true, at, ordinal
		l.reveal(position{at, matches[ordinal][0].row})
		return true
	}
	e.chosen, e.chosenEpoch = chosen, epoch
	return false
}

// reveal brings a row to the middle of the view, unless it is in view already.
func (l *Log) reveal(at position) {
	l.settle()
	if bottom, _ := l.move(l.top, l.height-1); at.compare(l.top) < 0 || at.compare(bottom) > 0 {
		top, _ := l.move(at, -l.height/2)
		l.scrollTo(top)
	}
}

func (s *search) mayMatch(source string) bool {
	if strings.Contains(source, "\x1b") {
		source = style.Clean(source)
	}
	return source != "" && strings.Contains(strings.ToLower(source), s.word)
}

// stretch is some bytes of a row's String.
type stretch struct{ row, start, end int }

// matches finds the query in rows as they read, across the places where they
// were wrapped. Each match is the stretches that it covers.
func (s *search) matches(rows []style.Line) [][]stretch {
	type piece struct {
		stretch
		offset int // in text
	}
	var text strings.Builder
	var pieces []piece
	for y, row := range rows {
		x := 0
		for _, span := range row {
			if span.Style&style.Margin == 0 {
				pieces = append(pieces, piece{stretch{y, x, x + len(span.Text)}, text.Len()})
				text.WriteString(span.Text)
			}
			x += len(span.Text)
		}
		text.WriteString(row.Break())
	}
	var matches [][]stretch
	for _, found := range s.pattern.FindAllStringIndex(text.String(), -1) {
		for len(pieces) > 0 && pieces[0].offset+pieces[0].end-pieces[0].start <= found[0] {
			pieces = pieces[1:]
		}
		var match []stretch
		for _, p := range pieces {
			if p.offset >= found[1] {
				break
			}
			match = append(match, stretch{p.row, p.start + max(found[0]-p.offset, 0), min(p.end, p.start+found[1]-p.offset)})
		}
		if match != nil {
			matches = append(matches, match)
		}
	}
	return matches
}

func (l *Log) paintMatches(at spot, rows []style.Line) []style.Line {
	if l.search.pattern == nil {
		return rows
	}
	painted := slices.Clone(rows)
	for ordinal, match := range l.search.matches(rows) {
		ground := style.OnMatch
		if l.search.found && at == l.search.at && ordinal == l.search.ordinal {
			ground = style.OnCurrentMatch
		}
		for _, s := range match {
			painted[s.row] = painted[s.row].Paint(s.start, s.end, ground)
		}
	}
	return painted
}
