package gateway

import (
	"context"
	"errors"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/coder/websocket"

	"freegent/app/protocol"
)

var (
	errLeft    = errors.New("the client has left")
	errBacklog = errors.New("the client has confirmed nothing for too long")
)

// relay is one client's place in the gateway. It outlasts the client's sockets.
type relay struct {
	conn   protocol.Conn
	ticket string
	// linger is how long it waits for a client that was cut off.
	linger time.Duration
	life   context.Context
	end    context.CancelCauseFunc
	// commands counts those that run.
	commands sync.WaitGroup

	mu sync.Mutex
	// nudge interrupts whatever run is waiting for.
	nudge context.CancelFunc
	// socket is nil while the client is away, and expiry then runs.
	socket *socket
	expiry *time.Timer
	// greeted is set once the socket has been sent its welcome.
	greeted bool
	// pieces are the messages after the first confirmed ones, in backlog bytes.
	// The socket has been sent the first written of all.
	pieces                      []piece
	confirmed, written, backlog int
	holding                     bool

	lastID  int
	running map[int]context.CancelFunc
	order   order
	// outcomes wait for the events that their commands caused.
	outcomes []outcome
}

type piece struct {
	kind websocket.MessageType
	data []byte
}

func newRelay(ctx context.Context, conn protocol.Conn, ticket string) *relay {
	r := &relay{conn: conn, ticket: ticket, nudge: func() {}, running: map[int]context.CancelFunc{}}
	r.life, r.end = context.WithCancelCause(ctx)
	return r
}

// attach goes on with a new socket, whose client has received that many messages.
func (r *relay) attach(s *socket, received int) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.life.Err() != nil || received < r.confirmed || received > r.confirmed+len(r.pieces) {
		return errForgotten
	}
	if r.socket != nil {
		r.socket.cut()
	} else if r.expiry != nil {
		r.expiry.Stop()
	}
	r.socket, r.greeted, r.written = s, false, received
	r.confirm(confirmation{Received: received})
	r.nudge()
	return nil
}

// detach follows the end of a socket. Without a reason to end, the client may come back.
func (r *relay) detach(s *socket, reason error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.socket != s {
		return
	}
	if r.socket = nil; reason != nil || r.linger == 0 {
		r.end(errLeft)
	} else if r.life.Err() == nil {
		r.expiry = time.AfterFunc(r.linger, func() { r.end(errLeft) })
	}
}

// confirm drops what the client has. r.mu is held.
func (r *relay) confirm(c confirmation) {
	wasFull := r.full()
	for ; r.confirmed < min(c.Received, r.written); r.confirmed++ {
		r.backlog -= len(r.pieces[0].data)
		r.pieces[0] = piece{}
		r.pieces = r.pieces[1:]
	}
	if r.holding = c.Hold; wasFull != r.full() {
		r.nudge()
	}
}

func (r *relay) full() bool { return r.holding || r.backlog >= window }

// run is the one goroutine that takes events and writes. While it waits for a
// slow client, the events stay with the engine, which never waits.
func (r *relay) run(forget func()) {
	// A write to a client that has stalled must not hold up the end.
	stalled := make(chan *time.Timer, 1)
	context.AfterFunc(r.life, func() { stalled <- time.AfterFunc(farewell, r.cut) })

	for r.life.Err() == nil {
		if err := r.pass(); err != nil {
			r.end(err)
		}
	}
	r.conn.Close()
	r.commands.Wait()
	forget()

	r.mu.Lock()
	s := r.socket
	if r.expiry != nil {
		r.expiry.Stop()
	}
	r.mu.Unlock()
	if s != nil {
		s.closeWith(closeStatus(context.Cause(r.life)))
	}
	(<-stalled).Stop()
}

func closeStatus(cause error) (websocket.StatusCode, string) {
	switch {
	case errors.Is(cause, errLeft):
		return websocket.StatusNormalClosure, ""
	case errors.Is(cause, context.Canceled):
		return websocket.StatusGoingAway, "the gateway is stopping"
	case isFinal(cause):
		return websocket.StatusUnsupportedData, cause.Error()
	}
	return websocket.StatusPolicyViolation, cause.Error()
}

func (r *relay) cut() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.socket != nil {
		r.socket.cut()
	}
}

// pass passes events on until it is nudged, and then the outcomes that wait.
func (r *relay) pass() error {
	ctx, nudge := context.WithCancel(r.life)
	defer nudge()
	r.mu.Lock()
	outcomes := r.outcomes
	r.outcomes, r.nudge = nil, nudge
	for _, result := range outcomes {
		delete(r.running, result.ID)
	}
	r.mu.Unlock()
	if len(outcomes) > 0 {
		// With its context ended, Next returns what is pending and does not wait.
		nudge()
		events, _ := r.conn.Next(ctx)
		if err := r.queue(update{Events: events, Outcomes: outcomes}); err != nil {
			return err
		}
	}
	for r.flush() && ctx.Err() == nil {
		events, err := r.conn.Next(ctx)
		if len(events) > 0 {
			err = r.queue(update{Events: events})
		} else if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			return err
		}
	}
	<-ctx.Done()
	return nil
}

// queue cuts an update into pieces.
func (r *relay) queue(next update) error {
	data, err := encode(next)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.backlog > maxBacklog {
		return errBacklog
	}
	r.backlog += len(data)
	for len(data) > maxPiece {
		// The last piece is text, which must begin with a whole character.
		end := maxPiece
		for !utf8.RuneStart(data[end]) {
			end--
		}
		r.pieces, data = append(r.pieces, piece{websocket.MessageBinary, data[:end]}), data[end:]
	}
	r.pieces = append(r.pieces, piece{websocket.MessageText, data})
	return nil
}

// flush writes what the socket lacks, and reports whether there is room for more events.
func (r *relay) flush() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.socket != nil && (!r.greeted || r.written < r.confirmed+len(r.pieces)) {
		s, next := r.socket, piece{kind: websocket.MessageText}
		if r.greeted {
			next = r.pieces[r.written-r.confirmed]
			r.written++
		} else {
			next.data, _ = encode(welcome{Ticket: r.ticket, LastID: r.lastID})
			r.greeted = true
		}
		r.mu.Unlock()
		if s.Write(context.Background(), next.kind, next.data) != nil {
			s.cut() // Its reader then detaches it.
		}
		r.mu.Lock()
	}
	return !r.full()
}
