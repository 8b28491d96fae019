package deliver

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"

	"freegent/app/protocol"
)

// closingPatience is how long the replies that are under way may hold up the program's end.
const closingPatience = 10 * time.Second

var (
	errClosing = errors.New("freegent was closed first")
	errNotice  = errors.New("a notice is pending")
)

// Engine is a protocol.Engine whose connections deliver the reply of each turn
// that they see end, and show in the transcript how that went.
type Engine struct {
	inner protocol.Engine
	route *Route
	life  context.Context
	end   context.CancelCauseFunc

	mu sync.Mutex
	// last is closed when the latest delivery has ended. Each waits for the
	// one before, so that the parts of two replies never mix.
	last chan struct{}
	// unseen holds the failures that no client has fetched.
	unseen  map[string]string
	notices int
}

// NewEngine wraps an engine. The caller closes both.
func NewEngine(inner protocol.Engine, route *Route) *Engine {
	e := &Engine{inner: inner, route: route, last: make(chan struct{}), unseen: map[string]string{}}
	e.life, e.end = context.WithCancelCause(context.Background())
	close(e.last)
	return e
}

// Connect implements protocol.Engine.
func (e *Engine) Connect(ctx context.Context, options protocol.Options) (protocol.Conn, error) {
	inner, err := e.inner.Connect(ctx, options)
	if err != nil {
		return nil, err
	}
	return &conn{Conn: inner, engine: e}, nil
}

// Close waits a little for deliveries, and returns the failures that were never shown.
func (e *Engine) Close() error {
	e.mu.Lock()
	last := e.last
	e.mu.Unlock()
	defer e.end(errClosing)
	defer time.AfterFunc(closingPatience, func() { e.end(errClosing) }).Stop()
	<-last
	e.mu.Lock()
	defer e.mu.Unlock()
	var failures []error
	for _, text := range e.unseen {
		failures = append(failures, errors.New(text))
	}
	return errors.Join(failures...)
}

// conn's fields are guarded by Engine.mu.
type conn struct {
	protocol.Conn
	engine  *Engine
	status  protocol.Status
	pending []protocol.Event
	// wake ends the latest wait for events.
	wake context.CancelCauseFunc
}

// Next implements protocol.Conn.
func (c *conn) Next(ctx context.Context) ([]protocol.Event, error) {
	e := c.engine
	waiting, wake := context.WithCancelCause(ctx)
	defer wake(nil)
	e.mu.Lock()
	if c.wake = wake; len(c.pending) > 0 {
		wake(errNotice)
	}
	e.mu.Unlock()

	events, err := c.Conn.Next(waiting)
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, event := range events {
		if event.Status != nil {
			c.status = *event.Status
		}
		// The screen has said why an unfinished turn has no reply, and a sub-task's is for its parent.
		if turn := event.Turn; turn != nil && c.status.Parent == "" && !turn.Stopped && turn.Error == nil && strings.TrimSpace(turn.Final) != "" {
			c.deliver(turn)
		}
	}
	if len(c.pending) == 0 {
		return events, err
	}
	for _, notice := range c.pending {
		delete(e.unseen, notice.Item.ID)
	}
	events, c.pending = append(events, c.pending...), nil
	return events, nil
}

func (c *conn) deliver(turn *protocol.TurnResult) {
	e, from := c.engine, Origin{c.status.SessionID, c.status.SessionKey}
	before, done := e.last, make(chan struct{})
	e.last = done
	go func() {
		defer close(done)
		<-before
		c.report(e.route.Deliver(e.life, turn, from))
	}()
}

func (c *conn) report(outcome Outcome) {
	e := c.engine
	e.mu.Lock()
	defer e.mu.Unlock()
	e.notices++
	item := protocol.Item{ID: "delivery-" + strconv.Itoa(e.notices), Kind: protocol.ItemNotice, Text: outcome.String(), Passing: true}
	if outcome.Lost() {
		item.Kind, e.unseen[item.ID] = protocol.ItemError, item.Text
	}
	c.pending = append(c.pending, protocol.Event{Kind: protocol.EventItem, Item: &item})
	c.wake(errNotice)
}
