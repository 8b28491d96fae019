package app

import (
	"cmp"
	"context"
	"slices"

	"freegent/app/protocol"
	"freegent/app/session"
)

// untitledWindow stands for an isolated window's title until its first message.
const untitledWindow = "isolated window"

// newIsolated makes an isolated window a sub-task, so that its merge is a
// turn of the parent's, which a rewind there undoes.
func (t *task) newIsolated(ctx context.Context, _ protocol.Command) (protocol.Reply, error) {
	top := t.family.top
	child, err := top.spawn(ctx, top.kit.Load().title, true, nil)
	if err != nil {
		return protocol.Reply{}, err
	}
	defer t.family.release(child)
	if err = child.becomeWindow(); err == nil {
		err = child.turns.onceIdle(ctx, child.ensureCopy)
	}
	if err != nil {
		child.window.Store(false)
		return protocol.Reply{}, cmp.Or(child.endAs(protocol.Canceled), err)
	}
	return protocol.Reply{SessionID: child.journal.ID()}, nil
}

// becomeWindow gives a sub-task questions of its own, before any client or turn has it.
func (t *task) becomeWindow() error {
	t.window.Store(true)
	t.desk = t.family.board.newDesk()
	t.family.board.watch(t, t.desk)
	t.bounds.approver = t.newApprover()
	return t.equip()
}

// windows returns the sub-tasks that have windows of their own.
func (f *family) windows() []*task {
	return slices.DeleteFunc(f.from(f.top), func(t *task) bool { return !t.window.Load() })
}

func (t *task) merge(context.Context, protocol.Command) (protocol.Reply, error) {
	switch {
	case t.parent == nil || !t.journal.Header().Isolated:
		return protocol.Reply{}, protocol.Usagef("this session works in the project itself: /new --isolated opens one in a copy")
	case t.journal.Choices().Base == "":
		return say("There is nothing to merge.")
	}
	waits := t.parent.turns.busy()
	if !waits {
		t.mention(protocol.ItemNotice, "Merging into the project…")
	}
	if err := t.handBack(); err != nil || !waits {
		return protocol.Reply{}, err
	}
	return say("The merge waits for the turn that is running in the project.")
}

func (c *conn) dismiss(ctx context.Context, t *task, command protocol.Command) (protocol.Reply, error) {
	if t.window.Load() {
		if declined, err := t.closeWindow(ctx, command); declined || err != nil {
			return protocol.Reply{Declined: declined}, err
		}
	} else if apart := t.family.board.viewersApart(); apart > 0 && int(t.family.top.clients.Load()) == apart+1 {
		// Isolated windows keep the session open, so closing it can't end its turn.
		if _, err := t.family.top.stop(ctx, command); err != nil {
			return protocol.Reply{}, err
		}
	}
	c.engine.dismiss(t)
	return protocol.Reply{}, nil
}

// closeWindow settles what becomes of an isolated window's copy.
func (t *task) closeWindow(ctx context.Context, command protocol.Command) (declined bool, _ error) {
	const merge, keep, discard = 0, 1, 2
	chosen := discard
	if t.unmerged(ctx) {
		answer, err := t.desk.Ask(ctx, protocol.Question{Title: "Unmerged work", Parts: []protocol.QuestionPart{{
			Text:    "This window's changes are not in the project.",
			Options: []string{"Merge them", "Keep them for later, in /tasks", "Discard them", "Stay here"},
		}}})
		if err != nil || len(answer.Parts) == 0 || !slices.ContainsFunc(answer.Parts[0].Chosen, func(option int) bool { return option <= discard }) {
			return true, err
		}
		chosen = answer.Parts[0].Chosen[0]
	}
	if _, err := t.stop(ctx, command); err != nil {
		return false, err
	}
	t.window.Store(false)
	switch chosen {
	case keep:
		return false, nil
	case merge:
		if err := t.handBack(); err != nil {
			return false, err
		}
		// The program may exit as soon as this returns.
		if !t.parent.turns.queued(t.journal.ID()) {
			if err := t.parent.turns.onceIdle(ctx, func(context.Context) error { return nil }); err != nil {
				return false, err
			}
		}
	case discard:
		if err := t.journal.Choose(func(c *session.Choices) { c.Base = "" }); err != nil {
			return false, err
		}
		// What can't be removed now goes with the session.
		_ = emptyFolder(t.project.root)
	}
	return false, t.endAs(protocol.Completed)
}

// unmerged reports whether the copy holds work, and says yes when in doubt.
func (t *task) unmerged(ctx context.Context) bool {
	base := t.journal.Choices().Base
	return base != "" && (t.turns.busy() || t.parent.history.Unmerged(ctx, t.project.root, base))
}

// queued reports whether a sub-task's merge waits in the queue.
func (ts *turns) queued(subtask string) bool {
	return slices.ContainsFunc(ts.task.journal.Queue(), func(q session.Queued) bool { return slices.Contains(q.Merges, subtask) })
}
