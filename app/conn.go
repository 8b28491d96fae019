package app

import (
	"context"
	"errors"
	"sync"

	"freegent/app/feed"
	"freegent/app/protocol"
)

var errClosed = errors.New("the connection is closed")

// conn implements protocol.Conn.
type conn struct {
	engine *Engine
	outbox *feed.Outbox
	// life ends the commands that are still running when the conn is closed.
	life context.Context
	end  context.CancelFunc
	// options are fixed once start has returned.
	options protocol.Options

	mu sync.Mutex
	// task is nil once the conn is closed.
	task    *task
	unwatch func()
}

func (c *conn) start(options protocol.Options) error {
	c.options = options
	t, err := c.engine.open(options, options.Yes)
	busy, isBusy := errors.AsType[busySession](err)
	if isBusy && options.Interactive {
		// The offer of a fork needs a screen to appear on.
		options.Resume, options.SessionKey = "", ""
		t, err = c.engine.open(options, false)
	}
	if err != nil {
		return err
	}
	c.attach(t)
	if isBusy {
		go func() {
			if err := c.offerFork(c.life, t, c.options, busy); err != nil && c.life.Err() == nil {
				t.mention(protocol.ItemError, err.Error())
			}
		}()
	}
	return nil
}

// attach moves the conn to a task that counts it as a client, or to none.
func (c *conn) attach(next *task) {
	c.mu.Lock()
	previous := c.task
	if previous != nil {
		previous.feed.Unsubscribe(c.outbox)
		c.countViewer(previous, -1)
	}
	if c.unwatch != nil {
		c.unwatch()
	}
	c.task, c.unwatch = nil, nil
	left := []*task{previous}
	if c.life.Err() != nil {
		left = append(left, next)
	} else if c.task = next; next != nil {
		c.countViewer(next, 1)
		next.feed.Subscribe(c.outbox)
	}
	c.mu.Unlock()
	for _, t := range left {
		if t != nil {
			c.engine.release(t)
		}
	}
}

func (c *conn) countViewer(t *task, more int) {
	if c.options.Interactive {
		t.family.board.view(t, more)
	}
}

func (c *conn) current() *task {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.task
}

// Next implements protocol.Conn.
func (c *conn) Next(ctx context.Context) ([]protocol.Event, error) { return c.outbox.Next(ctx) }

// Close implements protocol.Conn.
func (c *conn) Close() error {
	c.end()
	c.attach(nil)
	c.outbox.Close()
	return nil
}
