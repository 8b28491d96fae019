package protocol

import (
	"slices"
	"strings"
	"unicode"
)

// Slash describes a slash command.
type Slash struct {
	Name    string
	Aliases []string
	Args    string
	Help    string
	// Idle commands are refused during a turn.
	Idle bool
	// Screen commands are carried out by the client. The engine runs the
	// others, as a Command of that name.
	Screen bool
	// Panel commands open a panel when they have no argument.
	Panel bool
	// Multiline commands are recognised in input of several lines too.
	Multiline bool
}

// Slashes is the one table of slash commands, in the order that help lists them.
var Slashes = []Slash{
	{Name: "help", Help: "Show keys and commands", Screen: true},
	{Name: "rewind", Args: "[N]", Help: "Take back the last N turns: files and chat", Idle: true},
	{Name: "redo", Help: "Return to the state before the last rewind", Idle: true},
	{Name: "history", Help: "Pick any earlier turn or abandoned branch to restore", Idle: true, Screen: true},
	{Name: "diff", Args: "[session]", Help: "Show what the last turn, or the session, changed"},
	{Name: "retry", Help: "Rewind the last turn and send its message again", Idle: true},
	{Name: "stop", Aliases: []string{"abort"}, Help: "Stop the turn now", Multiline: true},
	{Name: "break", Help: "End the turn after this step"},
	{Name: "clear", Help: "Start a fresh session", Idle: true},
	{Name: "compact", Help: "Summarise the history to free the context window", Idle: true},
	{Name: "resume", Args: "[N]", Help: "List this folder's sessions, or switch to number N"},
	{Name: "sessions", Help: "Pick one of this folder's sessions", Screen: true},
	{Name: "export", Args: "[FILE]", Help: "Write the chat to a Markdown file in the workspace"},
	{Name: "model", Args: "[NAME [--save]]", Help: "Switch the model; --save makes it the default", Panel: true},
	{Name: "role", Args: "[NAME]", Help: "Switch the role", Panel: true},
	{Name: "agent", Args: "[NAME]", Help: "Show what the agent is doing, or switch to a named agent", Panel: true},
	{Name: "effort", Args: "[off|low|medium|high]", Help: "Show or set the reasoning effort"},
	{Name: "set", Args: "[KEY [VALUE]]", Help: "Save a setting; without a value, go back to its default", Panel: true},
	{Name: "settings", Help: "Show every setting", Screen: true},
	{Name: "project", Help: "Show the file tree", Screen: true},
	{Name: "tasks", Help: "Show this folder's open tasks and background jobs", Screen: true},
	{Name: "queue", Args: "[N|followup|steer|collect|interrupt]", Help: "Put message N back to waiting, or set what a message sent mid-turn does"},
	{Name: "steer", Args: "N|TEXT", Help: "Stop the turn and send queued message N, or add TEXT before the next request"},
	{Name: "cancel", Args: "[N]", Help: "Drop queued message N, or cancel the task"},
	{Name: "btw", Args: "TEXT", Help: "Ask a side question that stays out of the history", Multiline: true},
	{Name: "status", Help: "Show the state, model and effort"},
	{Name: "context", Help: "Show what fills the context window"},
	{Name: "sub-task", Args: "TEXT", Help: "Start a sub-task with its own history; completing it hands its work back"},
	{Name: "run", Args: "[WORKFLOW [TEXT]]", Help: "Run a workflow, or resume the one that was interrupted"},
	{Name: "complete", Help: "Mark the task as completed", Idle: true},
	{Name: "new", Args: "[--isolated]", Help: "Open another session in a new window; --isolated works in a copy of the project", Screen: true},
	{Name: "window", Args: "N", Help: "Go to window N", Screen: true},
	{Name: "split", Args: "[N]", Help: "Show two windows at once, or go back to one", Screen: true},
	{Name: "merge", Help: "Bring an isolated window's changes into the project", Idle: true},
	{Name: "close", Help: "Close this window", Screen: true},
	{Name: "detach", Help: "Leave the screen, and let the work go on (under freegent attach)", Screen: true},
	{Name: "question", Help: "Reopen the pending question", Screen: true},
	{Name: "verbose", Args: "on|off", Help: "Unfold or fold tool output"},
	{Name: "copy", Help: "Copy the last reply", Screen: true},
	{Name: "browser-setup", Args: "[inspect|install|verify]", Help: "Prepare the browser extension, with which you share tabs", Screen: true},
	{Name: "exit", Help: "Quit", Screen: true},
}

// FindSlash looks a command up by its name or an alias, in any letter case.
func FindSlash(name string) (Slash, bool) {
	name = strings.ToLower(name)
	for _, slash := range Slashes {
		if slash.Name == name || slices.Contains(slash.Aliases, name) {
			return slash, true
		}
	}
	return Slash{}, false
}

// ParseSlash recognises a slash command in what the user typed. Anything
// else, such as an unknown /word or a pasted block, is a message.
func ParseSlash(input string) (slash Slash, args string, ok bool) {
	name, ok := strings.CutPrefix(strings.TrimLeft(input, " \t"), "/")
	if !ok {
		return Slash{}, "", false
	}
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		name, args = name[:end], name[end:]
	}
	slash, ok = FindSlash(name)
	if !ok || strings.ContainsAny(input, "\r\n") && !slash.Multiline {
		return Slash{}, "", false
	}
	return slash, strings.TrimSpace(args), true
}
