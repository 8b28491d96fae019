package app

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/app/rewind"
)

// Checkpoints returns the checkpoint stores in a user's data folder.
func Checkpoints(folders config.Folders) *rewind.Stores {
	return &rewind.Stores{Folder: filepath.Join(folders.Data, "snapshots"), Sessions: Sessions(folders), Home: folders.Home}
}

// checkpoints is what the tasks of one project share of its snapshots. Its
// zero value is ready for use.
type checkpoints struct {
	mu sync.Mutex
	// byData has more than one entry only if clients bring different data folders.
	byData map[string]*rewind.Stores
}

func (c *checkpoints) in(folders config.Folders) *rewind.Stores {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byData == nil {
		c.byData = map[string]*rewind.Stores{}
	}
	if c.byData[folders.Data] == nil {
		c.byData[folders.Data] = Checkpoints(folders)
	}
	return c.byData[folders.Data]
}

// history ties a task's turns to what they did to the files.
type history struct {
	*rewind.History
	warn func(string)
}

// newHistory runs before the first frame, and before the journal's Recover.
func newHistory(t *task) (*history, error) {
	h := t.project.checkpoints.in(t.storage()).Open(t.journal)
	h.JobsRunning = func() bool { return len(t.feed.Status().Jobs) > 0 }
	h.Budget = func() int64 { return t.config.Settings().SnapshotBudget() }
	// The chat is worth opening even so, and the next tool call tries again.
	if notice, err := h.Recover(); err != nil {
		t.mention(protocol.ItemWarning, err.Error())
	} else if notice != "" {
		t.mention(protocol.ItemNotice, notice)
	}
	return &history{h, t.mentionOnce}, nil
}

func (h *history) beginTurn() { h.BeginTurn() }

func (h *history) bracket(ctx context.Context, paths []string, change func() error) error {
	err := h.Bracket(ctx, paths, change)
	// The model can't mend that, and a script's user sees no cards.
	if errors.Is(err, rewind.ErrNoCheckpoint) {
		h.warn("No checkpoint can be taken, so nothing can be changed. `freegent doctor` names the cause and the cure.")
	}
	return err
}

func (h *history) whileAsking(wait func()) { h.WhileAsking(wait) }

func (h *history) changesInTurn() int { return h.ChangesInTurn() }

func (h *history) endTurn() []protocol.FileChange { return h.EndTurn() }

func (h *history) changedPaths() []string { return slices.Collect(maps.Keys(h.Changed())) }

func (h *history) fileDiff(_ context.Context, path string) (string, error) { return h.FileDiff(path) }

type merged = rewind.Merged

func (h *history) makeCopy(ctx context.Context, dest string) (base string, err error) {
	return h.Copy(ctx, dest)
}

func (h *history) mergeCopy(ctx context.Context, dir, base string) (merged, error) {
	return h.Merge(ctx, dir, base)
}

func (h *history) close() { h.Close() }
