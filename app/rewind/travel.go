package rewind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/snapshot"
)

// ErrNoTurn is returned by Rewind at the start of a session.
var ErrNoTurn = errors.New("there is nothing to rewind")

// Options says what happens to a file that clashes. With neither, it is left.
type Options struct {
	Force bool
	Ask   func(ctx context.Context, question protocol.Question) (protocol.Answer, error)
}

// trip is a restore that is about to be made.
type trip struct {
	record  restoreRecord
	changes []snapshot.Change
	// leftBehind are the entries whose work is being taken back.
	leftBehind []*session.Entry
}

// Rewind takes back the last turns: their chat and their files.
func (h *History) Rewind(ctx context.Context, turns int, options Options) (Outcome, error) {
	starts := turnStarts(h.session.Branch())
	switch {
	case turns < 1:
		return Outcome{}, protocol.Usagef("the number of turns to rewind must be 1 or more")
	case len(starts) == 0:
		return Outcome{}, ErrNoTurn
	case turns > len(starts):
		return Outcome{}, protocol.Usagef("cannot rewind %s: this session has %d", protocol.Count(turns, "turn"), len(starts))
	}
	start := starts[len(starts)-turns]
	outcome, err := h.travel(ctx, options, func() trip { return h.tripTo(start, false, true, true) })
	outcome.headline = fmt.Sprintf("Rewound %s, to before “%s”.", protocol.Count(turns, "turn"), session.Title(start.Message.Text))
	outcome.Message = start.Message
	return outcome, err
}

// Restore goes to one of the Points.
func (h *History) Restore(ctx context.Context, to protocol.Restore, options Options) (Outcome, error) {
	t, err := h.findTurn(to.Point)
	if err != nil {
		return Outcome{}, err
	}
	what := map[[2]bool]string{{true, true}: "files and chat", {true, false}: "the files", {false, true}: "the chat"}[[2]bool{to.Files, to.Chat}]
	if what == "" {
		return Outcome{}, protocol.Usagef("choose what to restore: files, chat or both")
	}
	point, side := t.start(), "before"
	if to.After {
		point, side = t.end(), "after"
	}
	outcome, err := h.travel(ctx, options, func() trip { return h.tripTo(point, to.After, to.Files, to.Chat) })
	outcome.headline = fmt.Sprintf("Restored %s to %s “%s”.", what, side, session.Title(t.start().Message.Text))
	if to.Chat && !to.After {
		outcome.Message = t.start().Message
	}
	if changed := append(slices.Clone(outcome.Restored), outcome.Removed...); err == nil && !to.Chat && len(changed) > 0 {
		_, err = h.session.Append(session.Entry{Kind: session.KindInstruction,
			Text: "The user has restored files to their state at another point of this session. Read them again before relying on them: " + strings.Join(abridge(changed), ", ")})
	}
	return outcome, err
}

// tripTo leads to the moment just before an entry was appended, or just after.
func (h *History) tripTo(point *session.Entry, after, files, chat bool) trip {
	entries := h.session.Entries()
	at, head, t := slices.Index(entries, point), point.Parent, trip{record: restoreRecord{Action: actionRewind}}
	if after {
		at, head = at+1, point.ID
	}
	if chat {
		t.record.Chat = &head
	}
	if files {
		now, then := foldTimeline(entries), foldTimeline(entries[:at])
		t.record.Undid, t.record.Redid = now.missingFrom(then), then.missingFrom(now)
		t.changes = now.route(t.record.Undid, t.record.Redid)
		branch, kept := h.session.Branch(), h.session.PathTo(head)
		for len(branch) > 0 && len(kept) > 0 && branch[0] == kept[0] {
			branch, kept = branch[1:], kept[1:]
		}
		t.leftBehind = branch
	}
	return t
}

// Redo returns to the state before the last rewind or restore.
func (h *History) Redo(ctx context.Context, options Options) (Outcome, error) {
	redoable := foldTimeline(h.session.Entries()).redoable
	if len(redoable) == 0 {
		return Outcome{}, errors.New("there is no rewind to redo since the last message; /history has the abandoned turns")
	}
	records := redoable[len(redoable)-1]
	t := trip{record: restoreRecord{Action: actionRedo, Undid: records[0].Redid, Redid: records[0].Undid, Chat: &records[0].Head}}
	t.changes = reverse(records)
	outcome, err := h.travel(ctx, options, func() trip { return t })
	outcome.headline = "Returned to the state before the rewind."
	return outcome, err
}

func reverse(records []restoreRecord) (changes []snapshot.Change) {
	for _, record := range slices.Backward(records) {
		if record.From != record.To {
			changes = append(changes, snapshot.Change{From: record.To, To: record.From})
		}
	}
	return changes
}

// ForceRewind overwrites the files that a rewind has just left because they
// clashed. It reports false if that is not the last thing that happened.
func (h *History) ForceRewind(ctx context.Context) (Outcome, bool, error) {
	now := foldTimeline(h.session.Entries())
	return h.force(ctx, now.latest, actionRewind, now.route(now.latest.Undid, now.latest.Redid))
}

// ForceRedo is ForceRewind for a redo.
func (h *History) ForceRedo(ctx context.Context) (Outcome, bool, error) {
	now := foldTimeline(h.session.Entries())
	return h.force(ctx, now.latest, actionRedo, reverse(now.redone))
}

func (h *History) force(ctx context.Context, latest restoreRecord, action string, changes []snapshot.Change) (Outcome, bool, error) {
	if latest.Action != action || len(latest.Clashes) == 0 {
		return Outcome{}, false, nil
	}
	outcome, err := h.travel(ctx, Options{Force: true}, func() trip {
		return trip{record: restoreRecord{Action: actionForce}, changes: snapshot.Narrow(changes, latest.Clashes...)}
	})
	outcome.headline = "Completed the last " + action + "."
	return outcome, true, err
}

// travel stores the present, then records the restore, and only then writes to the workspace.
func (h *History) travel(ctx context.Context, options Options, prepare func() trip) (outcome Outcome, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.store != nil {
		release, err := h.store.Hold()
		if err != nil {
			return outcome, fmt.Errorf("nothing was changed: %w", explain(err))
		}
		defer release()
		if _, err := h.settle(); err != nil {
			return outcome, explain(err)
		}
	}
	t := prepare()
	if len(t.changes) > 0 {
		plan, err := h.agree(ctx, t.changes, options)
		var change snapshot.Change
		if err == nil {
			change, err = plan.Save()
		}
		if err != nil {
			return outcome, fmt.Errorf("nothing was changed: %w", explain(err))
		}
		t.record.From, t.record.To, outcome.Left = change.From, change.To, plan.Left()
		t.record.Clashes = clashingPaths(outcome.Left)
	}
	outcome.notes = h.notesOn(t.leftBehind)
	t.record.Head = h.session.Head()
	entry := t.record.move()
	if t.record.From != t.record.To {
		entry = session.Entry{Kind: session.KindRestore} // the chat follows once the files are back
	}
	if err := h.append(entry, t.record); err != nil {
		return outcome, fmt.Errorf("nothing was changed: %w", explain(err))
	}
	if err := h.session.Sync(); err != nil || t.record.From == t.record.To {
		return outcome, explain(err)
	}
	report, err := h.apply(t.record)
	if err != nil {
		return outcome, fmt.Errorf("the files are only partly restored, though each is whole; the next start or tool call finishes it: %w", explain(err))
	}
	outcome.Restored, outcome.Removed, outcome.Left = report.Restored, report.Removed, append(outcome.Left, report.Left...)
	return outcome, nil
}

// apply writes the files of a recorded restore, and then moves the chat. It
// does that after a failure too, so that no new turn starts from the old place.
func (h *History) apply(record restoreRecord) (snapshot.Report, error) {
	report, err := h.store.Apply(snapshot.Change{From: record.From, To: record.To})
	if h.session.Head() != record.Head {
		record.Chat = nil // it has moved already
	}
	done := err == nil || errors.Is(err, snapshot.ErrDamaged) // trying again would not help
	return report, cmp.Or(err, h.append(record.move(), restoreRecord{Done: done}))
}

// notesOn says what the entries did that a restore does not take back.
func (h *History) notesOn(entries []*session.Entry) (notes []string) {
	var head, uncovered string
	for _, entry := range slices.Backward(entries) {
		record := filesOf(entry)
		head, uncovered = cmp.Or(record.Head, head), cmp.Or(record.Uncovered, uncovered)
	}
	if head != "" && head != h.gitHead() {
		notes = append(notes, "git's HEAD has moved since. Commits stay as they are: only the files were restored.")
	}
	if uncovered != "" {
		notes = append(notes, "What commands changed was not restored: "+uncovered+".")
	}
	return notes
}
