// Package feed holds what the clients of one session see, and tells each of
// them of every change, in order, without ever waiting for one.
package feed

import (
	"slices"
	"sync"

	"freegent/app/protocol"
)

// maxResetOutput is how much of the latest tool output and diffs a reset carries.
const maxResetOutput = 4 << 20

// Feed is a session's transcript and status.
type Feed struct {
	mu    sync.Mutex
	items []protocol.Item
	// live holds the text of the items that are still growing.
	live     map[string]*liveText
	status   protocol.Status
	outboxes []*Outbox
}

// Subscribe sends the outbox a reset, and every event from then on.
func (f *Feed) Subscribe(outbox *Outbox) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.outboxes = append(f.outboxes, outbox)
	outbox.Put(f.snapshot())
}

// Unsubscribe ends a subscription.
func (f *Feed) Unsubscribe(outbox *Outbox) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.outboxes = slices.DeleteFunc(f.outboxes, func(o *Outbox) bool { return o == outbox })
}

func (f *Feed) snapshot() protocol.Event {
	items, status := slices.Clone(f.items), f.status
	for id, text := range f.live {
		items[f.find(id)].Text = string(text.bytes)
	}
	leaveOutOldOutput(items)
	return protocol.Event{Kind: protocol.EventReset, Items: items, Status: &status}
}

// leaveOutOldOutput bounds the bulk of a reset, which crosses the network whole
// at every rewind. Messages and the cards' head lines always stay.
func leaveOutOldOutput(items []protocol.Item) {
	const note = "[The output of older steps is not loaded. /export writes it all to a file.]"
	room := maxResetOutput
	for at := len(items) - 1; at >= 0; at-- {
		item := &items[at]
		if item.Tool == nil || item.Live {
			continue
		}
		size := len(item.Text) + len(item.Tool.Diff)
		if room -= size; room < 0 && size > len(note) {
			card := *item.Tool
			card.Diff = ""
			item.Text, item.Tool = note, &card
		}
	}
}

// find searches from the end, where the live items are.
func (f *Feed) find(id string) int {
	for at, item := range slices.Backward(f.items) {
		if item.ID == id {
			return at
		}
	}
	return -1
}

func (f *Feed) publish(event protocol.Event) {
	for _, outbox := range f.outboxes {
		if outbox.Put(event) > maxBacklog {
			// One reset says all that a backlog does, in bounded memory.
			outbox.Put(f.snapshot())
		}
	}
}

// Reset replaces the transcript.
func (f *Feed) Reset(items []protocol.Item) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.items, f.live = items, nil
	if len(f.outboxes) > 0 {
		f.publish(f.snapshot())
	}
}

// Show appends an item, or replaces the live one that has its id.
func (f *Feed) Show(item protocol.Item) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.live[item.ID] != nil {
		f.items[f.find(item.ID)] = item
		delete(f.live, item.ID)
	} else {
		f.items = append(f.items, item)
	}
	if item.Live {
		if f.live == nil {
			f.live = map[string]*liveText{}
		}
		f.live[item.ID] = &liveText{bytes: []byte(item.Text), tailOnly: item.Kind == protocol.ItemTool}
	}
	f.publish(protocol.Event{Kind: protocol.EventItem, Item: &item})
}

// Extend adds text to a live item.
func (f *Feed) Extend(id, text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if live := f.live[id]; live != nil {
		live.add(text)
		for _, outbox := range f.outboxes {
			outbox.putDelta(id, text, live.tailOnly)
		}
	}
}

// Withdraw removes an item if it is still live.
func (f *Feed) Withdraw(id string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.live[id] != nil {
		at := f.find(id)
		f.items = slices.Delete(f.items, at, at+1)
		delete(f.live, id)
		f.publish(protocol.Event{Kind: protocol.EventRemove, ID: id})
	}
}

// Update changes the status. change must replace the slices, maps and
// pointers in it, not modify them, and must not call the feed.
func (f *Feed) Update(change func(*protocol.Status)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change(&f.status)
	status := f.status
	f.publish(protocol.Event{Kind: protocol.EventStatus, Status: &status})
}

// Status returns the present status.
func (f *Feed) Status() protocol.Status {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.status
}

// EndTurn announces how a turn ended.
func (f *Feed) EndTurn(result protocol.TurnResult) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.publish(protocol.Event{Kind: protocol.EventTurnEnd, Turn: &result})
}
