package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"freegent/app/protocol"
	"freegent/app/session"
)

const (
	// maxSubtasks is how many can be at work under one top task.
	maxSubtasks     = 8
	maxSubtaskDepth = 2
)

// spawn opens a new sub-task, and holds it for the caller. lent is nil unless the agent asks.
func (t *task) spawn(ctx context.Context, role string, isolated bool, lent *loan) (*task, error) {
	if t.depth() >= maxSubtaskDepth {
		return nil, protocol.Usagef("sub-tasks go only %d deep", maxSubtaskDepth)
	}
	options := t.inheritedOptions()
	options.Role, options.Effort = role, t.journal.Choices().Effort
	f := t.family
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.full() {
		// Waiting for any but its own could be waiting for itself.
		if lent == nil || !slices.ContainsFunc(f.subtasks, func(m *member) bool { return m.parent == t && m.loan.Load() != nil }) {
			return nil, protocol.Usagef("%d sub-tasks are at work, which is the most: wait for one to finish", maxSubtasks)
		}
		if err := f.awaitRelease(ctx); err != nil {
			return nil, err
		}
	}
	journal := t.store().NewUnder(session.Header{Workspace: t.origin(), Parent: t.journal.ID(), Isolated: isolated})
	var err error
	if isolated {
		err = os.MkdirAll(journal.Workspace(), 0o700)
	} else if t.project.root != t.origin() {
		err = journal.Choose(func(c *session.Choices) { c.Workspace = t.project.root })
	}
	if err != nil {
		journal.Close()
		return nil, err
	}
	child, err := f.adopt(t, journal, options)
	if err == nil {
		child.loan.Store(lent)
	}
	return child, err
}

func (f *family) full() bool {
	atWork := 0
	for _, m := range f.subtasks {
		if status := m.feed.Status(); status.Busy() || m.loan.Load() != nil || !m.begun() && !status.State.Ended() {
			atWork++
		}
	}
	return atWork >= maxSubtasks
}

// startSubtask gives a writer a copy, since its parent may work meanwhile.
func (c *conn) startSubtask(ctx context.Context, t *task, command protocol.Command) (protocol.Reply, error) {
	if command.Text == "" {
		return protocol.Reply{}, protocol.Usagef("/sub-task takes the text of the task")
	}
	role := t.kit.Load().role
	child, err := t.spawn(ctx, role.Name, !role.ReadOnly, nil)
	if err != nil {
		return protocol.Reply{}, err
	}
	defer t.family.release(child)
	if _, err := c.submit(ctx, child, session.Message{Text: command.Text}, modeFollowup); err != nil {
		return protocol.Reply{}, cmp.Or(child.endAs(protocol.Canceled), err)
	}
	child.refresh()
	t.notify(protocol.ItemNotice, fmt.Sprintf("Started the sub-task “%s”. Open it from /tasks; completing it hands its work back.", child.journal.Title()))
	return protocol.Reply{}, nil
}

// ensureCopy fills an isolated sub-task's folder, at its first turn or when it is reopened.
func (t *task) ensureCopy(ctx context.Context) error {
	if t.parent == nil || !t.journal.Header().Isolated || t.journal.Choices().Base != "" {
		return nil
	}
	t.setActivity("copying the workspace")
	if err := emptyFolder(t.project.root); err != nil {
		return err
	}
	base, err := t.parent.history.makeCopy(ctx, t.project.root)
	if err != nil && t.loan.Load() != nil {
		return fmt.Errorf("%w. A sub-task that is the only writer of its step needs no copy", err)
	} else if err != nil {
		return err
	}
	t.files.Forget()
	return t.journal.Choose(func(c *session.Choices) { c.Base = base })
}

// emptyFolder keeps the folder itself, which a sandbox may have mounted.
func emptyFolder(path string) error {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer root.Close()
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		err = cmp.Or(err, root.RemoveAll(entry.Name()))
	}
	return err
}

// reportToParent keeps the parent's list of sub-tasks, and its cost, up to date.
func (t *task) reportToParent() {
	status := t.feed.Status()
	if status.Title == "" && t.journal.Choices().Base != "" {
		status.Title = untitledWindow
	}
	if t.parent == nil || status.Title == "" {
		return
	}
	changed, err := t.parent.journal.NoteSubtask(status.SessionID, func(s *session.Subtask) {
		s.Title, s.Role, s.State, s.Usage = status.Title, status.Role, status.State, status.Usage
		if lent := t.loan.Load(); lent != nil {
			s.CalledBy = lent.calledBy
		} else if status.Busy() {
			s.CalledBy = 0 // The user has taken it over.
		}
	})
	if err != nil {
		t.mentionOnce(err.Error())
	} else if changed {
		t.parent.refresh()
	}
}
