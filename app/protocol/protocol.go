// Package protocol is the whole interface between the engine and its clients:
// commands go in, ordered events come out. Everything here is plain data that
// survives a round trip through JSON, so a client works the same in process
// and over a socket.
//
// Text in replies and events comes from users, models, files and commands. A
// client cleans it before it reaches a terminal.
package protocol

import "context"

// Release is the version of the program.
const Release = "0.1.0"

// Engine hands out connections to sessions.
type Engine interface {
	// Connect opens a session. It makes no request to a model server.
	Connect(ctx context.Context, options Options) (Conn, error)
}

// Conn is one client's view of one session at a time. Commands such as /clear
// and /resume move it to another session, which an EventReset announces.
type Conn interface {
	// Do runs a command. It may block on the disk, the network or a question,
	// and may be called from several goroutines at once.
	Do(ctx context.Context, command Command) (Reply, error)
	// Next waits for events and returns all that are pending, in order. The
	// first is an EventReset. It returns io.EOF once the connection is closed.
	// Events that a command caused are pending by the time its Do returns, and
	// pending events are returned even if ctx has ended.
	Next(ctx context.Context) ([]Event, error)
	Close() error
}

// ResumeLatest, as Options.Resume, picks the folder's latest session that has messages.
const ResumeLatest = "latest"

// Options says which session to open, and how. Empty fields take the
// session's stored values, then the user's settings.
type Options struct {
	Workspace string `json:"workspace"`
	Resume    string `json:"resume,omitempty"`
	// SessionKey names a session of the workspace, which is started if need be.
	SessionKey string `json:"sessionKey,omitempty"`
	// Ephemeral sessions leave nothing stored once they are closed.
	Ephemeral bool `json:"ephemeral,omitempty"`
	// Config is read in place of the default configuration file.
	Config string `json:"config,omitempty"`
	// Agent names one of the user's named agents.
	Agent string `json:"agent,omitempty"`

	Provider  string   `json:"provider,omitempty"`
	Model     string   `json:"model,omitempty"`
	APIKey    string   `json:"apiKey,omitempty"`
	APIURL    string   `json:"apiUrl,omitempty"`
	Fallbacks []string `json:"fallbacks,omitempty"`
	Effort    string   `json:"effort,omitempty"`
	// Verbose is on, off or empty.
	Verbose string `json:"verbose,omitempty"`
	Role    string `json:"role,omitempty"`
	// KeepModel is the "provider|model" that was chosen in the session before.
	// It is used in place of Model, while APIKey and APIURL stay with Provider.
	KeepModel string `json:"keepModel,omitempty"`

	// Servers are MCP servers of the client's own, by name. Where the user's
	// settings have the same name, those win.
	Servers map[string]ServerLaunch `json:"servers,omitempty"`

	Sandbox string `json:"sandbox,omitempty"`
	// Yes approves whatever would otherwise be asked.
	Yes bool `json:"yes,omitempty"`
	// Confined keeps a client to the sessions of its workspace, and out of those
	// that another client holds open under a looser policy than these options give.
	Confined bool `json:"confined,omitempty"`
	// Interactive is set by clients that can put a question to a person.
	Interactive bool `json:"interactive,omitempty"`
	// Choosing is set by a client that is about to send SaveSetup. A model that
	// can't be used, for whatever reason, is then no error.
	Choosing bool `json:"choosing,omitempty"`
	// Participant labels this client's messages.
	Participant string `json:"participant,omitempty"`
	// Environment is the client's own, as KEY=VALUE: keys are looked up in it
	// and commands start from it.
	Environment []string `json:"environment,omitempty"`
}

// ServerLaunch says how to reach an MCP server: by a Command or at a URL.
type ServerLaunch struct {
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
}
