package protocol

import "time"

// TaskState is where a session stands as a task.
type TaskState string

// The states of a task.
const (
	Working       TaskState = "WORKING"
	InputRequired TaskState = "INPUT_REQUIRED"
	Completed     TaskState = "COMPLETED"
	Canceled      TaskState = "CANCELED"
)

// Ended reports whether the task has been completed or cancelled.
func (s TaskState) Ended() bool { return s == Completed || s == Canceled }

// Status is everything about a session but its transcript.
type Status struct {
	SessionID string    `json:"sessionId"`
	Workspace string    `json:"workspace"`
	State     TaskState `json:"state"`

	// SessionKey is set for a session that was started under one.
	SessionKey string `json:"sessionKey,omitempty"`
	// Isolated is set if Workspace is a copy, whose changes /merge hands back.
	Isolated bool `json:"isolated,omitempty"`
	// Title is the opening message, on one line.
	Title string `json:"title,omitempty"`
	// Parent is the session whose sub-task this one is.
	Parent   string     `json:"parent,omitempty"`
	Subtasks []Subtask  `json:"subtasks,omitempty"`
	Plan     []PlanStep `json:"plan,omitempty"`
	// Workflow names the workflow whose steps Plan holds, if it does.
	Workflow string `json:"workflow,omitempty"`

	// Agent is the one in use of the named Agents.
	Agent  string   `json:"agent"`
	Agents []string `json:"agents"`
	Role   string   `json:"role"`
	// Model is "provider|model". It is empty until a first model is set up.
	Model  string      `json:"model"`
	Effort string      `json:"effort,omitempty"`
	Tools  []string    `json:"tools,omitempty"`
	MCP    []MCPServer `json:"mcp,omitempty"`
	// Sandbox is the mode in force.
	Sandbox string `json:"sandbox"`

	// Offline is set by a gateway's client while it tries to connect again.
	Offline bool `json:"offline,omitempty"`

	// TurnStarted is zero while no turn runs.
	TurnStarted time.Time `json:"turnStarted,omitzero"`
	// Activity says what the turn is doing now, such as "running shell".
	Activity string `json:"activity,omitempty"`
	// WaitingUntil is set while the turn waits to ask a model again.
	WaitingUntil time.Time `json:"waitingUntil,omitzero"`
	// Breaking is set once the turn has been asked to end after this step.
	Breaking bool `json:"breaking,omitempty"`

	// Steps, Usage and Millis add up the whole session.
	Steps  int   `json:"steps"`
	Usage  Usage `json:"usage"`
	Millis int64 `json:"millis"`
	// Rate is the output tokens a second of the latest reply.
	Rate float64 `json:"rate,omitempty"`
	// Context is how many tokens of the model's Window are in use. Window is
	// zero while it is unknown.
	Context int `json:"context"`
	Window  int `json:"window"`

	Queue []QueuedMessage `json:"queue,omitempty"`
	// QueueMode is followup, steer, collect or interrupt.
	QueueMode string    `json:"queueMode"`
	Question  *Question `json:"question,omitempty"`
	Jobs      []Job     `json:"jobs,omitempty"`

	Screen ScreenSettings `json:"screen"`
}

// Busy reports whether a turn is running.
func (s *Status) Busy() bool { return !s.TurnStarted.IsZero() }

// Usage counts tokens and their cost. Input includes Cached.
type Usage struct {
	Input  int `json:"input"`
	Output int `json:"output"`
	Cached int `json:"cached"`
	// Cost is in US dollars, and zero where the price is unknown.
	Cost float64 `json:"cost,omitempty"`
}

// Plus returns the sum of the two.
func (u Usage) Plus(other Usage) Usage {
	return Usage{u.Input + other.Input, u.Output + other.Output, u.Cached + other.Cached, u.Cost + other.Cost}
}

// Minus returns what was used since earlier.
func (u Usage) Minus(earlier Usage) Usage {
	return Usage{u.Input - earlier.Input, u.Output - earlier.Output, u.Cached - earlier.Cached, u.Cost - earlier.Cost}
}

// QueuedMessage is a message that waits. Commands number the queue from 1.
type QueuedMessage struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// When says when it will be sent, such as "after this turn".
	When string `json:"when"`
	// Held is set if it waits for /queue N, as after a stop or a failure.
	Held bool `json:"held,omitempty"`
}

// Job is a command that runs in the background.
type Job struct {
	ID      string `json:"id"`
	Command string `json:"command"`
}

// ScreenSettings are the user's settings that only a screen acts on.
type ScreenSettings struct {
	// Theme is auto, dark or light.
	Theme string `json:"theme"`
	Mouse bool   `json:"mouse"`
	// Notify is bell, desktop or off.
	Notify  string `json:"notify"`
	Verbose bool   `json:"verbose,omitempty"`
	// Keys maps an action's name to the keys that replace its default ones,
	// separated by commas.
	Keys map[string]string `json:"keys,omitempty"`
}
