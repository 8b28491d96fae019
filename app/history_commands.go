package app

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strconv"
	"strings"

	"freegent/app/protocol"
	"freegent/app/rewind"
)

func historyCommands() map[string]taskCommand {
	return map[string]taskCommand{
		"rewind":              (*task).rewind,
		"redo":                (*task).redo,
		"retry":               (*task).retry,
		"diff":                (*task).diff,
		protocol.ListHistory:  (*task).listHistory,
		protocol.ShowPoint:    (*task).showPoint,
		protocol.RestorePoint: (*task).restorePoint,
	}
}

func (t *task) restoreOptions() rewind.Options {
	if !t.options.Interactive {
		return rewind.Options{}
	}
	return rewind.Options{Ask: t.desk.Ask}
}

// restored reports a restore. The report is not stored, since it would join the branch that was just restored.
func (t *task) restored(outcome rewind.Outcome, err error) (reply protocol.Reply, _ error) {
	if errors.Is(err, rewind.ErrCanceled) {
		return say("Canceled. Nothing was changed.")
	}
	// The model no longer knows what it read after that point.
	if t.files.Forget(); err != nil {
		return reply, err
	}
	if reply.Text = outcome.String(); outcome.Message != nil {
		reply.Recall = outcome.Message.Text
	}
	return reply, nil
}

func (t *task) rewind(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	turns, err := strconv.Atoi(cmp.Or(command.Text, "1"))
	if err != nil {
		return protocol.Reply{}, protocol.Usagef("/rewind takes a number of turns, such as /rewind 2, and not %q", command.Text)
	}
	return t.restored(t.history.Rewind(ctx, turns, t.restoreOptions()))
}

func (t *task) redo(ctx context.Context, _ protocol.Command) (protocol.Reply, error) {
	return t.restored(t.history.Redo(ctx, t.restoreOptions()))
}

func (t *task) retry(ctx context.Context, _ protocol.Command) (protocol.Reply, error) {
	outcome, err := t.history.Rewind(ctx, 1, t.restoreOptions())
	if errors.Is(err, rewind.ErrNoTurn) {
		return protocol.Reply{}, errors.New("there is no turn to retry")
	}
	reply, failure := t.restored(outcome, err)
	if err != nil {
		return reply, failure
	}
	return reply, t.turns.resend(*outcome.Message)
}

func (t *task) restorePoint(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	if command.Restore == nil {
		return protocol.Reply{}, protocol.Usagef("the command names no point to restore")
	}
	return t.restored(t.history.Restore(ctx, *command.Restore, t.restoreOptions()))
}

func (t *task) listHistory(context.Context, protocol.Command) (protocol.Reply, error) {
	return protocol.Reply{History: t.history.Points()}, nil
}

func (t *task) showPoint(_ context.Context, command protocol.Command) (protocol.Reply, error) {
	diff, err := t.history.PointDiff(command.Text)
	return protocol.Reply{Diff: t.maskDiff(diff)}, err
}

func (t *task) diff(_ context.Context, command protocol.Command) (protocol.Reply, error) {
	read, subject := t.history.TurnDiff, "The last turn"
	switch strings.ToLower(command.Text) {
	case "", "turn":
	case "session":
		read, subject = t.history.SessionDiff, "This session"
	default:
		return protocol.Reply{}, protocol.Usagef("/diff shows the last turn's changes, and /diff session all of them")
	}
	diff, err := read()
	if err == nil && diff == "" {
		return say("%s changed no file.", subject)
	}
	return protocol.Reply{Diff: t.maskDiff(diff)}, err
}

// maskDiff first learns the secrets of any .env file that a command has made.
func (t *task) maskDiff(diff string) string {
	for line := range strings.Lines(diff) {
		if path, ok := strings.CutPrefix(line, "+++ b/"); ok {
			t.project.masker.Learn(filepath.Join(t.project.root, strings.TrimSuffix(path, "\n")))
		}
	}
	return t.project.masker.Mask(diff)
}
