package panels

import (
	"context"
	"errors"

	"freegent/app/client"
	"freegent/app/protocol"
	"freegent/panels/style"
)

// setUpBrowser is /browser-setup. It runs on this machine, as the user's own commands do.
func (w *window) setUpBrowser(stateDir, action string) error {
	if w.shell != nil {
		return errors.New("your last command is still running: wait for it, or /stop it")
	}
	ctx, cancel := context.WithCancel(w.ctx)
	w.shell = &shellRun{cancel: cancel, setUp: true}
	w.say("Looking at the browser's set-up. "+w.keys.label(actClose)+" cancels", style.Muted)
	w.workers.Go(func() {
		defer cancel()
		report, err := client.SetUpBrowser(ctx, stateDir, action)
		w.Post(func() {
			w.shell, w.flash = nil, nil
			if errors.Is(err, context.Canceled) {
				w.note(protocol.ItemNotice, "The browser's set-up was cancelled. It is safe to run it again.")
				return
			}
			w.show(protocol.Reply{Text: report}, nil)
			w.show(protocol.Reply{}, err)
		})
	})
	return nil
}
