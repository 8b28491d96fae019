package app

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/app/session"
)

const defaultAgent = "main"

// Sessions returns the store in a user's data folder.
func Sessions(folders config.Folders) session.Store {
	return session.Store{Folder: filepath.Join(folders.Data, "sessions")}
}

// ResolveWorkspace returns a folder's absolute path, with links resolved.
func ResolveWorkspace(folder string) (string, error) {
	resolved, err := filepath.Abs(folder)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if err != nil {
		return "", protocol.Usagef("cannot use %s as the workspace (--workspace): %v", cmp.Or(folder, "the current folder"), cmp.Or(errors.Unwrap(err), err))
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return "", protocol.Usagef("cannot use %s as the workspace (--workspace): it is not a folder", folder)
	}
	return resolved, nil
}

func (e *Engine) loadConfig(options protocol.Options, root string) (*config.Config, error) {
	loaded, err := config.Load(config.Source{Environment: options.Environment, File: options.Config, Workspace: root})
	// A specialist is there to repair it.
	if err != nil && (loaded == nil || e.Specialist == nil) {
		return nil, protocol.Usagef("%v", err)
	}
	return loaded, nil
}

// busySession is a session that another process has open.
type busySession struct{ id string }

func (b busySession) Error() string {
	return fmt.Sprintf("session %s is open in another freegent process: wait for it, close it there, or resume it on the screen, which offers a fork", b.id)
}

// open returns the task that options name, and counts the caller as its client.
// With fork, a session that is open elsewhere is copied, unless it has a key:
// the key would not lead to the copy.
func (e *Engine) open(options protocol.Options, fork bool) (*task, error) {
	root, err := ResolveWorkspace(options.Workspace)
	if err != nil {
		return nil, err
	}
	settings, err := e.loadConfig(options, root)
	if err != nil {
		return nil, err
	}
	home, err := agentWorkspace(settings, options.Agent)
	if err != nil {
		return nil, err
	}
	store, fresh := Sessions(settings.Folders), session.Header{Workspace: cmp.Or(home, root)}
	var id string
	switch {
	case options.Ephemeral:
	case options.SessionKey != "":
		fresh.Key, id = options.SessionKey, session.KeyID(fresh.Workspace, options.SessionKey)
	default:
		if id, err = sessionToResume(store, fresh.Workspace, options.Resume); err != nil {
			return nil, err
		}
	}

	// A sub-task opens inside its parent. Opening reports an id that is wrong.
	lineage, _ := store.Lineage(id)
	if len(lineage) > 1 {
		id = lineage[0]
	}
	if options.Confined && id != "" && fresh.Key == "" {
		infos, _ := store.List(fresh.Workspace)
		if !slices.ContainsFunc(infos, func(info protocol.SessionInfo) bool { return info.ID == id }) {
			return nil, protocol.Usagef("there is no session %q in the gateway's folder: /resume lists those that are", options.Resume)
		}
	}
	top, err := e.openTop(id, options, func(filled protocol.Options) (t *task, err error) {
		if options.Ephemeral {
			if err := e.scratch.acquire(); err != nil {
				return nil, err
			}
			defer func() {
				if err != nil {
					e.scratch.release()
				}
			}()
			store = Sessions(e.scratch.in(settings.Folders))
		}
		journal, err := openJournal(store, id, fresh, fork && fresh.Key == "")
		if err != nil {
			return nil, err
		}
		if journal.Workspace() != root || filled.Config != options.Config {
			settings, err = e.loadConfig(filled, journal.Workspace())
		}
		if err == nil {
			t, err = e.newTask(journal, settings, filled, nil)
		}
		if err != nil {
			journal.Close()
		}
		return t, err
	})
	if err != nil || len(lineage) < 2 || top.journal.ID() != id {
		return top, err
	}
	subtask, err := top.family.hold(lineage[1:]...)
	if err != nil {
		e.release(top)
	}
	return subtask, err
}

// agentWorkspace returns the folder that a named agent works in, if it has one.
func agentWorkspace(settings *config.Config, name string) (string, error) {
	agent, known := settings.Settings().Agents[cmp.Or(name, defaultAgent)]
	if !known && name != "" && name != defaultAgent {
		return "", protocol.Usagef("there is no agent %q: add [agents.%s] to %s, or choose one of %s", name, name, settings.File, strings.Join(agentNames(settings.Settings()), ", "))
	}
	if agent.Workspace == "" {
		return "", nil
	}
	return ResolveWorkspace(settings.Folders.ExpandHome(agent.Workspace))
}

func sessionToResume(store session.Store, root, resume string) (string, error) {
	if resume != protocol.ResumeLatest {
		return resume, nil
	}
	infos, err := store.List(root)
	if err != nil {
		return "", err
	}
	at := slices.IndexFunc(infos, func(info protocol.SessionInfo) bool { return info.Messages > 0 })
	if at < 0 {
		return "", protocol.Usagef("this folder has no session to resume: leave out --resume to start one")
	}
	return infos[at].ID, nil
}

// openJournal starts the fresh session, or opens a stored one. That stays in its
// own folder, unless the folder is gone and so has presumably become the fresh one's.
func openJournal(store session.Store, id string, fresh session.Header, fork bool) (*session.Session, error) {
	if id == "" {
		return store.NewUnder(fresh), nil
	}
	journal, err := store.Open(id)
	if errors.Is(err, session.ErrNotFound) && fresh.Key != "" {
		return store.NewUnder(fresh), nil
	}
	if errors.Is(err, session.ErrOpenElsewhere) {
		if !fork {
			return nil, busySession{id}
		}
		journal, err = store.Fork(id)
	}
	if errors.Is(err, session.ErrNotFound) {
		return nil, protocol.Usagef("there is no session %q: `freegent sessions list` shows this folder's", id)
	}
	if err != nil {
		return nil, err
	}
	stored, root := journal.Workspace(), fresh.Workspace
	if resolved, err := ResolveWorkspace(stored); err == nil && stored != "" {
		root = resolved
	}
	if root != stored {
		if err := store.Relocate(journal, root); err != nil {
			journal.Close()
			return nil, err
		}
	}
	return journal, nil
}
