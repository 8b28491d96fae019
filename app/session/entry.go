// Package session is the journal, and the state that is folded from it.
//
// A journal is an append-only JSON Lines file with one locked writer. Entries
// of the conversation name their parent and so form a tree. The path from the
// root to the head is the branch, from which the transcript and the model's
// context are derived. A rewind appends a move of the head, and deletes nothing.
package session

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"freegent/app/protocol"
)

// Kind says which fields of an Entry are set.
type Kind string

// Entries of the conversation. Each becomes the head when it is appended.
const (
	KindUser        Kind = "user"        // Message
	KindReply       Kind = "reply"       // Reply
	KindResult      Kind = "result"      // Result
	KindShell       Kind = "shell"       // Result of a command that the user ran
	KindInstruction Kind = "instruction" // Text for the model alone
	KindNotice      Kind = "notice"      // Text and Level, for the user alone
	KindCompaction  Kind = "compaction"  // Compaction
	KindFiles       Kind = "files"       // Data on what a tool call changed
	KindPlan        Kind = "plan"        // Plan
	KindWorkflow    Kind = "workflow"    // Workflow, and Text if a step begins or the last has ended
	KindTurnEnd     Kind = "turn-end"    // TurnEnd
)

// Entries about the session as a whole, which a move of the head leaves in force.
const (
	KindMove    Kind = "move"    // To, and Data on what happened to the files
	KindRestore Kind = "restore" // Data on a restore of files
	KindPartial Kind = "partial" // Text of the reply being streamed; none starts it anew
	KindChoices Kind = "choices" // Choices
	KindQueue   Kind = "queue"   // Message, replacing the queued one To if set
	KindUnqueue Kind = "unqueue" // To
	KindSubtask Kind = "subtask" // Subtask, replacing what was known of it
	KindAside   Kind = "aside"   // Usage of a request whose reply is not kept
)

func (k Kind) inConversation() bool {
	switch k {
	case KindMove, KindRestore, KindPartial, KindChoices, KindQueue, KindUnqueue, KindSubtask, KindAside:
		return false
	}
	return true
}

// Entry is one line of the journal. It is never modified once appended.
type Entry struct {
	// ID is unique in its journal, and orders the transcript. It counts from 1.
	ID int `json:"id"`
	// Parent is the head at the time, or 0 at the root.
	Parent int       `json:"parent,omitzero"`
	Kind   Kind      `json:"kind"`
	Time   time.Time `json:"time"`

	To         int                 `json:"to,omitzero"`
	Text       string              `json:"text,omitzero"`
	Level      protocol.ItemKind   `json:"level,omitzero"`
	Message    *Message            `json:"message,omitzero"`
	Reply      *Reply              `json:"reply,omitzero"`
	Result     *Result             `json:"result,omitzero"`
	Compaction *Compaction         `json:"compaction,omitzero"`
	TurnEnd    *TurnEnd            `json:"turnEnd,omitzero"`
	Choices    *Choices            `json:"choices,omitzero"`
	Plan       []protocol.PlanStep `json:"plan,omitzero"`
	Workflow   *Workflow           `json:"workflow,omitzero"`
	Subtask    *Subtask            `json:"subtask,omitzero"`
	Usage      protocol.Usage      `json:"usage,omitzero"`
	// Data belongs to the package that appends the entry.
	Data json.RawMessage `json:"data,omitzero"`
}

// StartsTurn reports whether the entry is the message that began a turn.
func (e *Entry) StartsTurn() bool { return e.Kind == KindUser && !e.Message.Joins }

// whole reports whether the entry has the field that its kind needs.
func (e *Entry) whole() bool {
	switch e.Kind {
	case KindUser, KindQueue:
		return e.Message != nil
	case KindReply:
		return e.Reply != nil
	case KindResult, KindShell:
		return e.Result != nil
	case KindCompaction:
		return e.Compaction != nil
	case KindTurnEnd:
		return e.TurnEnd != nil
	case KindChoices:
		return e.Choices != nil
	case KindWorkflow:
		return e.Workflow != nil && e.Workflow.At >= 0 && e.Workflow.At < len(e.Workflow.Steps)
	case KindSubtask:
		return e.Subtask != nil
	}
	return e.Kind != ""
}

// tighten gives the entry texts of its own, since it is kept for as long as the
// session is open: those that it comes with hold on to larger buffers.
func (e *Entry) tighten() {
	if e.Result != nil {
		result := *e.Result
		result.Text = strings.Clone(result.Text)
		if at := strings.Index(result.Text, result.Shown); at >= 0 {
			result.Shown = result.Text[at : at+len(result.Shown)]
		}
		e.Result = &result
	}
	if e.Reply != nil {
		reply := *e.Reply
		reply.Parts = slices.Clone(reply.Parts)
		for i := range reply.Parts {
			part := &reply.Parts[i]
			part.Text, part.CallID, part.Tool = strings.Clone(part.Text), strings.Clone(part.CallID), strings.Clone(part.Tool)
		}
		e.Reply = &reply
	}
}

// Message is what a user sent.
type Message struct {
	Text   string           `json:"text"`
	Author string           `json:"author,omitzero"`
	Images []protocol.Image `json:"images,omitzero"`
	// Joins marks a message that goes into the running turn.
	Joins bool `json:"joins,omitzero"`
	// Dequeues are the queued messages that this one delivers. One line does
	// both, so a crash can neither lose a message nor send it twice.
	Dequeues []int `json:"dequeues,omitzero"`
	// Workflow names the workflow that is to carry the message out.
	Workflow string `json:"workflow,omitzero"`
	// Merges are the sub-tasks whose work the turn begins by taking in.
	Merges []string `json:"merges,omitzero"`
	// Report marks a message that only reports such work, and needs no reply.
	Report bool `json:"report,omitzero"`
}

// Result is what came of a tool call.
type Result struct {
	CallID string `json:"callId,omitzero"`
	// Text is what the model reads.
	Text string `json:"text"`
	// Shown is what the card shows, unless ShowsText says that it is Text.
	Shown     string            `json:"shown,omitzero"`
	ShowsText bool              `json:"showsText,omitzero"`
	Card      protocol.ToolCard `json:"card"`
	Images    []protocol.Image  `json:"images,omitzero"`
}

// Compaction replaces the context with one user message, Summary, followed by
// the messages from the entry KeepFrom on. Zero keeps none.
type Compaction struct {
	Summary  string         `json:"summary"`
	KeepFrom int            `json:"keepFrom,omitzero"`
	Usage    protocol.Usage `json:"usage,omitzero"`
}

// TurnEnd closes a turn.
type TurnEnd struct {
	Millis int64                 `json:"millis,omitzero"`
	Files  []protocol.FileChange `json:"files,omitzero"`
}

// Choices are what stays with a session. Each entry holds all of them.
type Choices struct {
	// Workspace is set once the session has followed its folder elsewhere.
	Workspace string `json:"workspace,omitzero"`
	Agent     string `json:"agent,omitzero"`
	Role      string `json:"role,omitzero"`
	Model     string `json:"model,omitzero"`
	Effort    string `json:"effort,omitzero"`
	QueueMode string `json:"queueMode,omitzero"`
	// Verbose is on, off or empty.
	Verbose string `json:"verbose,omitzero"`
	// Base is what a session's copy of the workspace was made from, while it has one.
	Base string `json:"base,omitzero"`
	// Ended is Completed or Canceled, until a new message reopens the task.
	Ended protocol.TaskState `json:"ended,omitzero"`
}
