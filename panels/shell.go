package panels

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"freegent/app/client"
	"freegent/app/protocol"
)

// shellRun is a command of the user's own that is running.
type shellRun struct {
	cancel context.CancelFunc
	// setUp marks /browser-setup, which can be run again, so that one Esc stops it.
	setUp bool
}

// parseShell recognises !command and !!command. Input of several lines is a message.
func parseShell(draft string) (command string, private, ok bool) {
	command, ok = strings.CutPrefix(strings.TrimLeft(draft, " \t"), "!")
	if !ok || strings.Contains(command, "\n") {
		return "", false, false
	}
	command, private = strings.CutPrefix(command, "!")
	command = strings.TrimSpace(command)
	return command, private, command != ""
}

// runShell runs a command on this machine, with its output live in the log.
// It runs in the session's folder, or in fallback if that is on another machine.
// Unless it is private, the engine's own item then takes that one's place.
func (w *window) runShell(command, fallback string, private bool) {
	ctx, cancel := context.WithCancel(w.ctx)
	w.shell = &shellRun{cancel: cancel}
	card := protocol.ToolCard{Name: "!", Subject: command}
	item := protocol.Item{ID: fmt.Sprint("own-command-", time.Now().UnixNano()), Kind: protocol.ItemTool}
	live := item
	live.Live, live.Tool = true, &card
	w.log.Apply(protocol.Event{Kind: protocol.EventItem, Item: &live})

	keep := func(run protocol.ShellRun) {
		item.Text = run.Output
		item.Tool = &protocol.ToolCard{Name: card.Name, Subject: command, ExitCode: &run.ExitCode, Failed: run.ExitCode != 0, Millis: run.Millis}
		w.log.Apply(protocol.Event{Kind: protocol.EventItem, Item: &item})
	}
	withdraw := func() { w.log.Apply(protocol.Event{Kind: protocol.EventRemove, ID: item.ID}) }

	folder, isolated := w.status.Workspace, w.status.Isolated
	w.workers.Go(func() {
		defer cancel()
		if _, err := os.Stat(folder); err != nil && !isolated {
			folder = fallback
		}
		output := w.newStream()
		run, err := client.RunShell(ctx, folder, command, func(text string) {
			output.deliver([]protocol.Event{{Kind: protocol.EventDelta, ID: item.ID, Text: text}}, w.log.Apply)
		})
		w.Post(func() {
			switch w.shell = nil; {
			case err != nil:
				withdraw()
				w.show(protocol.Reply{}, err)
			case private:
				keep(run)
			default:
				w.ordered(protocol.Command{Name: protocol.AddShellRun, Shell: &run}, func(reply protocol.Reply, err error) {
					if err == nil {
						withdraw()
					} else {
						keep(run)
					}
					w.show(reply, err)
				})
			}
		})
	})
}
