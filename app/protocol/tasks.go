package protocol

import "time"

// Subtask is a session that works for another. OpenSession opens it, also
// during a turn, and so it does the parent.
type Subtask struct {
	ID    string    `json:"id"`
	Title string    `json:"title"`
	Role  string    `json:"role"`
	State TaskState `json:"state"`
}

// The states of a PlanStep.
const (
	StepPending = "pending"
	StepActive  = "active"
	StepDone    = "done"
	StepFailed  = "failed"
)

// PlanStep is a step of the agent's plan, or of a workflow.
type PlanStep struct {
	Text  string `json:"text"`
	State string `json:"state"`
}

// TraceRow is one model request or tool call.
type TraceRow struct {
	Time time.Time `json:"time"`
	// Request tells a model request, whose Name is the model, from a tool call.
	Request bool   `json:"request,omitempty"`
	Name    string `json:"name"`
	Subject string `json:"subject,omitempty"`
	Millis  int64  `json:"millis"`
	Usage   Usage  `json:"usage,omitzero"`
	Failed  bool   `json:"failed,omitempty"`
}

// MCPServer is how one of the user's MCP servers stands.
type MCPServer struct {
	Name string `json:"name"`
	// State is a few words, such as "starting", "12 tools" or why it failed.
	State  string `json:"state"`
	Failed bool   `json:"failed,omitempty"`
}
