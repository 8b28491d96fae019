package protocol

// EventKind says which fields of an Event are set.
type EventKind string

// The kinds of event.
const (
	// EventReset replaces the whole transcript with Items, and carries Status.
	EventReset EventKind = "reset"
	// EventItem appends Item, or replaces the item that has its id.
	EventItem EventKind = "item"
	// EventDelta appends Text to the Text of the live item ID. Neighbouring
	// deltas may arrive merged, and a flood of command output may lose its
	// start: the EventItem that ends the item has the text that counts.
	EventDelta EventKind = "delta"
	// EventRemove withdraws the live item ID, as when a request is retried.
	EventRemove EventKind = "remove"
	// EventStatus carries the whole Status.
	EventStatus EventKind = "status"
	// EventTurnEnd carries Turn.
	EventTurnEnd EventKind = "turn-end"
	// EventFiles says that listings of the workspace are out of date.
	EventFiles EventKind = "files"
)

// Event is one change to what a client shows. Clients share what it points
// to, so they must not modify it.
type Event struct {
	Kind   EventKind   `json:"kind"`
	ID     string      `json:"id,omitempty"`
	Text   string      `json:"text,omitempty"`
	Item   *Item       `json:"item,omitempty"`
	Items  []Item      `json:"items,omitempty"`
	Status *Status     `json:"status,omitempty"`
	Turn   *TurnResult `json:"turn,omitempty"`
}

// ItemKind says how an Item's text is meant.
type ItemKind string

// The kinds of item.
const (
	ItemUser      ItemKind = "user"      // plain text by Author
	ItemAssistant ItemKind = "assistant" // Markdown
	ItemReasoning ItemKind = "reasoning" // plain text, shown folded
	ItemTool      ItemKind = "tool"      // Text is the output of Tool
	ItemNotice    ItemKind = "notice"    // plain text from freegent
	ItemWarning   ItemKind = "warning"
	ItemError     ItemKind = "error"
	ItemDiff      ItemKind = "diff"    // a unified diff of any number of files
	ItemChanges   ItemKind = "changes" // Files, which a turn changed
)

// Item is one element of the transcript.
type Item struct {
	ID     string   `json:"id"`
	Kind   ItemKind `json:"kind"`
	Text   string   `json:"text,omitempty"`
	Author string   `json:"author,omitempty"`
	// Passing marks a notice that holds for now, and is not stored.
	Passing bool `json:"passing,omitempty"`
	// Live is set while the text is still growing.
	Live   bool         `json:"live,omitempty"`
	Tool   *ToolCard    `json:"tool,omitempty"`
	Images []Image      `json:"images,omitempty"`
	Files  []FileChange `json:"files,omitempty"`
}

// ToolCard describes one tool call, or a command that the user ran.
type ToolCard struct {
	Name string `json:"name"`
	// Subject is the path, pattern or command. Paths in the workspace are relative.
	Subject string `json:"subject,omitempty"`
	Failed  bool   `json:"failed,omitempty"`
	// ExitCode is set for a command that ran to its end.
	ExitCode *int  `json:"exitCode,omitempty"`
	Millis   int64 `json:"millis,omitempty"`
	// Diff is the unified diff of a file tool's change.
	Diff    string `json:"diff,omitempty"`
	Added   int    `json:"added,omitempty"`
	Removed int    `json:"removed,omitempty"`
}

// Image is a picture that LoadImage can fetch.
type Image struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	MIME string `json:"mime"`
}

// TurnResult sums up a turn that has ended.
type TurnResult struct {
	// MessageIDs are the ids that Send returned for the messages that it took.
	MessageIDs []string `json:"messageIds"`
	// Final is the last reply.
	Final   string `json:"final,omitempty"`
	Stopped bool   `json:"stopped,omitempty"`
	Error   *Error `json:"error,omitempty"`

	Steps  int          `json:"steps"`
	Usage  Usage        `json:"usage"`
	Millis int64        `json:"millis"`
	Files  []FileChange `json:"files,omitempty"`
	// Denied lists the requests that were refused.
	Denied []string `json:"denied,omitempty"`
}
