package gateway

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"freegent/app/protocol"
)

// run uses one socket after another, until the link is closed or can't go on.
func (l *link) run(socket *websocket.Conn) {
	var err error
	for err == nil {
		if err = l.use(socket); l.first.Resumable && !isFinal(err) && l.setOffline(true) {
			socket, err = l.reconnect()
		}
	}
	l.end()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closing {
		l.failure = errClosed
	} else if l.failure == nil {
		l.failure = l.lost(err)
	}
	for len(l.calls) > 0 {
		l.settle(outcome{ID: l.calls[0].id, Error: withKind(l.failure)})
	}
	close(l.done)
}

// lost words the end of a link that nobody closed.
func (l *link) lost(err error) error {
	if isFinal(err) {
		return err
	}
	name := "the gateway"
	if !l.client.local {
		name += " at " + l.client.Address
	}
	what := "lost the connection to " + name
	if websocket.CloseStatus(err) == websocket.StatusGoingAway {
		what = name + " was stopped"
	}
	if !l.first.Options.Interactive {
		what += ". The message was not sent again"
	}
	if l.status.SessionID == "" || l.first.Options.Ephemeral || l.first.Options.Interactive && l.status.Title == "" {
		return errors.New(what)
	}
	return fmt.Errorf("%s: see how far the session got with --resume %s", what, l.status.SessionID)
}

// use reads from a socket until it fails.
func (l *link) use(socket *websocket.Conn) error {
	ctx, stop := context.WithCancel(l.life)
	var helpers sync.WaitGroup
	defer helpers.Wait()
	defer stop()
	helpers.Go(func() {
		<-ctx.Done()
		hangUp(socket)
	})
	// A failed write is left for the reader to find, after all that has arrived.
	helpers.Go(func() { _ = l.send(ctx, socket) })
	if !l.client.local {
		helpers.Go(func() { keepAlive(ctx, socket) })
	}
	var data bytes.Buffer
	for {
		kind, message, err := socket.Reader(context.Background())
		if data.Reset(); err == nil {
			_, err = data.ReadFrom(message)
		}
		if err == nil {
			err = l.receive(kind, data.Bytes())
		}
		if refusal, ok := errors.AsType[websocket.CloseError](err); ok && refusal.Code == websocket.StatusUnsupportedData {
			return protocol.Usagef("%s", refusal.Reason)
		} else if err != nil {
			return err
		}
	}
}

func (l *link) send(ctx context.Context, socket *websocket.Conn) error {
	for {
		data, err := l.nextRequest()
		if data != nil {
			err = writeInFrames(socket, data)
		} else if err == nil {
			select {
			case <-l.outgoing:
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		if err != nil {
			return err
		}
	}
}

// writeInFrames lets pings pass while a long message goes up a slow line.
func writeInFrames(socket *websocket.Conn, data []byte) error {
	if len(data) <= maxPiece {
		return socket.Write(context.Background(), websocket.MessageText, data)
	}
	message, err := socket.Writer(context.Background(), websocket.MessageText)
	if err != nil {
		return err
	}
	for frame := range slices.Chunk(data, maxPiece) {
		if _, err := message.Write(frame); err != nil {
			return err
		}
	}
	return message.Close()
}

// keepAlive gives watchedConn something to hear, and proxies something to see.
func keepAlive(ctx context.Context, socket *websocket.Conn) {
	for sleep(ctx, pingEvery) {
		_ = socket.Ping(ctx) // The reader judges the silence.
	}
}

// setOffline tells the client's user, and reports whether the link is still wanted.
func (l *link) setOffline(offline bool) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closing || l.failure != nil {
		return false
	}
	// The first event has to be a reset.
	if l.offline = offline; l.status.SessionID != "" {
		status := l.status
		status.Offline = offline
		l.events = append(l.events, protocol.Event{Kind: protocol.EventStatus, Status: &status})
		signal(l.arrived)
	}
	return true
}

// reconnect tries until the gateway answers or refuses.
func (l *link) reconnect() (*websocket.Conn, error) {
	for pause := time.Millisecond; ; pause = min(4*pause, maxPause) {
		// The clients of a restarted gateway should not all come at once.
		if !sleep(l.life, pause/2+rand.N(pause/2)) {
			return nil, errClosed
		}
		socket, answer, err := l.client.greet(l.life, hello{Resume: l.ticket, Received: l.received})
		forgotten := answer.Error != nil && answer.Error.Kind == errorForgotten
		if forgotten {
			socket, answer, err = l.client.greet(l.life, l.reopening())
		}
		if err == nil {
			l.catchUp(answer, forgotten)
			l.setOffline(false)
		}
		if err == nil || isFinal(err) {
			return socket, err
		}
	}
}

// reopening asks a gateway that has lost the link's place for the same session.
func (l *link) reopening() hello {
	options := *l.first.Options
	if status := l.status; status.SessionID != "" {
		options.Resume, options.SessionKey, options.Agent = status.SessionID, "", status.Agent
		// What the session has chosen since then counts.
		options.Provider, options.Model, options.KeepModel, options.Role, options.Effort, options.Verbose = "", "", status.Model, "", "", ""
		if status.Title == "" && status.Parent == "" && len(status.Subtasks) == 0 {
			// An empty session was never stored.
			options.Resume, options.SessionKey, options.Role, options.Effort = "", status.SessionKey, status.Role, status.Effort
		}
	}
	return hello{Options: &options, Resumable: true}
}

// catchUp marks what has to be sent again.
func (l *link) catchUp(answer welcome, forgotten bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.ticket, l.unconfirmed, l.holding = answer.Ticket, 0, false
	if forgotten {
		l.received, l.partial = 0, nil
	}
	for _, c := range slices.Clone(l.calls) {
		unknown := forgotten && c.sent
		c.sent, c.cancelSent = c.id <= answer.LastID, false
		if unknown || c.cancelled && !c.sent {
			l.settle(outcome{ID: c.id, Error: &protocol.Error{
				Kind: protocol.ErrorFailed, Message: "the connection was lost before the gateway answered: check whether this took effect before you repeat it",
			}})
		}
	}
}
