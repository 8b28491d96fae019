package app

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"freegent/app/protocol"
	"freegent/app/secrets"
	"freegent/app/session"
)

// family is a task with the sub-tasks under it that are open now. They share
// its MCP servers, and close with it.
type family struct {
	top     *task
	servers servers
	// consents holds the acts that need no further question in this session.
	consents sync.Map
	// remote is set once a client on the network has joined.
	remote atomic.Bool
	// secrets are those typed since then, which are not stored.
	secrets secrets.Held

	mu sync.Mutex
	// subtasks has each parent before its children.
	subtasks []*member
	closed   bool
	// released is closed and replaced whenever a hold is given up or a member has gone.
	released chan struct{}

	board board
}

// member stays open while a client, a call or a child holds it, or it has not ended.
type member struct {
	*task
	holds int
	// leaving is set while it is being closed, and still has its journal locked.
	leaving bool
}

func (t *task) joinFamily() {
	if t.parent != nil {
		t.family, t.desk = t.parent.family, t.parent.desk
	} else {
		t.family = &family{top: t, released: make(chan struct{})}
		t.desk = t.family.board.newDesk()
	}
	t.family.board.watch(t, t.desk)
}

// origin is the user's own folder, where the task's may be a copy.
func (t *task) origin() string { return t.family.top.project.root }

func (t *task) depth() int {
	if t.parent == nil {
		return 0
	}
	return t.parent.depth() + 1
}

func (f *family) find(id string) *member {
	if at := slices.IndexFunc(f.subtasks, func(m *member) bool { return m.journal.ID() == id }); at >= 0 {
		return f.subtasks[at]
	}
	return nil
}

func (f *family) memberOf(t *task) *member {
	if m := f.find(t.journal.ID()); m != nil && m.task == t {
		return m
	}
	return nil
}

// awaitRelease lets go of mu while it waits.
func (f *family) awaitRelease(ctx context.Context) error {
	released := f.released
	f.mu.Unlock()
	defer f.mu.Lock()
	select {
	case <-released:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// adopt opens a sub-task and holds it. The caller has mu, and gives up journal.
func (f *family) adopt(parent *task, journal *session.Session, options protocol.Options) (t *task, err error) {
	above := f.memberOf(parent)
	if err = errClosed; !f.closed && (parent == f.top || above != nil && !above.leaving) {
		t, err = parent.engine.newTask(journal, parent.config, options, parent)
	}
	if err != nil {
		journal.Close()
		return nil, err
	}
	if above != nil {
		above.holds++
	}
	f.subtasks = append(f.subtasks, &member{task: t, holds: 1})
	return t, nil
}

// hold opens the last of a line of sub-tasks that starts under the top.
func (f *family) hold(line ...string) (t *task, err error) {
	t = f.top
	for _, id := range line {
		parent := t
		t, err = f.holdChild(parent, id)
		if f.release(parent); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func (f *family) holdChild(parent *task, id string) (*task, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for open := f.find(id); open != nil; open = f.find(id) {
		if !open.leaving {
			open.holds++
			return open.task, nil
		}
		if err := f.awaitRelease(parent.life); err != nil {
			return nil, err
		}
	}
	journal, err := parent.store().Open(id)
	if err != nil {
		return nil, err
	}
	if !journal.Header().Isolated && journal.Workspace() != parent.project.root {
		if err := parent.store().Relocate(journal, parent.project.root); err != nil {
			journal.Close()
			return nil, err
		}
	}
	return f.adopt(parent, journal, parent.inheritedOptions())
}

func (t *task) inheritedOptions() protocol.Options {
	options := t.options
	options.SessionKey, options.Verbose = "", ""
	options.Resume, options.Agent, options.Role, options.Effort = "", "", "", ""
	t.model.handDown(&options)
	return options
}

// release gives up a hold. It must not be called from the task's own turn.
func (f *family) release(t *task) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for m := f.memberOf(t); m != nil; m = f.memberOf(m.parent) {
		if m.holds--; m.holds > 0 || f.closed || m.journal.Choices().Ended == "" {
			break
		}
		m.leaving = true
		f.mu.Unlock()
		m.close()
		f.mu.Lock()
		f.subtasks = slices.DeleteFunc(f.subtasks, func(other *member) bool { return other == m })
	}
	close(f.released)
	f.released = make(chan struct{})
}

// from returns a task and the open sub-tasks under it.
func (f *family) from(t *task) []*task {
	f.mu.Lock()
	defer f.mu.Unlock()
	all := []*task{t}
	for _, m := range f.subtasks {
		if slices.Contains(all, m.parent) {
			all = append(all, m.task)
		}
	}
	return all
}

func (f *family) busy() bool {
	return slices.ContainsFunc(f.from(f.top), func(t *task) bool { return t.turns.busy() })
}

func (f *family) includes(id string) bool {
	lineage, _ := f.top.store().Lineage(id)
	return id == f.top.journal.ID() || slices.Contains(lineage, f.top.journal.ID())
}

func (f *family) closeSubtasks() {
	f.mu.Lock()
	for f.closed = true; slices.ContainsFunc(f.subtasks, func(m *member) bool { return m.leaving }); {
		_ = f.awaitRelease(context.Background())
	}
	open := f.subtasks
	f.subtasks = nil
	f.mu.Unlock()
	for _, m := range open {
		m.turns.close()
	}
	for _, m := range slices.Backward(open) {
		m.close()
	}
}
