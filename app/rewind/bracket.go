package rewind

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"freegent/app/session"
	"freegent/snapshot"
	"freegent/workspace"
)

// ErrNoCheckpoint marks a change that was not made, since it could not have been undone.
var ErrNoCheckpoint = errors.New("not run, because the checkpoint before it failed")

const (
	doubtOverlap = "another session was changing files at the same time"
	doubtJob     = "changed while a background job ran, by it or by you"
	doubtCrash   = "changed after the command was interrupted"
	unbornHead   = "none"
)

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
		return fmt.Errorf("%w: %w", ErrNoCheckpoint, explain(err))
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
	defer func() { activity.End() }()
	if err := h.beginCall(ctx, inside); err != nil {
		return refuse(err)
	}
	var doubt string
	var changeErr error
	if len(files) > 0 {
		changeErr = h.beatDuring(change)
	} else {
		doubt, changeErr = h.runCommand(change, func() bool {
			overlapped := activity.End()
			if next, err := h.store.BeginActivity(); err == nil {
				activity = next
			}
			return overlapped
		})
	}
	after, err := h.endCall(func(record *filesRecord) {
		if record.Doubt = doubt; activity.End() && len(files) == 0 {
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
	} else if err == nil {
		h.census = h.store.Census()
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
		if qualify(&record); whole != "" {
			record.MovedIn = h.movedIn(record.change())
		}
		h.changes.Add(1)
	}
	if err == nil {
		err = h.append(session.Entry{Kind: session.KindFiles}, record)
	}
	if err == nil {
		h.unfinished, h.census = nil, snapshot.Census{}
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
