package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"freegent/app/protocol"
	"freegent/app/session"
)

// maxNamedFiles bounds the list of merged files, which the user reads too.
const maxNamedFiles = 30

// takeIn merges the copy of an idle sub-task, and says what came of that: in one
// line, and then for the model. A copy that clashed is kept, since part of the
// work exists nowhere else. A stop does not end it: nothing would be left to ask
// for the merge again.
func (t *task) takeIn(ctx context.Context, child *task, into *history) (report string, clashed bool, _ error) {
	base := child.journal.Choices().Base
	if base == "" {
		return "", false, nil
	}
	merged, err := into.mergeCopy(context.WithoutCancel(ctx), child.project.root, base)
	if err != nil {
		return "", false, fmt.Errorf("cannot merge the sub-task's work, which stays in its copy: %w", err)
	}
	var paths []string
	for at, file := range merged.Files {
		if at == maxNamedFiles {
			paths = append(paths, fmt.Sprintf("and %d more", len(merged.Files)-at))
			break
		}
		paths = append(paths, file.Path)
	}
	report = "Merged: " + cmp.Or(strings.Join(paths, ", "), "no changes") + "."
	if clashed = merged.Clashes != ""; clashed {
		report += " Not merged: " + merged.Left + ".\n\nThese changes clash with others, and were NOT applied. Settle them yourself:\n" + merged.Clashes
	} else {
		merged.Base = ""
	}
	if err := child.journal.Choose(func(c *session.Choices) { c.Base = merged.Base }); err != nil || clashed {
		return report, clashed, err
	}
	// What can't be removed now goes with the session.
	_ = emptyFolder(child.project.root)
	return report, false, nil
}

// handBack has the parent take in a sub-task's work, in a turn that can be rewound.
func (t *task) handBack() error {
	text := fmt.Sprintf("The sub-task “%s” hands back its work.", cmp.Or(t.journal.Title(), untitledWindow))
	if entry := t.journal.Latest(session.KindReply); entry != nil {
		text += " Its last reply:\n\n" + t.parent.clip(entry.Reply.Text())
	}
	_, err := t.parent.turns.submit(session.Message{Text: text, Author: "sub-task", Merges: []string{t.journal.ID()}, Report: true}, modeFollowup)
	return err
}

// takeInSubtasks merges those that the turn's message hands back.
func (tn *turn) takeInSubtasks(ctx context.Context) (anyClashed bool, _ error) {
	t := tn.task
	for _, id := range tn.message.Merges {
		if !slices.ContainsFunc(t.journal.Subtasks(), func(own protocol.Subtask) bool { return own.ID == id }) {
			continue
		}
		child, err := t.family.holdChild(t, id)
		if err != nil {
			return false, err
		}
		var report string
		var clashed bool
		err = child.turns.onceIdle(ctx, func(context.Context) (err error) {
			if report, clashed, err = t.takeIn(ctx, child, t.mergesInto()); err != nil {
				// Open again, it can't be overlooked.
				return cmp.Or(child.endAs(""), err)
			}
			return nil
		})
		t.family.release(child)
		if err == nil && report != "" {
			report = t.project.masker.Mask(report)
			summary, _, _ := strings.Cut(report, "\n")
			if clashed {
				summary += " Other changes clash, and the parent task's agent is settling them."
			}
			t.notify(protocol.ItemNotice, summary)
			child.mention(protocol.ItemNotice, summary)
			err = tn.Instruct(t.clip(report))
		}
		if err != nil {
			return false, err
		}
		anyClashed = anyClashed || clashed
	}
	return anyClashed, nil
}
