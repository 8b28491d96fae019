// Package tools is what the agent can do: a file per tool, with its description.
package tools

import (
	"cmp"
	"context"
	"encoding/json"
)

// Tool is one thing that the model can call.
type Tool struct {
	Name        string
	Description string
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage
	// ReadOnly tools change nothing, so several may run at once.
	ReadOnly bool
	// Subject picks what a card shows of the arguments, which may be malformed.
	Subject func(args json.RawMessage) string
	// Run returns an error for a call that could not be carried out. The model
	// reads it, so it says what to try next.
	Run func(ctx context.Context, call Call) (Result, error)

	// keepsSecrets marks a tool that puts the values back behind masks in its
	// arguments. No other tool that changes things is given a mask.
	keepsSecrets bool
}

// Call is one use of a tool.
type Call struct {
	Args json.RawMessage
	// Progress receives output while the tool runs.
	Progress func(chunk string)
	// Bracket runs change between two checkpoints, and does not run it if the
	// first one fails. A tool calls it after any question has been answered,
	// so that what the user edits meanwhile is not taken for the tool's work.
	// Paths are the absolute, resolved files that will change; none means
	// that anything may.
	Bracket func(ctx context.Context, paths []string, change func() error) error

	// limit is the size past which the result would be clipped.
	limit int
}

// room is how much a tool that pages its own results may give, before its notes.
func (c Call) room() int { return cmp.Or(c.limit, MaxResult) - noteRoom }

// Result is what came of a call.
type Result struct {
	// Text is what the model reads.
	Text string
	// Shown is what the card shows. A failed call without it shows Text.
	Shown  string
	Failed bool
	// ExitCode is set for a command that ran to its end.
	ExitCode *int
	// Diff is the unified diff of a file tool's change.
	Diff           string
	Added, Removed int
	Images         []Image
}

// Image is a picture for the model to look at.
type Image struct {
	Name, MIME string
	Data       []byte
}
