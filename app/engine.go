// Package app is the engine. It opens sessions, runs their queues and
// dispatches commands, by composing the packages below it.
//
// An Engine has a task for each open session, and a project for each folder
// that tasks work in. A conn is one client's view of one task at a time.
package app

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"freegent/app/feed"
	"freegent/app/protocol"
)

// Engine implements protocol.Engine in this process.
type Engine struct {
	// Lasting is set, before the first Connect, for an engine that goes on
	// working on a session after its last client has left.
	Lasting bool
	// Specialist, if set before the first Connect, takes the agent's place in every session.
	Specialist *Specialist

	log     *slog.Logger
	scratch scratch

	// opening lets one client at a time open or close a session, so that two
	// who ask for the same one share it.
	opening sync.Mutex
	tasks   map[string]*task

	projects projects
}

// New returns an engine with no session open. It never logs a key or chat text.
func New(log *slog.Logger) *Engine {
	return &Engine{log: log, tasks: map[string]*task{}}
}

// Connect implements protocol.Engine.
func (e *Engine) Connect(ctx context.Context, options protocol.Options) (protocol.Conn, error) {
	c := &conn{engine: e, outbox: feed.NewOutbox()}
	c.life, c.end = context.WithCancel(context.WithoutCancel(ctx))
	if err := c.start(options); err != nil {
		c.end()
		return nil, err
	}
	return c, nil
}

func (e *Engine) closeTask(t *task) {
	if e.tasks[t.journal.ID()] == t {
		delete(e.tasks, t.journal.ID())
		t.close()
		if t.options.Ephemeral {
			e.scratch.release()
		}
	}
}

// Close stops all work, and releases every session.
func (e *Engine) Close() {
	e.opening.Lock()
	defer e.opening.Unlock()
	for _, t := range slices.Collect(maps.Values(e.tasks)) {
		e.closeTask(t)
	}
}
