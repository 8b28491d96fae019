package panels

import (
	"context"
	"sync"
	"time"

	"freegent/app/protocol"
)

const (
	// overtakeAfter is how long an urgent command keeps its place behind a slow one.
	overtakeAfter = 200 * time.Millisecond
	// lastCall is how long quitting waits for commands that were typed before it.
	lastCall = time.Second
	// longestBacklog bounds the streamed text that waits for the screen.
	longestBacklog = 256 << 10
)

// poster runs work on the screen's goroutine.
type poster interface {
	Post(work func())
	PostLazily(work func())
}

type replyHandler func(protocol.Reply, error)

// link is a window's connection to the engine. It keeps every wait off the
// screen's goroutine, and calls handlers back on it.
type link struct {
	poster
	conn    protocol.Conn
	ctx     context.Context
	cancel  context.CancelFunc
	workers sync.WaitGroup

	// waiting holds the ordered commands that have no reply yet, oldest first,
	// and settled closes when the last of them has one.
	waiting []waitingCommand
	settled chan struct{}

	// replies wait for listen, which nudge wakes, so that they reach the screen
	// after the events that their commands caused.
	mu      sync.Mutex
	replies []func()
	nudge   context.CancelFunc
}

type waitingCommand struct {
	protocol.Command
	since time.Time
}

func newLink(ctx context.Context, conn protocol.Conn, screen poster) *link {
	l := &link{poster: screen, conn: conn, settled: make(chan struct{}), nudge: func() {}}
	l.ctx, l.cancel = context.WithCancel(ctx)
	close(l.settled)
	return l
}

// ordered runs a command once those before it have ended.
func (l *link) ordered(command protocol.Command, handle replyHandler) {
	previous, settled := l.settled, make(chan struct{})
	l.settled, l.waiting = settled, append(l.waiting, waitingCommand{command, time.Now()})
	l.workers.Go(func() {
		defer close(settled)
		<-previous
		l.do(command, func(reply protocol.Reply, err error) {
			l.waiting = l.waiting[1:]
			handle(reply, err)
		})
	})
}

// urgent runs a command that holds up no other, and that waits only a moment
// for those before it: a stop must not overtake the message that it is to stop.
func (l *link) urgent(command protocol.Command, handle replyHandler) {
	previous := l.settled
	l.workers.Go(func() {
		waitFor(previous, overtakeAfter)
		l.do(command, handle)
	})
}

// now runs a command that waits for no other: a query, or an answer.
func (l *link) now(command protocol.Command, handle replyHandler) {
	l.workers.Go(func() { l.do(command, handle) })
}

func (l *link) do(command protocol.Command, handle replyHandler) {
	if l.ctx.Err() != nil {
		return
	}
	reply, err := l.conn.Do(l.ctx, command)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.replies = append(l.replies, func() { handle(reply, err) })
	l.nudge()
}

// listen hands events to apply until the connection ends, and then calls lost.
func (l *link) listen(apply func(protocol.Event), lost func(error)) {
	l.workers.Go(func() {
		stream := l.newStream()
		for {
			events, replies, err := l.next()
			if err != nil {
				l.Post(func() { lost(err) })
				return
			}
			if len(events) > 0 {
				stream.deliver(events, apply)
			}
			for _, reply := range replies {
				l.Post(reply)
			}
		}
	})
}

// next waits for events. If there are replies, it only takes those that are pending.
func (l *link) next() (events []protocol.Event, replies []func(), err error) {
	ctx, nudge := context.WithCancel(l.ctx)
	defer nudge()
	l.mu.Lock()
	replies, l.replies, l.nudge = l.replies, nil, nudge
	l.mu.Unlock()
	if len(replies) > 0 {
		nudge()
	}
	if events, err = l.conn.Next(ctx); ctx.Err() != nil {
		err = l.ctx.Err()
	}
	return events, replies, err
}

// stream carries events from one goroutine to the screen's.
type stream struct {
	link    *link
	backlog int
}

func (l *link) newStream() *stream { return &stream{link: l} }

// deliver lets deltas share frames. It waits now and then for the screen to
// catch up, so that a flood is merged at its source and does not pile up here.
func (s *stream) deliver(events []protocol.Event, apply func(protocol.Event)) {
	post := s.link.PostLazily
	for _, event := range events {
		if s.backlog += len(event.Text); event.Kind != protocol.EventDelta {
			post = s.link.Post
		}
	}
	post(func() {
		for _, event := range events {
			apply(event)
		}
	})
	if s.backlog > longestBacklog {
		s.backlog = 0
		applied := make(chan struct{})
		s.link.PostLazily(func() { close(applied) })
		select {
		case <-applied:
		case <-s.link.ctx.Done():
		}
	}
}

// close ends all that the link started, and the connection.
func (l *link) close() error {
	l.cancel()
	err := l.conn.Close()
	l.workers.Wait()
	return err
}

func waitFor(done <-chan struct{}, limit time.Duration) {
	select {
	case <-done:
	case <-time.After(limit):
	}
}
