package gateway

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"

	"freegent/app/protocol"
)

// farewell is how long either side waits for the other to close.
const farewell = time.Second

var errClosed = errors.New("the connection is closed")

// link is a client's protocol.Conn. It outlasts its sockets.
type link struct {
	client *Client
	first  hello
	// life ends the goroutine that runs the link, which then closes done.
	life context.Context
	end  context.CancelFunc
	done chan struct{}
	// arrived wakes Next, and outgoing the socket's writer.
	arrived, outgoing chan struct{}
	// slots holds a value for each of calls.
	slots chan struct{}

	// These belong to the goroutine that runs the link.
	ticket string
	// partial is the start of an update that comes in pieces.
	partial []byte
	status  protocol.Status

	mu     sync.Mutex
	events []protocol.Event
	// received counts messages. unconfirmed and unread count their bytes.
	received, unconfirmed, unread int
	// holding is what the last confirmation asked for.
	holding bool
	// calls are the unanswered commands, in the order of their ids.
	calls            []*call
	lastID           int
	offline, closing bool
	// failure is why the link has ended.
	failure error
}

type call struct {
	id      int
	request []byte
	outcome chan outcome
	// sent is set while the gateway may have the command.
	sent                  bool
	cancelled, cancelSent bool
}

func newLink(client *Client, first hello, socket *websocket.Conn, ticket string) *link {
	l := &link{
		client: client, first: first, ticket: ticket, done: make(chan struct{}),
		arrived: make(chan struct{}, 1), outgoing: make(chan struct{}, 1), slots: make(chan struct{}, maxRunning),
	}
	l.life, l.end = context.WithCancel(context.Background())
	go l.run(socket)
	return l
}

// Do implements protocol.Conn. During a cut it waits for the connection to return.
func (l *link) Do(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	select {
	case l.slots <- struct{}{}:
	case <-ctx.Done():
		return protocol.Reply{}, context.Cause(ctx)
	case <-l.done:
		return protocol.Reply{}, l.failure
	}
	c, err := l.add(command)
	if err != nil {
		<-l.slots
		return protocol.Reply{}, err
	}
	select {
	case result := <-c.outcome:
		if result.Error != nil {
			return result.Reply, result.Error
		}
		return result.Reply, nil
	case <-ctx.Done():
		l.cancel(c)
		return protocol.Reply{}, context.Cause(ctx)
	}
}

func (l *link) add(command protocol.Command) (*call, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.failure != nil {
		return nil, l.failure
	}
	l.lastID++
	data, err := encode(request{ID: l.lastID, Command: &command})
	if err != nil {
		return nil, err
	}
	if len(data) > maxRequest {
		return nil, protocol.Usagef("the message is over %d MiB, or %d MiB with its images: save it as a file, and name that", protocol.MaxMessage>>20, maxRequest>>20)
	}
	c := &call{id: l.lastID, request: data, outcome: make(chan outcome, 1)}
	l.calls = append(l.calls, c)
	signal(l.outgoing)
	return c, nil
}

func (l *link) cancel(c *call) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.cancelled = true; !c.sent {
		l.settle(outcome{ID: c.id})
	}
	signal(l.outgoing)
}

// settle ends a call. l.mu is held.
func (l *link) settle(result outcome) {
	if at := slices.IndexFunc(l.calls, func(c *call) bool { return c.id == result.ID }); at >= 0 {
		l.calls[at].outcome <- result
		l.calls = slices.Delete(l.calls, at, at+1)
		<-l.slots
	}
}

// Next implements protocol.Conn.
func (l *link) Next(ctx context.Context) ([]protocol.Event, error) {
	for {
		l.mu.Lock()
		events, failure := l.events, l.failure
		if l.events, l.unread = nil, 0; l.holding {
			signal(l.outgoing)
		}
		l.mu.Unlock()
		switch {
		case len(events) > 0:
			return events, nil
		case errors.Is(failure, errClosed):
			return nil, io.EOF
		case failure != nil:
			return nil, failure
		}
		select {
		case <-l.arrived:
		case <-l.done:
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Close implements protocol.Conn. It waits a moment for the gateway to release the session.
func (l *link) Close() error {
	l.mu.Lock()
	if l.closing = true; l.offline {
		l.end()
	}
	l.mu.Unlock()
	signal(l.outgoing)
	defer time.AfterFunc(farewell, l.end).Stop()
	<-l.done
	return nil
}

// receive takes one WebSocket message. All but the last piece of an update are binary.
func (l *link) receive(kind websocket.MessageType, data []byte) error {
	var next update
	if l.partial = append(l.partial, data...); kind == websocket.MessageText {
		if err := json.Unmarshal(l.partial, &next); err != nil {
			return &protocol.Error{Kind: protocol.ErrorFailed, Message: "cannot read what the gateway sent: " + err.Error()}
		}
	}
	size := len(l.partial)
	if kind == websocket.MessageText {
		l.partial = nil
	}
	for _, event := range next.Events {
		if event.Status != nil {
			l.status = *event.Status
		}
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	l.received, l.unconfirmed = l.received+1, l.unconfirmed+len(data)
	if len(next.Events) > 0 {
		l.events, l.unread = append(l.events, next.Events...), l.unread+size
		signal(l.arrived)
	}
	for _, result := range next.Outcomes {
		l.settle(result)
	}
	if l.unconfirmed >= confirmAfter {
		signal(l.outgoing)
	}
	return nil
}

// nextRequest returns what there is to send, if anything.
func (l *link) nextRequest() ([]byte, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if hold := l.unread >= window; l.unconfirmed >= confirmAfter || hold != l.holding {
		l.unconfirmed, l.holding = 0, hold
		return encode(request{Confirm: &confirmation{Received: l.received, Hold: hold}})
	}
	for _, c := range l.calls {
		switch {
		case !c.sent:
			c.sent = true
			return c.request, nil
		case c.cancelled && !c.cancelSent:
			c.cancelSent = true
			return encode(request{Cancel: c.id})
		}
	}
	if l.closing {
		l.closing, l.failure = false, errClosed
		return encode(request{Close: true})
	}
	return nil, nil
}
