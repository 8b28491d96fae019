package transcript

import (
	"cmp"

	"freegent/panels/markdown"
	"freegent/panels/style"
)

// part is a piece of an entry. It must be comparable, and its rows must
// depend on nothing but its value and the width.
type part interface {
	layout(width int, renderer *markdown.Renderer) []style.Line
}

// layoutCache holds the parts that this frame or the last one used.
type layoutCache struct{ recent, older map[part][]style.Line }

func (c *layoutCache) age() {
	clear(c.older)
	c.recent, c.older = c.older, c.recent
}

// spot names a part, and position one of its rows.
type spot struct{ entry, part int }

type position struct {
	spot
	row int
}

func (s spot) compare(other spot) int {
	return cmp.Or(cmp.Compare(s.entry, other.entry), cmp.Compare(s.part, other.part))
}

func (p position) compare(other position) int {
	return cmp.Or(p.spot.compare(other.spot), cmp.Compare(p.row, other.row))
}

type view struct {
	width, height int
	page          bool // it never follows its end
	following     bool
	atBottom      bool
	top           position
	// topText is how much of its part's text lies before the top row. It
	// finds that row again at another width.
	topText int
	changed bool

	frame     []style.Line
	positions []position // of the frame's rows
}

// Changed reports whether Rows may give other rows than it last did at that size.
func (l *Log) Changed() bool { return l.changed }

// AtBottom reports whether the end of the log is in view.
func (l *Log) AtBottom() bool { return l.following || l.atBottom }

// touch notes a change to an entry. One below the view needs no new frame.
func (l *Log) touch(index int) {
	if l.AtBottom() || len(l.positions) == 0 || index <= l.positions[len(l.positions)-1].entry {
		l.changed = true
	}
}

// Rows returns at most height rows of at most width columns. They are valid
// until the next call, and must not be changed.
func (l *Log) Rows(width, height int) []style.Line {
	if width < 1 || height < 1 {
		l.changed, l.positions, l.gallery.placements = false, nil, nil
		l.height = 0
		return nil
	}
	if !l.changed && width == l.width && height == l.height {
		return l.frame
	}
	l.height = height
	if width != l.width {
		l.reflow(width)
	}
	l.cache.age()
	l.settle()
	l.frame, l.positions, l.changed = l.frame[:0], l.positions[:0], false
	for at, ok := l.top, len(l.entries) > 0; ok && len(l.frame) < height; at.spot, ok = l.next(at.spot) {
		rows := l.paintMatches(at.spot, l.rows(at.spot))
		for ; at.row < len(rows) && len(l.frame) < height; at.row++ {
			l.frame = append(l.frame, l.paintSelection(at, rows[at.row]))
			l.positions = append(l.positions, at)
		}
		at.row = 0
	}
	l.placePictures()
	return l.frame
}

// Scroll moves the view down by some rows, or up if they are negative.
func (l *Log) Scroll(rows int) {
	if l.width == 0 || l.Empty() || rows == 0 {
		return
	}
	l.settle()
	top, _ := l.move(l.top, rows)
	l.scrollTo(top)
}

// ScrollToTop shows the start of the log.
func (l *Log) ScrollToTop() {
	l.top, l.topText, l.following, l.atBottom, l.changed = position{}, 0, false, false, true
}

// ScrollToBottom shows the end of the log, and follows it from then on.
func (l *Log) ScrollToBottom() { l.following, l.changed = true, true }

func (l *Log) scrollTo(top position) {
	l.anchor(top)
	l.following, l.changed = false, true
	l.settle()
}

func (l *Log) anchor(top position) {
	l.top, l.topText = top, 0
	rows := l.rows(top.spot)
	for _, row := range rows[:min(top.row, len(rows))] {
		l.topText += weight(row)
	}
}

// settle puts the top where it belongs after any change: on a row that exists,
// and no lower than fills the view.
func (l *Log) settle() {
	if l.Empty() {
		l.top, l.following = position{}, !l.page
		return
	}
	if !l.following {
		if last := l.partCount(l.top.entry) - 1; l.top.part > last {
			l.anchor(position{spot: spot{l.top.entry, headPart}}) // it was folded
		}
		l.top.row = min(l.top.row, max(len(l.rows(l.top.spot))-1, 0))
		if _, l.atBottom = l.move(l.top, l.height); !l.atBottom {
			return
		}
	}
	last := len(l.entries) - 1
	top, _ := l.move(position{spot: spot{last, l.partCount(last)}}, -l.height)
	l.anchor(top)
	l.following, l.atBottom = !l.page, true
}

// reflow keeps the top row's text at the top at a new width.
func (l *Log) reflow(width int) {
	l.width, l.cache, l.selection = width, layoutCache{}, selection{}
	if l.following || l.Empty() || l.top.row == 0 {
		return
	}
	text := 0
	for i, row := range l.rows(l.top.spot) {
		if l.top.row, text = i, text+weight(row); text > l.topText {
			break
		}
	}
}

// weight measures a row's text in a way that wrapping does not change.
func weight(row style.Line) int {
	n := 0
	for _, span := range row {
		if span.Style&style.Margin == 0 {
			n += len(span.Text)
		}
	}
	return n + len(row.Break())
}

// move walks by some rows. It stops at the first row, or just after the last.
func (l *Log) move(at position, rows int) (to position, stopped bool) {
	at.row += rows
	for at.row < 0 {
		before, ok := l.previous(at.spot)
		if !ok {
			return position{}, true
		}
		at = position{before, at.row + len(l.rows(before))}
	}
	for rows > 0 {
		count := len(l.rows(at.spot))
		if at.row < count {
			break
		}
		after, ok := l.next(at.spot)
		if !ok {
			return position{at.spot, count}, true
		}
		at = position{after, at.row - count}
	}
	return at, false
}

func (l *Log) next(at spot) (spot, bool) {
	if at.part+1 < l.partCount(at.entry) {
		return spot{at.entry, at.part + 1}, true
	}
	return spot{at.entry + 1, 0}, at.entry+1 < len(l.entries)
}

func (l *Log) previous(at spot) (spot, bool) {
	if at.part > 0 {
		return spot{at.entry, at.part - 1}, true
	}
	if at.entry == 0 {
		return at, false
	}
	return spot{at.entry - 1, l.partCount(at.entry-1) - 1}, true
}

func (l *Log) rows(at spot) []style.Line {
	p := l.part(at.entry, at.part)
	if p == nil {
		return nil
	}
	rows, ok := l.cache.recent[p]
	if ok {
		return rows
	}
	if rows, ok = l.cache.older[p]; !ok {
		rows = l.layout(p)
	}
	const mostParts = 1024 // a long scroll or copy passes over more than a frame shows
	if l.cache.recent == nil || len(l.cache.recent) > mostParts {
		l.cache.recent = map[part][]style.Line{}
	}
	l.cache.recent[p] = rows
	return rows
}

// edge is the columns kept free on each side of the view.
func (l *Log) edge() int { return min(l.width/20, 1) }

func (l *Log) layout(part part) []style.Line {
	width, edge := l.width-2*l.edge(), margin(l.edge())
	rows := part.layout(width, &l.renderer)
	for i, row := range rows {
		rows[i] = row.Clip(width)
	}
	return style.Hang(rows, edge, edge)
}

func margin(width int) style.Line { return style.Line{}.Pad(width, style.Plain) }
