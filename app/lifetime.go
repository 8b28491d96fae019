package app

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"sync"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/workspace/policy"
)

// openTop returns the open task of that id, or the one that open makes, with one more client.
func (e *Engine) openTop(id string, options protocol.Options, open func() (*task, error)) (t *task, err error) {
	e.opening.Lock()
	defer e.opening.Unlock()
	// Opened anew, an unused task gets this client's environment and flags.
	if t = e.tasks[id]; t != nil && t.clients == 0 && !t.family.atWork() {
		e.closeTask(t)
	}
	if t = e.tasks[id]; t != nil {
		err = t.share(options)
	} else if t, err = open(); err == nil {
		e.tasks[t.journal.ID()] = t
	}
	if err != nil {
		return nil, err
	}
	t.clients, t.dismissed = t.clients+1, false
	return t, nil
}

// share refuses a further client whose flags could not be honoured.
func (t *task) share(options protocol.Options) error {
	if options.Confined && t.looserThan(options) {
		return protocol.Usagef("session %s is in use on the gateway's machine with another --sandbox, --yes or --config than the gateway's: join it once it has been closed there", t.journal.ID())
	}
	for _, flag := range [][3]string{
		{"--sandbox", options.Sandbox, t.options.Sandbox},
		{"--provider", options.Provider, t.options.Provider},
		{"--model", options.Model, t.options.Model},
		{"--api-url", options.APIURL, t.options.APIURL},
	} {
		if flag[1] != "" && flag[1] != flag[2] {
			return protocol.Usagef("session %s is in use with another %s: leave the flag out to join it", t.journal.ID(), flag[0])
		}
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

func (e *Engine) clients(t *task) int {
	e.opening.Lock()
	defer e.opening.Unlock()
	return t.family.top.clients
}

func (e *Engine) dismiss(t *task) {
	e.opening.Lock()
	defer e.opening.Unlock()
	// The others may yet detach, and expect to find it again.
	t.family.top.dismissed = t.family.top.clients == 1
}

// release counts a client out.
func (e *Engine) release(t *task) {
	t.family.release(t)
	e.opening.Lock()
	defer e.opening.Unlock()
	t.family.top.clients--
	e.closeIfAbandoned(t.family.top)
}

func (e *Engine) reconsider(top *task) {
	e.opening.Lock()
	defer e.opening.Unlock()
	e.closeIfAbandoned(top)
}

// closeIfAbandoned spares, in a lasting engine, a task that a screen may come
// back to, and a script's until its turn has ended.
func (e *Engine) closeIfAbandoned(top *task) {
	if top.clients > 0 {
		return
	}
	if !e.Lasting || top.dismissed || !top.family.busy() && (!top.options.Interactive || !top.begun()) {
		e.closeTask(top)
	}
}

func (t *task) listDetached(context.Context, protocol.Command) (reply protocol.Reply, _ error) {
	e := t.engine
	e.opening.Lock()
	defer e.opening.Unlock()
	for _, top := range slices.SortedFunc(maps.Values(e.tasks), func(a, b *task) int { return a.journal.Created().Compare(b.journal.Created()) }) {
		if top.clients > 0 || !top.options.Interactive || top.origin() != t.origin() {
			continue
		}
		for _, member := range top.family.from(top) {
			if member == top || member.window.Load() {
				info := member.journal.Info()
				info.State = member.feed.Status().State
				reply.Sessions = append(reply.Sessions, info)
			}
		}
	}
	return reply, nil
}

// scratch is the data folder of the ephemeral sessions, while there are any.
type scratch struct {
	mu     sync.Mutex
	folder string
	users  int
}

func (s *scratch) acquire() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users == 0 {
		if s.folder, err = os.MkdirTemp("", "freegent-exec-"); err != nil {
			return err
		}
	}
	s.users++
	return nil
}

func (s *scratch) release() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users--; s.users == 0 {
		os.RemoveAll(s.folder)
	}
}

func (s *scratch) in(folders config.Folders) config.Folders {
	s.mu.Lock()
	defer s.mu.Unlock()
	folders.Data = s.folder
	return folders
}

// storage returns the folders in which the task's sessions and checkpoints are kept.
func (t *task) storage() config.Folders {
	if t.options.Ephemeral {
		return t.engine.scratch.in(t.config.Folders)
	}
	return t.config.Folders
}
