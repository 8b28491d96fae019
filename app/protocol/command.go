package protocol

// Command is a slash command that the engine runs, or one of the commands below.
type Command struct {
	Name string `json:"name"`
	// Text is the message, or whatever followed the slash command's name.
	Text string `json:"text,omitempty"`

	// Images go with a Send, beside those that its text names.
	Images []Attachment `json:"images,omitempty"`

	Answer  *Answer   `json:"answer,omitempty"`
	Restore *Restore  `json:"restore,omitempty"`
	Shell   *ShellRun `json:"shell,omitempty"`
	Setup   *Setup    `json:"setup,omitempty"`
}

// Commands that have no slash form.
const (
	// Send starts a turn with Text, or queues it during one. It returns once
	// the message is on disk, with Reply.MessageID. While the agent's own
	// question is pending, an interactive client's Text answers it instead.
	Send = "send"
	// Withdraw drops the message whose id is Text from the queue, or stops the
	// turn that has taken it and returns when that has ended. Other turns go on.
	Withdraw = "withdraw"
	// SendAnswer settles the pending question with Answer.
	SendAnswer = "answer"
	// AddShellRun adds Shell, a command that the user ran, to the chat.
	AddShellRun = "shell-run"
	// OpenSession moves the connection to the session whose id is Text.
	OpenSession = "open-session"
	// RestorePoint goes to the point of the history that Restore names.
	RestorePoint = "restore-point"
	// NewIsolated starts an empty sub-task in a copy of the workspace, for a
	// window of its own, and returns Reply.SessionID to connect to.
	NewIsolated = "new-isolated"
	// Dismiss says that the user is done with the session, so that its work ends
	// when its last client leaves, even in an engine that outlives its clients.
	// It asks what is to become of unmerged work, and may set Reply.Declined.
	Dismiss = "dismiss"
	// ListDetached fills Reply.Sessions with the workspace's sessions that a
	// screen left open and no client shows, oldest first.
	ListDetached = "list-detached"
	// SaveSetup stores the first-run choice in Setup and starts using it.
	SaveSetup = "save-setup"

	// ListModels fills Reply.Models from what is already known.
	ListModels = "list-models"
	// RefreshModels is ListModels after asking the servers.
	RefreshModels = "refresh-models"
	// ListProviders fills Reply.Providers, for the first-run page.
	ListProviders = "list-providers"
	// FindLocalModels fills Reply.Models from servers running on this machine.
	FindLocalModels = "find-local-models"
	// ListRoles fills Reply.Roles.
	ListRoles = "list-roles"
	// ListSettings fills Reply.Settings.
	ListSettings = "list-settings"
	// ListSessions fills Reply.Sessions with this folder's, newest first.
	ListSessions = "list-sessions"
	// ListTasks fills Reply.Sessions with this folder's open tasks, each
	// followed by its sub-tasks.
	ListTasks = "list-tasks"
	// ListHistory fills Reply.History, oldest first.
	ListHistory = "list-history"
	// ShowPoint fills Reply.Diff with the changes of the turn whose id is Text.
	ShowPoint = "show-point"
	// ListTrace fills Reply.Trace with the latest rows, oldest first.
	ListTrace = "list-trace"
	// ListFolder fills Reply.Files with the entries of the workspace folder
	// Text. From then on the connection receives EventFiles.
	ListFolder = "list-folder"
	// FindFiles fills Reply.Files with the best fuzzy matches for Text.
	FindFiles = "find-files"
	// PreviewFile fills Reply.Diff if this session changed the file Text, else
	// Reply.Text with the start of the file.
	PreviewFile = "preview-file"
	// LoadImage fills Reply.Data with the image whose id is Text.
	LoadImage = "load-image"
)

// Attachment is a picture that need not be a file.
type Attachment struct {
	Name string `json:"name"`
	Data []byte `json:"data"`
}

// Restore names a point of the history and what to take back to it.
type Restore struct {
	// Point is a HistoryPoint's id. The state before that turn is restored,
	// or with After the state that it left.
	Point string `json:"point"`
	After bool   `json:"after,omitempty"`
	Files bool   `json:"files,omitempty"`
	Chat  bool   `json:"chat,omitempty"`
}

// ShellRun is a finished command of the user's own.
type ShellRun struct {
	Command  string `json:"command"`
	Output   string `json:"output"`
	ExitCode int    `json:"exitCode"`
	Millis   int64  `json:"millis"`
}

// Setup is the choice made on the first-run page: a model that
// FindLocalModels found, or a provider with its key.
type Setup struct {
	Model    string `json:"model,omitempty"`
	Provider string `json:"provider,omitempty"`
	Key      string `json:"key,omitempty"`
}

// MaxMessage is the longest message, in bytes.
const MaxMessage = 4 << 20
