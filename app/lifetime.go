package app

import (
	"cmp"
	"slices"
	"strings"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/workspace/policy"
)

// openTop returns the open task of that id, or the one that open makes, with one more client.
func (e *Engine) openTop(id string, options protocol.Options, open func(protocol.Options) (*task, error)) (t *task, err error) {
	defer e.claim(id)()
	var left *leftWindow
	if t = e.find(id); t != nil && t.clients.Load() == 0 && !t.family.atWork() && !t.awaits(options) {
		// Opened anew, an unused task gets this client's environment and flags.
		left = t.asLeft()
		e.closeTask(t)
		t, options = nil, left.fill(options)
	}
	if t != nil {
		if err = t.share(options); err != nil {
			return nil, err
		}
		t.clients.Add(1)
		t.dismissed = false
	} else {
		if t, err = open(options); err != nil {
			e.putBack(left)
			return nil, err
		}
		t.clients.Add(1)
		if options.Interactive {
			left.reopenIsolated(t)
		} else {
			t.borrowed = left
		}
		e.add(t)
	}
	if options.Confined {
		t.family.remote.Store(true)
	}
	return t, nil
}

// share refuses a further client whose flags could not be honoured.
func (t *task) share(options protocol.Options) error {
	if options.Confined && t.looserThan(options) {
		return protocol.Usagef("session %s is in use on the gateway's machine with another --sandbox, --yes or --config than the gateway's: join it once it has been closed there", t.journal.ID())
	}
	if flag := t.lacks(options); flag != "" {
		return protocol.Usagef("session %s is in use with another %s: leave the flag out to join it", t.journal.ID(), flag)
	}
	if options.Role == "" && options.Effort == "" && options.Verbose == "" {
		return nil
	}
	if err := t.takeChoices(options); err != nil {
		return err
	}
	defer t.refresh()
	return t.equip()
}

// lacks names a flag in options that the task was not opened with, if there is one.
func (t *task) lacks(options protocol.Options) string {
	own := t.options
	flags := [][3]string{
		{"--sandbox", options.Sandbox, string(t.bounds.policy.Mode())},
		{"--provider", options.Provider, own.Provider},
		{"--model", options.Model, own.Model},
		{"--api-url", options.APIURL, own.APIURL},
	}
	// For a client on the network these are the gateway's, which it can't leave out.
	if !options.Confined {
		if options.Yes && !own.Yes {
			return "--yes"
		}
		flags = append(flags,
			[3]string{"--api-key", options.APIKey, own.APIKey},
			[3]string{"--config", options.Config, own.Config},
			[3]string{"--fallback", strings.Join(options.Fallbacks, " "), strings.Join(own.Fallbacks, " ")},
		)
	}
	for _, flag := range flags {
		if flag[1] != "" && flag[1] != flag[2] {
			return flag[0]
		}
	}
	return ""
}

// looserThan reports whether the task may be able to do what one opened with options could not.
func (t *task) looserThan(options protocol.Options) bool {
	folders, _ := config.FindFolders(options.Environment)
	mode := t.bounds.policy.Mode()
	return t.options.Yes && !options.Yes || t.options.Config != options.Config || t.config.Folders != folders ||
		mode != policy.ReadOnly && string(mode) != cmp.Or(options.Sandbox, t.config.Settings().Sandbox.Mode)
}

// atWork also counts background jobs.
func (f *family) atWork() bool {
	return f.busy() || slices.ContainsFunc(f.from(f.top), func(t *task) bool { return len(t.feed.Status().Jobs) > 0 })
}

func (e *Engine) dismiss(t *task) {
	top := t.family.top
	defer e.claim(top.journal.ID())()
	// The others may yet detach, and expect to find it again.
	top.dismissed = top.clients.Load() == 1
}

// release counts a client out.
func (e *Engine) release(t *task) {
	t.family.release(t)
	top := t.family.top
	defer e.claim(top.journal.ID())()
	top.clients.Add(-1)
	e.closeIfAbandoned(top)
}

func (e *Engine) reconsider(top *task) {
	defer e.claim(top.journal.ID())()
	e.closeIfAbandoned(top)
}

// closeIfAbandoned spares, in a lasting engine, a task that a screen may come
// back to, and a script's until its turn has ended.
func (e *Engine) closeIfAbandoned(top *task) {
	if top.clients.Load() > 0 || e.find(top.journal.ID()) != top {
		return
	}
	if !e.Lasting || top.dismissed || !top.family.busy() && (!top.options.Interactive || !top.begun() && len(top.family.windows()) == 0) {
		e.closeTask(top)
		if !top.dismissed {
			e.putBack(top.borrowed)
		}
	}
}
