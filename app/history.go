package app

import (
	"context"

	"freegent/app/protocol"
)

// checkpoints is what the tasks of one project share of its snapshots. Its
// zero value is ready for use.
type checkpoints struct{}

func (c *checkpoints) close() {}

// history ties a task's turns to what they did to the files.
type history struct{ task *task }

// newHistory runs before the first frame, and before the journal's Recover.
func newHistory(t *task) (*history, error) { return &history{task: t}, nil }

// historyCommands that are idle-only run in the task's one slot. To send a
// message from there, as /retry does, call t.turns.resend.
func historyCommands() map[string]taskCommand { return nil }

// beginTurn runs after the message is stored, and before the first request.
func (h *history) beginTurn() {}

// bracket is tools.Call.Bracket.
func (h *history) bracket(_ context.Context, _ []string, change func() error) error { return change() }

// changesInTurn counts the running turn's brackets that changed something.
func (h *history) changesInTurn() int { return 0 }

// endTurn runs before the turn's end is stored, and returns what it changed.
func (h *history) endTurn() []protocol.FileChange { return nil }

// changedPaths lists the files that the branch has changed.
func (h *history) changedPaths() []string { return nil }

// fileDiff is what the branch did to one file, or empty.
func (h *history) fileDiff(context.Context, string) (string, error) { return "", nil }

func (h *history) close() {}
