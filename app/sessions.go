package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"freegent/app/protocol"
	"freegent/app/session"
)

func (t *task) store() session.Store { return Sessions(t.storage()) }

// moveTo takes the client to the session that options name.
func (c *conn) moveTo(ctx context.Context, from *task, command string, options protocol.Options) (protocol.Reply, error) {
	from.turns.settle()
	// Leaving the family as its last client would end its work.
	leaving := !from.family.includes(options.Resume)
	if leaving && (from.turns.busy() || from.family.busy() && from.family.top.clients.Load() == 1) {
		return protocol.Reply{}, busyError(command)
	}
	next, err := c.engine.open(options, options.Yes)
	if busy, ok := errors.AsType[busySession](err); ok && options.Interactive {
		return protocol.Reply{}, c.offerFork(ctx, from, options, busy)
	}
	if err != nil {
		return protocol.Reply{}, err
	}
	if leaving {
		c.engine.dismiss(from)
	}
	c.attach(next)
	return protocol.Reply{}, nil
}

func (c *conn) offerFork(ctx context.Context, from *task, options protocol.Options, busy busySession) error {
	fork, err := from.desk.Confirm(ctx, "That session is open elsewhere",
		"Another freegent process has it open. Go on in a copy of it?", "Open a fork", "Stay here")
	if !fork {
		return err
	}
	options.Resume, options.SessionKey = busy.id, ""
	next, err := c.engine.open(options, true)
	if err == nil {
		c.attach(next)
	}
	return err
}

// movingOptions are the client's for another session in the same folder. The
// role and effort on its command line were meant for its first session only.
func (c *conn) movingOptions(from *task, resume string) protocol.Options {
	options := c.options
	options.Workspace, options.Resume = from.origin(), resume
	options.SessionKey, options.Agent, options.Role, options.Effort, options.Verbose = "", "", "", "", ""
	if resume == "" {
		// The window may have been opened by an earlier client.
		return (&leftWindow{options: from.family.top.options}).fill(options)
	}
	return options
}

func (c *conn) clear(ctx context.Context, t *task, _ protocol.Command) (protocol.Reply, error) {
	options, choices := c.movingOptions(t, ""), t.journal.Choices()
	options.Agent, options.Role, options.Effort = choices.Agent, choices.Role, choices.Effort
	t.model.carryOver(&options)
	return c.moveTo(ctx, t, "clear", options)
}

func (c *conn) openSession(ctx context.Context, t *task, command protocol.Command) (protocol.Reply, error) {
	if command.Text == t.journal.ID() {
		return say("This is that session.")
	}
	return c.moveTo(ctx, t, "resume", c.movingOptions(t, command.Text))
}

// switchAgent starts a session, since an agent may have a folder of its own.
func (c *conn) switchAgent(ctx context.Context, t *task, command protocol.Command) (protocol.Reply, error) {
	if current := t.feed.Status().Agent; command.Text == "" || command.Text == current {
		return say("Agent: %s.", current)
	}
	options := c.movingOptions(t, "")
	options.Workspace, options.Agent = c.options.Workspace, command.Text
	if _, err := c.moveTo(ctx, t, "agent", options); err != nil {
		return protocol.Reply{}, err
	}
	return say("Agent: %s, in a new session.", command.Text)
}

func (t *task) listSessions(context.Context, protocol.Command) (protocol.Reply, error) {
	infos, err := t.store().List(t.origin())
	infos = slices.DeleteFunc(infos, func(info protocol.SessionInfo) bool { return info.Messages == 0 })
	for at, info := range infos {
		if info.ID == t.journal.ID() {
			infos[at].State = t.feed.Status().State
		}
	}
	return protocol.Reply{Sessions: infos}, err
}

func (c *conn) resume(ctx context.Context, t *task, command protocol.Command) (protocol.Reply, error) {
	listed, err := t.listSessions(ctx, command)
	if err != nil {
		return protocol.Reply{}, err
	}
	infos := listed.Sessions
	number, notNumber := strconv.Atoi(command.Text)
	switch {
	case notNumber != nil && command.Text != "":
		return c.openSession(ctx, t, command)
	case len(infos) == 0:
		return say("This folder has no stored sessions yet.")
	case command.Text == "":
		return say("%s\n/resume N switches to one.", numberSessions(infos, t.journal.ID()))
	case number < 1 || number > len(infos):
		return protocol.Reply{}, protocol.Usagef("there is no session %d: /resume lists the %d in this folder", number, len(infos))
	}
	return c.openSession(ctx, t, protocol.Command{Text: infos[number-1].ID})
}

func numberSessions(infos []protocol.SessionInfo, current string) string {
	var lines []string
	for at, info := range infos {
		line := fmt.Sprintf("%*d. %s (%s, %s)", len(strconv.Itoa(len(infos))), at+1, info.Title, protocol.Count(info.Messages, "message"), info.Updated.Local().Format("2 Jan 15:04"))
		if info.ID == current {
			line += " ← this one"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
