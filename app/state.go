package app

import (
	"context"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/app/workflow"
)

func (t *task) begun() bool { return t.journal.Title() != "" || t.journal.Choices().Base != "" }

// endAs ends the task, with the workflow that it was in.
func (t *task) endAs(state protocol.TaskState) error {
	if run := t.unfinishedWorkflow(); run != nil {
		if err := t.storeWorkflow(workflow.Abandon(*run)); err != nil {
			return err
		}
	}
	defer t.refresh()
	return t.journal.Choose(func(c *session.Choices) { c.Ended = state })
}

// complete takes the client of a sub-task back to the parent.
func (c *conn) complete(ctx context.Context, t *task, _ protocol.Command) (protocol.Reply, error) {
	switch open := t.journal.OpenSubtasks(); {
	case !t.begun():
		return say("This task has not begun.")
	case t.loan.Load() != nil:
		return protocol.Reply{}, protocol.Usagef("the agent that started this sub-task is waiting for it, and completes it itself")
	case len(open) > 0:
		return protocol.Reply{}, protocol.Usagef("the sub-task “%s” is still open: complete or cancel it first (/tasks)", open[0].Title)
	case t.journal.Choices().Ended == protocol.Completed && t.journal.Choices().Base == "":
		return say("The task is completed already.")
	}
	err := t.turns.whileIdle(ctx, "complete", func(context.Context) error {
		if t.parent != nil {
			if err := t.handBack(); err != nil {
				return err
			}
		}
		t.notify(protocol.ItemNotice, "The task is completed. A new message reopens it.")
		return t.endAs(protocol.Completed)
	})
	if err != nil || t.parent == nil {
		return protocol.Reply{}, err
	}
	return c.openSession(ctx, t, protocol.Command{Text: t.parent.journal.ID()})
}

func (t *task) cancel(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	if command.Text != "" {
		return t.turns.withQueued(command.Text, func(queued session.Queued) error {
			_, err := t.journal.Append(session.Entry{Kind: session.KindUnqueue, To: queued.ID})
			return err
		})
	}
	if !t.begun() {
		return say("This task has not begun.")
	}
	if t.options.Interactive {
		sure, err := t.desk.Confirm(ctx, "Cancel the task?", "Its work stops, and so does that of its sub-tasks. The files stay as they are.", "Cancel the task", "Keep it")
		if !sure {
			return protocol.Reply{}, err
		}
	}
	if _, err := stopAll(ctx, t.family.from(t)); err != nil {
		return protocol.Reply{}, err
	}
	return protocol.Reply{}, t.cancelWithSubtasks()
}

func (t *task) cancelWithSubtasks() error {
	for _, open := range t.journal.OpenSubtasks() {
		if child, err := t.family.holdChild(t, open.ID); err == nil {
			err = child.cancelWithSubtasks()
			if t.family.release(child); err != nil {
				return err
			}
		}
		// One that can't be opened must not keep its parent open for ever.
		if _, err := t.journal.NoteSubtask(open.ID, func(s *session.Subtask) { s.State = protocol.Canceled }); err != nil {
			return err
		}
	}
	t.notify(protocol.ItemNotice, "The task is cancelled. A new message reopens it.")
	return t.endAs(protocol.Canceled)
}

func (t *task) storePlan(steps []protocol.PlanStep) error {
	for at := range steps {
		steps[at].Text = t.project.masker.Mask(steps[at].Text)
	}
	_, err := t.journal.Append(session.Entry{Kind: session.KindPlan, Plan: steps})
	t.refresh()
	return err
}
