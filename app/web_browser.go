package app

import (
	"context"
	"sync/atomic"

	"freegent/workspace/browser"
	"freegent/workspace/tools"
)

// browserUse is a task's use of the shared tabs. Once it has seen one, the tool
// stays, since each change of tools costs the provider's cache.
type browserUse struct {
	driver atomic.Pointer[browser.Driver]
}

// arrived reports whether a first tab has been shared since the last call.
func (b *browserUse) arrived(t *task) bool {
	home := browser.HomeIn(t.config.Folders.State)
	if b.driver.Load() != nil || !home.InUse(t.life) {
		return false
	}
	b.driver.CompareAndSwap(nil, &browser.Driver{Home: home, Runner: t.runner, Allow: t.approveSite, ReadOnly: t.bounds.policy.ReadOnly})
	return true
}

// browserTool asks first once a client on the network has joined: the tabs
// were shared with the sessions of this machine's user.
func (t *task) browserTool(driver *browser.Driver) tools.Tool {
	tool := driver.Tool()
	run := tool.Run
	tool.Run = func(ctx context.Context, call tools.Call) (tools.Result, error) {
		if t.family.remote.Load() {
			if err := t.consent(ctx, consent{
				act:      "use the browser of the gateway's machine",
				question: "Let the agent use the tabs that are shared on the gateway's machine, signed in as their user?",
				why:      "since a client on the network has joined this session",
				always:   "Yes, for this session",
			}); err != nil {
				return tools.Result{}, err
			}
		}
		return run(ctx, call)
	}
	return tool
}

// approveSite does not go by the hosts that commands may reach: in the browser, the user is signed in.
func (t *task) approveSite(ctx context.Context, origin string) error {
	return t.consent(ctx, consent{
		act:      "use " + origin + " in the browser",
		question: "Let the agent use " + origin + " in the shared tab, signed in as you? You shared the tab at another site.",
		why:      "since the tab was shared at another site",
		always:   "Yes, this site for this session",
	})
}
