package panels

import (
	"fmt"
	"strings"

	"freegent/panels/style"
	"freegent/panels/transcript"
)

// movement turns an action into rows, for something that shows height of them.
func movement(act action, height int) int {
	const all, notch = 1 << 30, 3
	switch act {
	case actUp:
		return -1
	case actDown:
		return 1
	case actWheelUp:
		return -notch
	case actWheelDown:
		return notch
	case actPageUp:
		return -max(1, height-1)
	case actPageDown:
		return max(1, height-1)
	case actTop:
		return -all
	case actBottom:
		return all
	}
	return 0
}

// scrollLog moves a log that shows height rows.
func scrollLog(log *transcript.Log, act action, height int) bool {
	rows := movement(act, height)
	switch {
	case act == actTop:
		log.ScrollToTop()
	case act == actBottom:
		log.ScrollToBottom()
	case rows != 0:
		log.Scroll(rows)
	}
	return rows != 0
}

// list is a marker on one of some items, and the part of them that is in sight.
type list[Item any] struct {
	items               []Item
	marked, top, height int
	// unmarked hides the marker, while Enter would not act on it.
	unmarked bool
}

// replace keeps the marker on the item that has the same key, if there is one.
func (l *list[Item]) replace(items []Item, key func(Item) string) {
	if old, ok := l.current(); ok {
		for i, item := range items {
			if key(item) == key(old) {
				l.marked = i
				break
			}
		}
	}
	l.items, l.marked = items, max(0, min(l.marked, len(items)-1))
}

func (l *list[Item]) current() (item Item, ok bool) {
	if l.marked >= len(l.items) {
		return item, false
	}
	return l.items[l.marked], true
}

func (l *list[Item]) move(act action) outcome {
	rows := movement(act, l.height)
	if act == actWheelUp || act == actWheelDown {
		rows = max(-1, min(rows, 1))
	}
	l.marked = max(0, min(l.marked+rows, len(l.items)-1))
	return handledIf(rows != 0)
}

// clickOn marks a row in sight, and has a second click choose it.
func (l *list[Item]) clickOn(row int, owner panel) outcome {
	index := l.top + row
	switch {
	case row < 0 || row >= l.height || index >= len(l.items):
		return ignored
	case index == l.marked:
		return owner.perform(actSend)
	}
	l.marked = index
	return handled
}

// rows draws the items in sight, each as what stands at its left and its right.
func (l *list[Item]) rows(width, height int, draw func(Item) (left, right style.Line)) (rows []style.Line) {
	l.height = max(height, 1)
	l.top = max(0, min(l.top, l.marked, len(l.items)-l.height), l.marked-l.height+1)
	for i := l.top; i < min(len(l.items), l.top+l.height); i++ {
		left, right := draw(l.items[i])
		rows = append(rows, markedRow(style.Spread(left, right, width-4), i == l.marked && !l.unmarked, width))
	}
	return rows
}

// position is a note for the title, where not all items are in sight.
func (l *list[Item]) position() style.Line {
	if len(l.items) <= l.height {
		return nil
	}
	return styled(fmt.Sprintf("%d of %d", l.marked+1, len(l.items)), style.Muted)
}

func markedRow(row style.Line, marked bool, width int) style.Line {
	if !marked {
		return join(styled("   ", style.Plain), row)
	}
	return join(styled(" ▸ ", style.Accent), row).Pad(width, style.Plain).Under(style.OnMarked)
}

// pager is the part in sight of rows that have no marker.
type pager struct{ top, height, length int }

func (p *pager) move(act action) outcome {
	rows := movement(act, p.height)
	p.top = max(0, min(p.top+rows, p.length-p.height))
	return handledIf(rows != 0)
}

func (p *pager) rows(all []style.Line, height int) []style.Line {
	from, to := p.window(len(all), height)
	return all[from:to:to]
}

// window returns which of length rows are in sight.
func (p *pager) window(length, height int) (from, to int) {
	p.height, p.length = max(0, min(height, length)), length
	p.top = min(p.top, p.length-p.height)
	return p.top, p.top + p.height
}

func (p *pager) position() style.Line {
	if p.length <= p.height {
		return nil
	}
	return styled(fmt.Sprintf("%d–%d of %d", p.top+1, p.top+p.height, p.length), style.Muted)
}

// matches reports whether text holds every word of a search, in any letter case.
func matches(search, text string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsSeq(strings.ToLower(search)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
