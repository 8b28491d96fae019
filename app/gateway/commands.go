package gateway

import (
	"context"
	"errors"

	"github.com/coder/websocket"

	"freegent/app/protocol"
)

// listen takes a client's requests until the socket ends. It returns an error
// if the client is not to come back.
func (r *relay) listen(s *socket) error {
	for {
		_, data, err := s.Read(context.Background())
		if errors.Is(err, websocket.ErrMessageTooBig) || websocket.CloseStatus(err) == websocket.StatusNormalClosure {
			return err
		} else if err != nil {
			return nil
		}
		var next request
		if err := decodeStrictly(data, &next); err != nil {
			r.end(err)
			continue
		}
		r.take(s, next)
	}
}

func (r *relay) take(s *socket, next request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	// What a replaced socket still delivers was not counted in the new one's welcome.
	if r.socket != s || r.life.Err() != nil {
		return
	}
	if next.Confirm != nil {
		r.confirm(*next.Confirm)
	}
	switch {
	case next.Command == nil:
	case next.ID <= 0:
		r.end(protocol.Usagef("a command needs an id above 0"))
	case next.ID <= r.lastID:
		// It has been taken, and its outcome is or will be among the messages.
	case len(r.running) >= maxRunning:
		r.end(protocol.Usagef("a client may have at most %d commands unanswered", maxRunning))
	default:
		r.lastID = next.ID
		r.start(next.ID, *next.Command)
	}
	if cancel := r.running[next.Cancel]; cancel != nil {
		cancel()
	}
	if next.Close {
		r.end(errLeft)
	}
}

// start runs a command beside the others. r.mu is held.
func (r *relay) start(id int, command protocol.Command) {
	ctx, cancel := context.WithCancel(r.life)
	r.running[id] = cancel
	place := r.order.join(command.Name)
	r.commands.Go(func() {
		defer cancel()
		place.wait()
		result := outcome{ID: id}
		var err error
		result.Reply, err = r.conn.Do(ctx, command)
		result.Error = withKind(err)
		close(place.done)

		r.mu.Lock()
		defer r.mu.Unlock()
		r.outcomes = append(r.outcomes, result)
		r.nudge()
	})
}
