package protocol

import "time"

// Reply is a command's answer to the client that sent it. What every client
// of the session should see arrives as events instead.
type Reply struct {
	// Text is plain text to show, unless Markdown is set.
	Text     string `json:"text,omitempty"`
	Markdown bool   `json:"markdown,omitempty"`
	// Diff is a unified diff of any number of files.
	Diff string `json:"diff,omitempty"`
	// Recall is a message that a rewind took back, for the input history.
	Recall    string `json:"recall,omitempty"`
	MessageID string `json:"messageId,omitempty"`
	SessionID string `json:"sessionId,omitempty"`
	// Declined is set when the user, being asked, called the command off.
	Declined bool   `json:"declined,omitempty"`
	Data     []byte `json:"data,omitempty"`

	Models    []ModelInfo    `json:"models,omitempty"`
	Providers []ProviderInfo `json:"providers,omitempty"`
	Roles     []RoleInfo     `json:"roles,omitempty"`
	Settings  []SettingInfo  `json:"settings,omitempty"`
	Sessions  []SessionInfo  `json:"sessions,omitempty"`
	History   []HistoryPoint `json:"history,omitempty"`
	Trace     []TraceRow     `json:"trace,omitempty"`
	Files     []FileInfo     `json:"files,omitempty"`
}

// ModelInfo describes one model, or a provider that can't be used.
type ModelInfo struct {
	// Name is "provider|model", as /model takes it.
	Name   string `json:"name"`
	Window int    `json:"window,omitempty"`
	// Prices are US dollars per million tokens, and zero when unknown.
	InputPrice  float64 `json:"inputPrice,omitempty"`
	OutputPrice float64 `json:"outputPrice,omitempty"`
	// Featured models are shown before the list is unfolded.
	Featured bool `json:"featured,omitempty"`
	// Rotation is the model's place in the rotation from 1, or 0.
	Rotation     int       `json:"rotation,omitempty"`
	CoolingUntil time.Time `json:"coolingUntil,omitzero"`
	// Problem says why it can't be used now.
	Problem string `json:"problem,omitempty"`
}

// ProviderInfo is a provider that takes a key.
type ProviderInfo struct {
	ID          string `json:"id"`
	KeyVariable string `json:"keyVariable"`
	// HasKey is set if a key of its is known.
	HasKey bool `json:"hasKey,omitempty"`
}

// RoleInfo describes a role, or a role file that could not be read.
type RoleInfo struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Workflow marks a workflow, which /role and /run both take.
	Workflow bool `json:"workflow,omitempty"`
	// Origin is "built-in" or the file's path.
	Origin string `json:"origin"`
	// Problem gives a broken file's line and cause.
	Problem string `json:"problem,omitempty"`
}

// SettingInfo is one setting as it is in force.
type SettingInfo struct {
	Key         string `json:"key"`
	Value       string `json:"value"`
	Origin      string `json:"origin"`
	Description string `json:"description"`
}

// SessionInfo is one stored session.
type SessionInfo struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Messages  int       `json:"messages"`
	Workspace string    `json:"workspace"`
	Updated   time.Time `json:"updated"`
	State     TaskState `json:"state"`
	// Parent is set for a sub-task.
	Parent string `json:"parent,omitempty"`
	// PlanDone of PlanSteps are done.
	PlanDone  int `json:"planDone,omitempty"`
	PlanSteps int `json:"planSteps,omitempty"`
}

// HistoryPoint is one turn, on the present branch or an abandoned one.
type HistoryPoint struct {
	ID string `json:"id"`
	// Parent is the turn before it, and empty for a first turn.
	Parent    string       `json:"parent,omitempty"`
	Message   string       `json:"message"`
	Time      time.Time    `json:"time"`
	Abandoned bool         `json:"abandoned,omitempty"`
	Files     []FileChange `json:"files,omitempty"`
}

// FileChange sums up what happened to one file.
type FileChange struct {
	Path    string `json:"path"`
	Added   int    `json:"added,omitempty"`
	Removed int    `json:"removed,omitempty"`
}

// FileInfo is an entry of the workspace, with a relative, slash-separated path.
type FileInfo struct {
	Path   string `json:"path"`
	Folder bool   `json:"folder,omitempty"`
	// Changed marks a file that this session changed, or a folder that holds one.
	Changed bool `json:"changed,omitempty"`
}
