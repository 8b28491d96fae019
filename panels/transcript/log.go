// Package transcript is the event log: it takes the protocol's events, and
// gives the rows that are in view.
//
// Each item is a sequence of parts, and a part is a small comparable value
// that can be laid out alone. The view is anchored to a row of a part, or to
// the end, and a frame lays out only the parts that it shows. So neither its
// cost nor its cache grows with the log, and no cached row can be stale.
package transcript

import (
	"slices"

	"freegent/app/protocol"
	"freegent/panels/markdown"
	"freegent/panels/style"
)

// Log is a transcript and a view of it. It is for one goroutine.
type Log struct {
	// entries has a nil for each of the stored items that was never looked at.
	entries []*entry
	stored  []protocol.Item
	indexes map[string]int // by id; made on first use

	unfolded bool
	// foldEpoch counts the times that all cards were folded or unfolded,
	// each of which ends the choices made for single ones.
	foldEpoch int

	view
	cache     layoutCache
	renderer  markdown.Renderer
	search    search
	selection selection
	gallery   gallery
}

// New returns an empty log that follows its end.
func New() *Log { return &Log{view: view{following: true, changed: true}} }

// NewDiff returns a view of a unified diff of any number of files, from its top.
func NewDiff(diff string) *Log {
	return newPage(&entry{item: protocol.Item{Kind: protocol.ItemDiff, Text: diff}})
}

// NewFile returns a view of a file's text, numbered and highlighted, from its top.
func NewFile(path, text string) *Log {
	return newPage(&entry{item: protocol.Item{Kind: itemFile, Text: text, Author: path}})
}

func newPage(only *entry) *Log {
	return &Log{entries: []*entry{only}, view: view{page: true, changed: true}}
}

// Apply takes in an event. Those that don't concern the transcript do nothing.
func (l *Log) Apply(event protocol.Event) {
	switch event.Kind {
	case protocol.EventReset:
		l.entries, l.stored, l.indexes = make([]*entry, len(event.Items)), event.Items, nil
		l.search, l.selection = search{}, selection{}
		l.gallery.reset()
		l.ScrollToBottom()
	case protocol.EventItem:
		if event.Item != nil {
			l.Add(*event.Item)
		}
	case protocol.EventDelta:
		if index, ok := l.indexOf(event.ID); ok {
			l.entry(index).grow(event.Text)
			l.touch(index)
		}
	case protocol.EventRemove:
		if index, ok := l.indexOf(event.ID); ok {
			l.entries[index] = &entry{} // empty, so that no index moves
			delete(l.indexes, event.ID)
			l.touch(index)
		}
	}
}

// Add appends an item, or replaces the one that has its id. An item of the
// client's own needs no id, and lasts until the next reset.
func (l *Log) Add(item protocol.Item) {
	if len(item.Images) > 0 {
		l.gallery.reset()
		l.changed = true
	}
	if index, ok := l.indexOf(item.ID); ok {
		l.entry(index).replace(item)
		l.touch(index)
		return
	}
	if item.ID != "" {
		l.indexes[item.ID] = len(l.entries)
	}
	l.append(&entry{item: item})
}

func (l *Log) append(e *entry) {
	l.entries = append(l.entries, e)
	l.touch(len(l.entries) - 1)
}

// Empty reports whether the log has had no item since the last reset.
func (l *Log) Empty() bool { return len(l.entries) == 0 }

// LastReply returns the source of the latest reply, cleaned, for copying.
func (l *Log) LastReply() string {
	for index := range slices.Backward(l.entries) {
		if item := l.item(index); item.Kind == protocol.ItemAssistant && item.Text != "" {
			return style.Clean(item.Text)
		}
	}
	return ""
}

// SetUnfolded shows all cards and reasoning in full, or returns them to their usual size.
func (l *Log) SetUnfolded(unfolded bool) {
	l.unfolded, l.changed, l.selection = unfolded, true, selection{}
	l.foldEpoch++
}

// Unfolded reports what SetUnfolded was last given.
func (l *Log) Unfolded() bool { return l.unfolded }

func (l *Log) item(index int) *protocol.Item {
	if e := l.entries[index]; e != nil {
		return &e.item
	}
	return &l.stored[index]
}

func (l *Log) entry(index int) *entry {
	if l.entries[index] == nil {
		l.entries[index] = &entry{item: l.stored[index]}
	}
	return l.entries[index]
}

func (l *Log) indexOf(id string) (int, bool) {
	if id == "" {
		return 0, false
	}
	if l.indexes == nil {
		l.indexes = make(map[string]int, len(l.stored))
		for index := range l.stored {
			l.indexes[l.stored[index].ID] = index
		}
	}
	index, ok := l.indexes[id]
	return index, ok
}
