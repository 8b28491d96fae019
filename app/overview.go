package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/app/tasks"
)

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
	rows := [][2]string{
		{"State", state},
		{"Session", status.SessionID},
		{"Role", status.Role},
		{"Model", cmp.Or(status.Model, "none yet")},
		{"Effort", cmp.Or(status.Effort, "the model's default")},
		{"Sandbox", status.Sandbox},
		{"Queue", fmt.Sprintf("%s, %s", status.QueueMode, protocol.Count(len(status.Queue), "message"))},
	}
	if len(status.Plan) > 0 {
		rows = append(rows, [2]string{"Plan", strings.TrimSpace(tasks.Progress(status.Plan) + " " + status.Workflow)})
	}
	for _, subtask := range status.Subtasks {
		rows = append(rows, [2]string{"Sub-task", fmt.Sprintf("%s (%s, %s)", subtask.Title, subtask.Role, subtask.State)})
	}
	var lines []string
	for _, row := range rows {
		lines = append(lines, fmt.Sprintf("%-8s %s", row[0], row[1]))
	}
	return say("%s", strings.Join(lines, "\n"))
}

func (t *task) listTasks(context.Context, protocol.Command) (reply protocol.Reply, _ error) {
	infos, err := t.store().ListWithSubtasks(t.origin())
	states := map[string]protocol.TaskState{}
	for _, member := range t.family.from(t.family.top) {
		states[member.journal.ID()] = member.feed.Status().State
	}
	children := map[string][]protocol.SessionInfo{}
	for _, info := range infos {
		info.State = cmp.Or(states[info.ID], info.State)
		if info.Parent != "" || info.Messages > 0 && !info.State.Ended() {
			children[info.Parent] = append(children[info.Parent], info)
		}
	}
	var add func(parent string)
	add = func(parent string) {
		if parent != "" {
			slices.Reverse(children[parent])
		}
		for _, info := range children[parent] {
			reply.Sessions = append(reply.Sessions, info)
			add(info.ID)
		}
	}
	add("")
	return reply, err
}

const maxTraceRows = 200

func (t *task) listTrace(context.Context, protocol.Command) (reply protocol.Reply, _ error) {
	for _, entry := range slices.Backward(t.journal.Branch()) {
		switch entry.Kind {
		case session.KindReply:
			reply.Trace = append(reply.Trace, protocol.TraceRow{Time: entry.Time, Request: true, Name: entry.Reply.Model, Millis: entry.Reply.Millis, Usage: entry.Reply.Usage})
		case session.KindResult:
			card := entry.Result.Card
			reply.Trace = append(reply.Trace, protocol.TraceRow{Time: entry.Time, Name: card.Name, Subject: card.Subject, Millis: card.Millis, Failed: card.Failed})
		}
		if len(reply.Trace) == maxTraceRows {
			break
		}
	}
	slices.Reverse(reply.Trace)
	return reply, nil
}
