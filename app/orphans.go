package app

import (
	"context"
	"fmt"
	"strings"

	"freegent/app/protocol"
	"freegent/app/session"
)

// settleSubtasks corrects the record of those that were at work when the program died.
func (t *task) settleSubtasks() error {
	for _, subtask := range t.journal.Subtasks() {
		if subtask.State == protocol.Working {
			if _, err := t.journal.NoteSubtask(subtask.ID, func(s *session.Subtask) { s.State = protocol.InputRequired }); err != nil {
				return err
			}
		}
	}
	if orphans := t.journal.Orphans(); len(orphans) > 0 {
		t.mention(protocol.ItemNotice, fmt.Sprintf("The work of %s was interrupted, and is kept. Your next message takes it in.", protocol.Count(len(orphans), "sub-task")))
	}
	return nil
}

// takeInOrphans does for the sub-tasks that a crash cut short what a stop would have done.
func (tn *turn) takeInOrphans(ctx context.Context) error {
	t := tn.task
	reports, err := t.endOrphans(ctx, t.mergesInto())
	for _, report := range reports {
		summary, _, _ := strings.Cut(report, "\n")
		t.notify(protocol.ItemNotice, summary)
		if err := tn.Instruct(t.clip(report)); err != nil {
			return err
		}
	}
	return err
}

func (t *task) endOrphans(ctx context.Context, into *history) (reports []string, _ error) {
	for _, orphan := range t.journal.Orphans() {
		report, err := t.endOrphan(ctx, orphan.ID, into)
		if ctx.Err() != nil && err != nil {
			return reports, context.Cause(ctx)
		}
		if err != nil {
			// It is left to the user, or no later turn could start.
			report = fmt.Sprintf("It stays in /tasks: %v", err)
			if _, err := t.journal.NoteSubtask(orphan.ID, func(s *session.Subtask) { s.CalledBy = 0 }); err != nil {
				return reports, err
			}
		}
		reports = append(reports, strings.TrimSpace(fmt.Sprintf("The sub-task “%s” was interrupted before it finished. %s", orphan.Title, report)))
	}
	return reports, nil
}

func (t *task) endOrphan(ctx context.Context, id string, into *history) (report string, _ error) {
	child, err := t.family.holdChild(t, id)
	if err != nil {
		return "", err
	}
	defer t.family.release(child)
	below := into
	if child.journal.Header().Isolated {
		below = child.history
	}
	err = child.turns.onceIdle(ctx, func(context.Context) error {
		deeper, err := child.endOrphans(ctx, below)
		if err == nil {
			report, _, err = t.takeIn(ctx, child, into)
		}
		if err != nil {
			return err
		}
		report = strings.Join(append([]string{report}, deeper...), "\n\n")
		return child.endAs(protocol.Canceled)
	})
	return report, err
}

// requeueHandBack keeps a merge that a crash came before, by putting it back in the queue.
// It runs before the interrupted turn is closed.
func (t *task) requeueHandBack() error {
	last := t.journal.Latest(session.KindUser)
	if last == nil || len(last.Message.Merges) == 0 || !t.journal.Interrupted() || t.turns.queued(last.Message.Merges[0]) {
		return nil
	}
	// A merge ends with the model being told of it.
	if told := t.journal.Latest(session.KindInstruction); told != nil && told.ID > last.ID {
		return nil
	}
	_, err := t.journal.Append(session.Entry{Kind: session.KindQueue, Message: &session.Message{
		Text: "A sub-task's work was not taken in before the interruption.", Author: last.Message.Author, Merges: last.Message.Merges, Report: true,
	}})
	return err
}
