package rewind

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/snapshot"
	"freegent/workspace"
)

// prepareAfter lets the first request go out, and a turn that is over at once
// end, before the workspace is read.
const prepareAfter = 25 * time.Millisecond

const (
	doubtOverlap = "another session was changing files at the same time"
	doubtJob     = "changed while a background job ran, by it or by you"
	doubtCrash   = "changed after the command was interrupted"
	unbornHead   = "none"
)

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
		h.stores.pruneIfDue(h.background, store)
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

// Bracket runs change between two checkpoints, as tools.Call describes.
func (h *History) Bracket(ctx context.Context, files []string, change func() error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	inside := h.relative(files)
	if h.store == nil {
		h.changes.Add(1)
	}
	if len(files) > 0 && len(inside) == 0 || h.store == nil {
		return change()
	}
	refuse := func(err error) error {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return fmt.Errorf("not run, because the checkpoint before it failed: %w", explain(err))
	}
	if len(files) == 0 { // a file tool has no need of the whole workspace
		if err := h.awaitPrepared(ctx); err != nil {
			return err
		}
	}
	release, err := h.store.Hold()
	if err != nil {
		return refuse(err)
	}
	defer release()
	if _, err := h.settle(); err != nil {
		return refuse(err)
	}
	if err := h.recordJobs(); err != nil {
		return refuse(err)
	}
	activity, err := h.store.BeginActivity()
	if err != nil {
		return refuse(err)
	}
	defer activity.End()
	if err := h.beginCall(ctx, inside); err != nil {
		return refuse(err)
	}
	changeErr := h.beatDuring(change)
	after, err := h.endCall(func(record *filesRecord) {
		if activity.End() && len(files) == 0 {
			record.Doubt = doubtOverlap
		}
	})
	if err != nil {
		h.warn("The checkpoint after this call failed, and will be tried again: " + explain(err).Error())
	}
	h.watchJobs(after)
	return changeErr
}

// relative returns those of the files that are in the workspace.
func (h *History) relative(files []string) (inside []string) {
	for _, file := range files {
		if path, err := filepath.Rel(h.session.Workspace(), file); err == nil && filepath.IsLocal(path) && path != "." {
			inside = append(inside, path)
		}
	}
	return slices.DeleteFunc(inside, func(path string) bool { return slices.Contains(strings.Split(path, "/"), ".git") })
}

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

// checkpoint returns no tree and no error for a workspace that is not covered.
func (h *History) checkpoint(ctx context.Context, moment snapshot.Moment) (snapshot.Tree, error) {
	if h.turn.uncovered == nil && !h.turn.walked {
		h.turn.uncovered = h.stores.refuses(h.store.workspace) // a sub-task's call may come outside any turn
	}
	if h.turn.uncovered != nil {
		return "", nil
	}
	if !h.turn.walked && moment == snapshot.Before {
		moment = snapshot.Thorough
	}
	tree, err := h.store.Checkpoint(ctx, moment)
	if h.turn.walked = h.turn.walked || err == nil; errors.Is(err, snapshot.ErrTooLarge) {
		h.turn.uncovered, err = err, nil
	}
	return tree, err
}

func (h *History) beginCall(ctx context.Context, files []string) (err error) {
	record := filesRecord{Paths: files}
	if len(files) > 0 {
		record.Paths = append(record.Paths, h.store.OtherNames(files, func() { _, _ = h.checkpoint(ctx, snapshot.Before) })...)
		record.Begin, err = h.store.Capture(record.Paths)
	} else if record.Begin, err = h.checkpoint(ctx, snapshot.Before); err == nil && record.Begin == "" {
		record.Uncovered = h.admitUncovered()
	}
	if err != nil {
		return err
	}
	if !h.turn.began {
		record.Head = h.gitHead()
	}
	entry, err := h.appendEntry(session.Entry{Kind: session.KindFiles}, record)
	if h.turn.began = h.turn.began || err == nil; err == nil && record.Begin != "" {
		h.unfinished = entry
	}
	return err
}

func (h *History) admitUncovered() string {
	h.changes.Add(1)
	if !h.warned {
		h.warned = true
		h.warn("Rewind covers only the changes of file tools here, not those of commands: " + h.turn.uncovered.Error() + ".")
	}
	return h.turn.uncovered.Error()
}

// endCall records the end of the unfinished call, and returns the whole
// workspace's state if it took that. Qualify may add doubts to a change.
func (h *History) endCall(qualify func(*filesRecord)) (whole snapshot.Tree, err error) {
	if h.unfinished == nil {
		return "", nil
	}
	begin, after := filesOf(h.unfinished), snapshot.Tree("")
	if len(begin.Paths) > 0 {
		after, err = h.store.Capture(begin.Paths)
	} else {
		// A stopped turn must still be undoable.
		whole, err = h.checkpoint(context.Background(), snapshot.After)
		after = whole
	}
	var record filesRecord
	switch {
	case err != nil:
	case after == "":
		record.Uncovered = h.admitUncovered()
	case after != begin.Begin:
		record.From, record.To = begin.Begin, after
		qualify(&record)
		h.changes.Add(1)
	}
	if err == nil {
		err = h.append(session.Entry{Kind: session.KindFiles}, record)
	}
	if err == nil {
		h.unfinished = nil
		h.forgetBeats()
	}
	return whole, err
}

// gitHead is empty outside a repository.
func (h *History) gitHead() string {
	repository, ok := workspace.FindRepository(h.session.Workspace())
	if !ok {
		return ""
	}
	if head := repository.Head(); head != "" {
		return head
	}
	return unbornHead
}
