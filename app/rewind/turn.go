package rewind

import (
	"context"
	"errors"
	"time"

	"freegent/app/protocol"
	"freegent/snapshot"
)

// prepareAfter lets the first request go out, and a turn that is over at once
// end, before the workspace is read.
const prepareAfter = 25 * time.Millisecond

// turnState is what one tool call leaves for the next.
type turnState struct {
	// preparing starts the turn's first, thorough checkpoint in the background,
	// and prepared then yields its error.
	preparing *time.Timer
	prepared  chan error
	// walked is set once a thorough checkpoint has been taken or refused.
	walked, began bool
	uncovered     error
	// jobsSince is the last checkpoint, if background jobs have run since.
	// It is in no record yet, so releaseJobs holds the store.
	jobsSince   snapshot.Tree
	releaseJobs func()
}

// BeginTurn has the workspace read while the model thinks. It does not wait.
func (h *History) BeginTurn() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.stopPreparing()
	h.forgetJobs()
	h.changes.Store(0)
	if h.turn = (turnState{}); h.store == nil {
		return
	}
	if h.turn.uncovered = h.stores.refuses(h.store.workspace); h.turn.uncovered != nil {
		return
	}
	if h.jobsRunning() {
		h.watchJobs("")
		return
	}
	store, prepared := h.store, make(chan error, 1)
	h.working.Add(1)
	h.turn.prepared, h.turn.preparing = prepared, time.AfterFunc(prepareAfter, func() {
		defer h.working.Done()
		h.stores.pruneIfDue(h.background, store, h.Budget())
		_, err := store.Checkpoint(h.background, snapshot.Thorough)
		prepared <- err
	})
}

func (h *History) stopPreparing() {
	if h.turn.preparing != nil && h.turn.preparing.Stop() {
		h.working.Done()
		h.turn.preparing, h.turn.prepared = nil, nil
	}
}

// EndTurn returns the files that the turn changed. It comes before the turn's last entry.
func (h *History) EndTurn() []protocol.FileChange {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.stopPreparing(); h.store == nil {
		return nil
	}
	if err := errors.Join(h.finishCall(), h.recordJobs()); err != nil {
		h.warn("Rewind may miss the last changes of this turn: " + explain(err).Error())
	}
	// Without the counts the turn is still recorded, and /diff names the cause.
	diffs, _ := h.store.Diff(changesIn(lastTurn(h.session.Branch())), countBudget)
	return fileChanges(diffs)
}

// ChangesInTurn counts the running turn's calls that changed something, or may have.
func (h *History) ChangesInTurn() int { return int(h.changes.Load()) }

func (h *History) awaitPrepared(ctx context.Context) error {
	if h.stopPreparing(); h.turn.prepared == nil {
		return nil
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case err := <-h.turn.prepared:
		if h.turn.prepared, h.turn.walked = nil, err == nil; errors.Is(err, snapshot.ErrTooLarge) {
			h.turn.uncovered = err
		}
		return nil // any other failure shows when it happens again
	}
}
