// Package compaction fits a session into a model's context window. It replaces
// the older messages with one that holds the user's requests, the plan and a
// summary, and keeps the latest steps as they are.
//
// Every part has a budget, so the result fits whatever the history holds and
// whatever the model writes. That is why compaction can't loop.
package compaction

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tmc/langchaingo/llms"

	"freegent/app/session"
	"freegent/providers/wire"
)

// ErrNothingToDrop means that the context is as small as it can be made.
var ErrNothingToDrop = errors.New("there is nothing to compact yet")

// LeastWindow is the smallest context window that is promised to work.
const LeastWindow = 8192

// Budgets in estimated tokens. In a small window, shares of it come first.
const (
	// leastRoom is the smallest history with which work can go on.
	leastRoom   = 800
	mostKept    = 20_000
	mostSummary = 4000
)

// Job is one compaction.
type Job struct {
	// Request holds the system message and the tools.
	Request wire.Request
	History session.Context
	// Branch is the whole conversation, with what earlier compactions dropped.
	Branch []*session.Entry
	// Plan is the plan in force, as text.
	Plan    string
	Reading Reading
	// Window is the context window, or zero if it is unknown.
	Window int
	// Overflowed is set when the server has just refused History.
	Overflowed bool
	// Asked is set when the user wants it. Such a job fails rather than do without a summary.
	Asked bool
	Model llms.Model
}

// Result is a compaction that is ready to be appended to the journal.
type Result struct {
	Compaction *session.Compaction
	// Warnings tell the user of what was lost beyond the usual.
	Warnings []string
}

// Run makes the compaction. It changes nothing itself.
func (j Job) Run(ctx context.Context) (Result, error) {
	window, room, err := j.measure()
	if err != nil {
		return Result{}, err
	}
	messages := j.History.Messages
	keep, unseen := j.cut(room)
	older := min(keep, unseen)
	if keep == 0 || j.Asked && !slices.ContainsFunc(j.History.Sources, j.isNewReply) {
		return Result{}, ErrNothingToDrop
	}

	var result Result
	left := room - messagesTokens(messages[keep:]...)
	parts := recap{plan: j.Plan}
	if unseen < keep {
		// What the model has yet to see is too large to keep whole.
		parts.latest = clipAll(render(messages[unseen:]), left/2)
		left -= left / 2
		if slices.ContainsFunc(j.History.Sources[unseen:], func(e *session.Entry) bool { return e.Kind == session.KindUser }) {
			result.Warnings = append(result.Warnings, "Your message is too large for this model's context window, so the model sees only its start and its end. Put long text in a file, which it can read in parts.")
		}
	}
	shownFrom := 0
	if older < len(messages) {
		shownFrom = j.History.Sources[older].ID
	}
	parts.recall(j.Branch, shownFrom, left)

	result.Compaction = &session.Compaction{}
	if keep < len(messages) {
		result.Compaction.KeepFrom = j.History.Sources[keep].ID
	}
	if older > 0 {
		budget := min(left/5, mostSummary)
		summary, usage, err := j.summarise(ctx, messages[:older], window, budget)
		if errors.Is(err, errNoSummary) && !j.Asked {
			summary = outline(messages[:older], budget)
			result.Warnings = append(result.Warnings, fmt.Sprintf("The older history was shortened without a summary, since %v.", err))
		} else if err != nil {
			return Result{}, err
		}
		parts.summary, result.Compaction.Usage = summary, session.NewUsage(usage)
	}
	result.Compaction.Summary = parts.String()
	return result, nil
}

func (j Job) isNewReply(entry *session.Entry) bool {
	first := j.History.Sources[0]
	return entry.Kind == session.KindReply && (first.Kind != session.KindCompaction || entry.ID > first.ID)
}

// measure returns the window to work with, and the room in it for history, in estimated tokens.
func (j Job) measure() (window, room int, err error) {
	estimated := func(real int) int { return int(float64(real) / j.Reading.scale) }
	fixed := fixedTokens(j.Request)
	if j.Window > 0 && Limit(j.Window)-fixed < leastRoom {
		return 0, 0, &wire.Error{Kind: wire.Overflow, Message: fmt.Sprintf(
			"a context window of %d tokens leaves no room for work, since the instructions and tools take about %d: give the model a window of %d or more, or choose another",
			j.Window, fixed, LeastWindow)}
	}
	window = j.Window
	if j.Overflowed {
		window = j.Reading.WindowAfterOverflow(window)
	} else if window == 0 {
		window = max(2*j.Reading.Tokens, LeastWindow)
	}
	room = max(estimated(Limit(window))-fixed, leastRoom)
	return max(estimated(window), fixed+2*leastRoom), room, nil
}

// cut returns the index of the first message to keep as it is, and of the first
// that the model has not seen: the results of its last step, or a new message.
// A step is kept with all its results or not at all.
func (j Job) cut(room int) (keep, unseen int) {
	messages := j.History.Messages
	oldest := 0
	if len(messages) > 0 && j.History.Sources[0].Kind == session.KindCompaction {
		oldest = 1
	}
	unseen = len(messages)
	for unseen > oldest && messages[unseen-1].Role != llms.ChatMessageTypeAI {
		unseen--
	}
	if unseen < len(messages) && messages[unseen].Role == llms.ChatMessageTypeTool {
		unseen--
	}
	if j.Asked {
		unseen = len(messages)
	}
	size := messagesTokens(messages[unseen:]...)
	if size > room*7/10 {
		return len(messages), unseen
	}
	budget := min(room/4, messagesTokens(messages...)/4, mostKept)
	keep = unseen
	for at := unseen - 1; at > oldest; at-- {
		if size += messagesTokens(messages[at]); size > budget {
			break
		}
		if messages[at].Role != llms.ChatMessageTypeTool {
			keep = at
		}
	}
	return keep, unseen
}
