package app

import (
	"context"
	"fmt"
	"maps"
	"sync"

	"freegent/app/protocol"
)

// A taskCommand acts on a session, and a connCommand on one client's view of it too.
type (
	taskCommand func(t *task, ctx context.Context, command protocol.Command) (protocol.Reply, error)
	connCommand func(c *conn, ctx context.Context, t *task, command protocol.Command) (protocol.Reply, error)
)

var commands = sync.OnceValue(func() map[string]connCommand {
	onTask := map[string]taskCommand{
		protocol.SendAnswer:   (*task).answer,
		protocol.Withdraw:     (*task).withdraw,
		protocol.AddShellRun:  (*task).addShellRun,
		protocol.ListRoles:    (*task).listRoles,
		protocol.ListSettings: (*task).listSettings,
		protocol.ListSessions: (*task).listSessions,
		protocol.ListDetached: (*task).listDetached,
		protocol.NewIsolated:  (*task).newIsolated,
		"merge":               (*task).merge,
		protocol.ListTasks:    (*task).listTasks,
		protocol.ListTrace:    (*task).listTrace,
		protocol.FindFiles:    (*task).findFiles,
		protocol.PreviewFile:  (*task).previewFile,
		protocol.LoadImage:    (*task).loadImage,

		"stop":    (*task).stop,
		"break":   (*task).breakAfterStep,
		"queue":   (*task).queue,
		"cancel":  (*task).cancel,
		"btw":     (*task).askAside,
		"status":  (*task).describe,
		"export":  (*task).export,
		"role":    (*task).setRole,
		"effort":  (*task).setEffort,
		"verbose": (*task).setVerbose,
		"set":     (*task).set,
	}
	maps.Copy(onTask, modelCommands())
	maps.Copy(onTask, historyCommands())
	all := map[string]connCommand{
		protocol.Send:        (*conn).send,
		protocol.OpenSession: (*conn).openSession,
		protocol.ListFolder:  (*conn).listFolder,

		protocol.Dismiss: (*conn).dismiss,
		"steer":          (*conn).steer,
		"complete":       (*conn).complete,
		"sub-task":       (*conn).startSubtask,
		"run":            (*conn).runWorkflow,
		"clear":          (*conn).clear,
		"resume":         (*conn).resume,
		"agent":          (*conn).switchAgent,
	}
	for name, run := range onTask {
		all[name] = func(_ *conn, ctx context.Context, t *task, command protocol.Command) (protocol.Reply, error) {
			return run(t, ctx, command)
		}
	}
	return all
})

// Do implements protocol.Conn.
func (c *conn) Do(ctx context.Context, command protocol.Command) (reply protocol.Reply, err error) {
	t := c.current()
	if t == nil {
		return reply, errClosed
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()

	slash, isSlash := protocol.FindSlash(command.Name)
	if isSlash {
		command.Name = slash.Name
	}
	run := commands()[command.Name]
	if run == nil {
		return reply, protocol.Usagef("the engine has no command %q", command.Name)
	}
	if err := t.admit(command); err != nil {
		return reply, err
	}
	guarded := func(ctx context.Context) error {
		return t.guard(func() (err error) {
			reply, err = run(c, ctx, t, command)
			return err
		})
	}
	// Commands that move the client check for themselves: a task can't be
	// closed from inside its own slot.
	if slash.Idle && command.Name != "clear" && command.Name != "complete" || command.Name == protocol.RestorePoint {
		err = t.turns.whileIdle(ctx, command.Name, guarded)
	} else {
		err = guarded(ctx)
	}
	if isSlash || command.Name == protocol.RestorePoint || command.Name == protocol.SaveSetup {
		t.refresh()
	}
	return reply, err
}

func say(format string, args ...any) (protocol.Reply, error) {
	return protocol.Reply{Text: fmt.Sprintf(format, args...)}, nil
}

func (t *task) answer(_ context.Context, command protocol.Command) (protocol.Reply, error) {
	if command.Answer == nil {
		return protocol.Reply{}, protocol.Usagef("the command has no answer")
	}
	return protocol.Reply{}, t.family.board.deskOf(t).Answer(*command.Answer)
}
