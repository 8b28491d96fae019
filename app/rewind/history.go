// Package rewind ties a session's journal to the checkpoints of its workspace.
// It records what each tool call changed, and takes the chat, the files or
// both to any point of the session.
package rewind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/snapshot"
)

// History is one open session's past. Restores must not run during a turn, or
// beside each other; what only reads may run at any time.
type History struct {
	session *session.Session
	stores  *Stores
	// store is nil where nothing is kept.
	store *sharedStore

	// JobsRunning, if set, reports whether the session has background commands.
	JobsRunning func() bool
	// Budget gives the store's size, in bytes, past which it is pruned.
	Budget func() int64

	// background ends the work that BeginTurn starts.
	background context.Context
	cancel     context.CancelFunc
	working    sync.WaitGroup
	released   sync.Once

	changes   atomic.Int64
	questions questions

	// mu is held for a whole tool call.
	mu   sync.Mutex
	turn turnState
	// unfinished is a call whose end has not been recorded.
	unfinished *session.Entry
	// census is from just before that call, if it is a command.
	census snapshot.Census
	warned bool
}

// Open returns the history of a session that is open for writing. It touches nothing on disk.
func (st *Stores) Open(s *session.Session) *History {
	h := &History{session: s, stores: st, store: st.acquire(s.Workspace()), Budget: func() int64 { return DefaultBudget }}
	h.background, h.cancel = context.WithCancel(context.Background())
	return h
}

// Close abandons any checkpoint that is being prepared.
func (h *History) Close() {
	h.cancel()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stopPreparing()
	h.forgetJobs()
	h.working.Wait()
	if h.store != nil {
		h.released.Do(func() { h.stores.release(h.store) })
	}
}

// Recover deals with what a crash left: it finishes a restore of any session
// in the workspace, and records what this one's last tool call had changed. It
// comes before Session.Recover, and returns what to tell the user, if anything.
func (h *History) Recover() (notice string, err error) {
	if h.store == nil {
		return "", nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, entry := range slices.Backward(h.session.Branch()) {
		if entry.Kind == session.KindFiles {
			if filesOf(entry).Begin != "" {
				h.unfinished = entry
			}
			break
		}
	}
	if err := h.adoptOldStores(); err != nil {
		return "", fmt.Errorf("cannot bring the checkpoints along from the workspace's old place: %w", err)
	}
	finished, err := h.settle()
	if finished {
		notice = "Finished a rewind that had been interrupted."
	}
	return notice, err
}

// settle completes whatever is half done, since nothing may build on that.
func (h *History) settle() (finishedRestore bool, err error) {
	finishedRestore, err = h.store.Finish()
	if begun := h.unfinishedRestore(); err == nil && begun != nil {
		// The crash may have come between the journal's record and the store's.
		var report snapshot.Report
		report, err = h.apply(*begun)
		finishedRestore = finishedRestore || len(report.Restored)+len(report.Removed) > 0
	}
	if err != nil {
		return false, fmt.Errorf("cannot finish an interrupted rewind: %w", err)
	}
	return finishedRestore, h.finishCall()
}

// unfinishedRestore looks back only as far as the last tool call, which would have settled it.
func (h *History) unfinishedRestore() *restoreRecord {
	for _, entry := range slices.Backward(h.session.Entries()) {
		if entry.Kind == session.KindFiles {
			break
		}
		if record := restoreOf(entry); record.Done {
			break
		} else if record.From != record.To {
			return &record
		}
	}
	return nil
}

// adoptOldStores follows a workspace that has moved, whose checkpoints are filed under its old path.
func (h *History) adoptOldStores() error {
	old := map[string]bool{h.session.Header().Workspace: true}
	if h.session.Choices().Workspace == "" {
		return nil
	}
	for _, entry := range h.session.Entries() {
		if entry.Kind == session.KindChoices && entry.Choices.Workspace != "" {
			old[entry.Choices.Workspace] = true
		} else if adopter := restoreOf(entry).Adopted; adopter != "" {
			old = map[string]bool{adopter: true}
		}
	}
	if delete(old, h.session.Workspace()); len(old) == 0 {
		return nil
	}
	for workspace := range old {
		if err := h.store.Adopt(h.stores.folderOf(workspace)); err != nil {
			return err
		}
	}
	return h.append(session.Entry{Kind: session.KindRestore}, restoreRecord{Adopted: h.session.Workspace()})
}

func (h *History) warn(text string) {
	// If the journal can't be written, the next entry that matters says so.
	_, _ = h.session.Append(session.Entry{Kind: session.KindNotice, Level: protocol.ItemWarning, Text: text})
}

// explain adds what to do about the failures that a user can act on.
func explain(err error) error {
	switch {
	case errors.Is(err, snapshot.ErrDamaged):
		return fmt.Errorf("a checkpoint was pruned or is damaged (%w); /history can still restore the chat alone, and `freegent doctor --fix` repairs what it can", err)
	case isDiskFull(err):
		return fmt.Errorf("the disk is full (%w); free some space and try again", err)
	}
	return err
}
