package app

import (
	"cmp"
	"context"

	"freegent/app/protocol"
	"freegent/workspace/policy"
)

// leftWindow is how a screen left a session that had to be closed for a client
// with other flags. Its methods accept nil, for a session that no screen left.
type leftWindow struct {
	options protocol.Options
	// isolated has the ids of its isolated windows.
	isolated []string
}

// awaits reports whether a detached task is what a screen with these options comes back to.
func (t *task) awaits(options protocol.Options) bool {
	return t.options.Interactive && options.Interactive && t.lacks(options) == "" && (!options.Confined || !t.looserThan(options))
}

func (t *task) asLeft() *leftWindow {
	if !t.options.Interactive {
		return t.borrowed
	}
	left := &leftWindow{options: t.options}
	left.options.Workspace, left.options.Resume, left.options.SessionKey = t.origin(), t.journal.ID(), ""
	// The journal has what was chosen since.
	left.options.Role, left.options.Effort, left.options.Verbose = "", "", ""
	t.model.carryOver(&left.options)
	for _, window := range t.family.windows() {
		left.isolated = append(left.isolated, window.journal.ID())
	}
	return left
}

// fill gives a screen's options the window's flags, where they have none. A script gets only its own.
func (left *leftWindow) fill(options protocol.Options) protocol.Options {
	if left == nil || !options.Interactive {
		return options
	}
	was := left.options
	if options.Confined || was.Confined {
		return keepReadOnly(options, was)
	}
	options.Sandbox, options.Config, options.Yes = cmp.Or(options.Sandbox, was.Sandbox), cmp.Or(options.Config, was.Config), options.Yes || was.Yes
	// A key and an address belong to their provider.
	if cmp.Or(options.Provider, options.APIURL) == "" {
		options.Provider, options.APIURL, options.APIKey = was.Provider, was.APIURL, cmp.Or(options.APIKey, was.APIKey)
		if options.Model == "" {
			options.Model, options.KeepModel = was.Model, was.KeepModel
		}
	}
	if len(options.Fallbacks) == 0 {
		options.Fallbacks = was.Fallbacks
	}
	return options
}

// keepReadOnly lets only a flag make writable what a flag made read-only.
func keepReadOnly(options, was protocol.Options) protocol.Options {
	if was.Sandbox == string(policy.ReadOnly) {
		options.Sandbox = cmp.Or(options.Sandbox, was.Sandbox)
	}
	return options
}

func (left *leftWindow) reopenIsolated(top *task) {
	if left == nil {
		return
	}
	for _, id := range left.isolated {
		child, err := top.family.hold(id)
		if err == nil {
			err = child.becomeWindow()
			top.family.release(child)
		}
		if err != nil {
			top.mention(protocol.ItemWarning, "An isolated window did not open again, and waits in /tasks: "+err.Error())
		}
	}
}

// putBack opens a window's session again, for the next attach. It needs the session's claim.
func (e *Engine) putBack(left *leftWindow) {
	if left == nil {
		return
	}
	top, err := e.openStored(left.options)
	if err != nil {
		e.log.Warn("cannot reopen a detached session", "session", left.options.Resume)
		return
	}
	left.reopenIsolated(top)
	e.add(top)
}

func (e *Engine) openStored(options protocol.Options) (*task, error) {
	settings, err := e.loadConfig(options, options.Workspace)
	if err != nil {
		return nil, err
	}
	journal, err := Sessions(settings.Folders).Open(options.Resume)
	if err != nil {
		return nil, err
	}
	top, err := e.newTask(journal, settings, options, nil)
	if err != nil {
		journal.Close()
	}
	return top, err
}

func (t *task) listDetached(context.Context, protocol.Command) (reply protocol.Reply, _ error) {
	for _, top := range t.engine.tops() {
		if top.clients.Load() > 0 || !top.options.Interactive || top.origin() != t.origin() {
			continue
		}
		for _, member := range append([]*task{top}, top.family.windows()...) {
			info := member.journal.Info()
			info.State = member.feed.Status().State
			reply.Sessions = append(reply.Sessions, info)
		}
	}
	return reply, nil
}
