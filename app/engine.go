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

	// running is held for reading while a session opens or closes, so that Close can wait for those.
	running sync.RWMutex
	// mu is never held while waiting for anything else.
	mu    sync.Mutex
	tasks map[string]*task
	// claims has a channel for each claimed session, which is closed when the claim ends.
	claims map[string]chan struct{}

	projects projects
}

// New returns an engine with no session open. It never logs a key or chat text.
func New(log *slog.Logger) *Engine {
	return &Engine{log: log, tasks: map[string]*task{}, claims: map[string]chan struct{}{}}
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

// claim lets one client at a time open, join or close a session, so that two who
// ask for the same one share it. Other sessions go on. A new one has no id yet.
func (e *Engine) claim(id string) (release func()) {
	e.running.RLock()
	if id == "" {
		return e.running.RUnlock
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	for earlier := e.claims[id]; earlier != nil; earlier = e.claims[id] {
		e.mu.Unlock()
		<-earlier
		e.mu.Lock()
	}
	ended := make(chan struct{})
	e.claims[id] = ended
	return func() {
		defer e.running.RUnlock()
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.claims, id)
		close(ended)
	}
}

func (e *Engine) find(id string) *task {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.tasks[id]
}

func (e *Engine) add(top *task) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.tasks[top.journal.ID()] = top
}

// tops returns the open sessions that are no sub-tasks, oldest first.
func (e *Engine) tops() []*task {
	e.mu.Lock()
	all := slices.Collect(maps.Values(e.tasks))
	e.mu.Unlock()
	slices.SortFunc(all, func(a, b *task) int { return a.journal.Created().Compare(b.journal.Created()) })
	return all
}

// closeTask needs the session's claim.
func (e *Engine) closeTask(top *task) {
	e.mu.Lock()
	delete(e.tasks, top.journal.ID())
	e.mu.Unlock()
	top.close()
	if top.options.Ephemeral {
		e.scratch.release()
	}
}

// Close stops all work, and releases every session.
func (e *Engine) Close() {
	e.running.Lock()
	defer e.running.Unlock()
	var closing sync.WaitGroup
	for _, top := range e.tops() {
		closing.Go(func() { e.closeTask(top) })
	}
	closing.Wait()
}
