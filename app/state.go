package app

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"freegent/app/protocol"
	"freegent/app/session"
)

func (t *task) endAs(state protocol.TaskState, notice string) (protocol.Reply, error) {
	if t.journal.Info().Messages == 0 {
		return say("This task has not begun.")
	}
	if err := t.journal.Choose(func(c *session.Choices) { c.Ended = state }); err != nil {
		return protocol.Reply{}, err
	}
	t.notify(protocol.ItemNotice, notice+" A new message reopens it.")
	return protocol.Reply{}, nil
}

func (t *task) complete(context.Context, protocol.Command) (protocol.Reply, error) {
	return t.endAs(protocol.Completed, "The task is completed.")
}

func (t *task) cancel(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	if command.Text != "" {
		return t.turns.withQueued(command.Text, func(queued session.Queued) error {
			_, err := t.journal.Append(session.Entry{Kind: session.KindUnqueue, To: queued.ID})
			return err
		})
	}
	if t.options.Interactive {
		sure, err := t.desk.Confirm(ctx, "Cancel the task?", "Its work stops. The files stay as they are.", "Cancel the task", "Keep it")
		if !sure {
			return protocol.Reply{}, err
		}
	}
	if _, err := t.stop(ctx, command); err != nil {
		return protocol.Reply{}, err
	}
	return t.endAs(protocol.Canceled, "The task is cancelled.")
}

func (t *task) describe(context.Context, protocol.Command) (protocol.Reply, error) {
	status := t.feed.Status()
	state := string(status.State)
	switch {
	case status.Question != nil:
		state = string(protocol.InputRequired) + " (awaiting-answer)"
	case status.State == protocol.InputRequired:
		state += " (awaiting-next-message)"
	case status.Activity != "":
		state += " (" + status.Activity + ")"
	}
	var lines []string
	for _, row := range [][2]string{
		{"State", state},
		{"Session", status.SessionID},
		{"Role", status.Role},
		{"Model", cmp.Or(status.Model, "none yet")},
		{"Effort", cmp.Or(status.Effort, "the model's default")},
		{"Sandbox", status.Sandbox},
		{"Queue", fmt.Sprintf("%s, %s", status.QueueMode, count(len(status.Queue), "message"))},
	} {
		lines = append(lines, fmt.Sprintf("%-8s %s", row[0], row[1]))
	}
	return say("%s", strings.Join(lines, "\n"))
}
