package feed

import (
	"context"
	"io"
	"slices"
	"sync"
	"unicode/utf8"

	"freegent/app/protocol"
)

const (
	maxBacklog = 10_000
	// maxLiveOutput is how much of a running command's output is worth showing.
	maxLiveOutput = 32 << 10
)

type liveText struct {
	bytes    []byte
	tailOnly bool
}

func (t *liveText) add(text string) {
	t.bytes = append(t.bytes, text...)
	if t.tailOnly && len(t.bytes) > 2*maxLiveOutput {
		from := len(t.bytes) - maxLiveOutput
		for from < len(t.bytes) && !utf8.RuneStart(t.bytes[from]) {
			from++
		}
		t.bytes = t.bytes[:copy(t.bytes, t.bytes[from:])]
	}
}

// Outbox holds the events that one client has not fetched yet.
type Outbox struct {
	wake chan struct{}

	mu     sync.Mutex
	events []protocol.Event
	// deltas holds the text of the pending delta of each live item.
	deltas map[string]*pendingDelta
	closed bool
}

type pendingDelta struct {
	at int
	liveText
}

// NewOutbox returns an empty outbox.
func NewOutbox() *Outbox {
	return &Outbox{wake: make(chan struct{}, 1), deltas: map[string]*pendingDelta{}}
}

// Put adds an event, drops those that it makes pointless, and returns how many wait.
func (o *Outbox) Put(event protocol.Event) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.sealDeltas()
	last := len(o.events) - 1
	switch event.Kind {
	case protocol.EventReset:
		o.events = slices.DeleteFunc(o.events, func(e protocol.Event) bool { return e.Kind != protocol.EventTurnEnd })
		// A connection's first event is always a reset.
		o.events = slices.Insert(o.events[max(0, len(o.events)-maxBacklog/2):], 0, event)
	case protocol.EventStatus, protocol.EventFiles:
		if last >= 0 && o.events[last].Kind == event.Kind {
			o.events = o.events[:last]
		}
		fallthrough
	default:
		o.events = append(o.events, event)
	}
	o.signal()
	return len(o.events)
}

func (o *Outbox) putDelta(id, text string, tailOnly bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delta := o.deltas[id]
	if delta == nil {
		delta = &pendingDelta{at: len(o.events), liveText: liveText{tailOnly: tailOnly}}
		o.deltas[id] = delta
		o.events = append(o.events, protocol.Event{Kind: protocol.EventDelta, ID: id})
		o.signal()
	}
	delta.add(text)
}

func (o *Outbox) sealDeltas() {
	for _, delta := range o.deltas {
		o.events[delta.at].Text = string(delta.bytes)
	}
	clear(o.deltas)
}

func (o *Outbox) signal() {
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// Next waits for events and takes them all. After Close, it returns what is
// left and then io.EOF.
func (o *Outbox) Next(ctx context.Context) ([]protocol.Event, error) {
	for {
		o.mu.Lock()
		o.sealDeltas()
		events, closed := o.events, o.closed
		o.events = nil
		o.mu.Unlock()
		switch {
		case len(events) > 0:
			return events, nil
		case closed:
			return nil, io.EOF
		}
		select {
		case <-o.wake:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Close ends the stream of events.
func (o *Outbox) Close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	o.signal()
}
