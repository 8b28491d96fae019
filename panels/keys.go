package panels

import "freegent/panels/composer"

// action is what a key asks for. Its name is the one that [keys] rebinds.
type action string

const (
	actSend         action = "send"
	actClose        action = "close"
	actInterrupt    action = "interrupt"
	actNextArea     action = "next-area"
	actPreviousArea action = "previous-area"
	actCompleteTask action = "complete-task"
	actFold         action = "fold"
	actEditor       action = "editor"
	actSuspend      action = "suspend"
	actRedraw       action = "redraw"
	actSaveDefault  action = "save-default"
	actSideTab      action = "side-tab"
	actParent       action = "parent-task"
	actWindow       action = "window"
	actQuit         action = "quit"

	actUp              = action(composer.Up)
	actDown            = action(composer.Down)
	actLeft            = action(composer.Left)
	actRight           = action(composer.Right)
	actPageUp   action = "page-up"
	actPageDown action = "page-down"
	actTop      action = "top"
	actBottom   action = "bottom"

	actSearch    action = "search"
	actFindOlder action = "find-older"
	actFindNewer action = "find-newer"

	// The wheel is no key, so these two are not in the table.
	actWheelUp   action = "wheel-up"
	actWheelDown action = "wheel-down"
)

// binding is one row of the key table.
type binding struct {
	action action
	// keys are the defaults, by their terminal.Key names, with spaces between.
	keys string
	help string
	// slash is the command that the key runs, if it has one.
	slash string
}

type keyGroup struct {
	title    string
	bindings []binding
}

// keyTable is the one table of keys: it dispatches them, and makes the Help
// panel and docs/keys.md. Where a key has several actions, the first that has
// something to do takes it.
var keyTable = []keyGroup{
	{"Basics", []binding{
		{actSend, "enter", "Send, or choose the marked row", ""},
		{action(composer.Newline), "ctrl+j shift+enter alt+enter", "New line", ""},
		{actClose, "esc", "Close what is open; twice in a turn: stop it", ""},
		{actInterrupt, "ctrl+c", "Break, then stop; idle: clear the draft, or quit", ""},
		{actNextArea, "tab", "Complete a /command or @file, or go to the next area", ""},
		{actPreviousArea, "shift+tab", "Go to the previous area", ""},
	}},
	{"Panels", []binding{
		{"model", "alt+m", "Model", "model"},
		{"role", "alt+r", "Role", "role"},
		{"agent", "alt+a", "Agent", "agent"},
		{"project", "alt+p", "Project", "project"},
		{"tasks", "alt+t", "Tasks", "tasks"},
		{"settings", "alt+s", "Settings", "settings"},
		{"help", "alt+h f1 ?", "Help", "help"},
		{actSideTab, "f2", "Next side tab: Task, Plan, Trace, hidden", ""},
		{actParent, "f4", "Back to the parent task", ""},
		{actSaveDefault, "ctrl+s", "In Model: choose it, and make it the default", ""},
	}},
	{"The turn", []binding{
		{"stop", "alt+x", "Stop now", "stop"},
		{"break", "alt+b", "Break after this step", "break"},
		{"retry", "alt+u", "Retry the last turn", "retry"},
		{actCompleteTask, "ctrl+d", "On an empty line: complete the task", "complete"},
	}},
	{"Windows", []binding{
		{"new-session", "alt+n", "New session, in a new window", "new"},
		{actWindow, "alt+1 alt+2 alt+3 alt+4 alt+5 alt+6 alt+7 alt+8 alt+9", "Go to that window, from 1 to 9", "window"},
	}},
	{"Moving", []binding{
		{actUp, "up k", "Up: the caret, the marker or the log", ""},
		{actDown, "down j", "Down: the caret, the marker or the log", ""},
		{actPageUp, "pgup", "A page up", ""},
		{actPageDown, "pgdown", "A page down", ""},
		{actTop, "home g", "On an empty line: to the top", ""},
		{actBottom, "end G", "On an empty line: to the bottom", ""},
	}},
	{"The log", []binding{
		{actFold, "ctrl+o", "Fold or unfold tool cards", ""},
		{actSearch, "/", "Search the log", ""},
		{actFindOlder, "n", "Earlier match", ""},
		{actFindNewer, "N", "Later match", ""},
	}},
	{"The input line", []binding{
		{action(composer.Earlier), "ctrl+p", "Earlier input", ""},
		{action(composer.Later), "ctrl+n", "Later input", ""},
		{action(composer.SearchHistory), "ctrl+r", "Search earlier input", ""},
		{actEditor, "ctrl+g", "Edit the draft in $EDITOR", ""},
		{action(composer.Undo), "ctrl+_ ctrl+/ ctrl+-", "Undo", ""},
		{action(composer.Redo), "alt+_ alt+/", "Redo", ""},
		{actLeft, "left ctrl+b", "Left; in Project: close the folder", ""},
		{actRight, "right ctrl+f", "Right; in Project: open the folder", ""},
		{action(composer.WordLeft), "ctrl+left alt+left", "A word left", ""},
		{action(composer.WordRight), "ctrl+right alt+right alt+f", "A word right", ""},
		{action(composer.LineStart), "ctrl+a home", "To the start of the line", ""},
		{action(composer.LineEnd), "ctrl+e end", "To the end of the line", ""},
		{action(composer.TextStart), "ctrl+home", "To the start of the draft", ""},
		{action(composer.TextEnd), "ctrl+end", "To the end of the draft", ""},
		{action(composer.Backspace), "backspace shift+backspace ctrl+h", "Delete backwards", ""},
		{action(composer.Delete), "delete ctrl+d", "Delete forwards", ""},
		{action(composer.KillToSpace), "ctrl+w", "Cut back to a space", ""},
		{action(composer.KillWordLeft), "alt+backspace ctrl+backspace", "Cut the word before the caret", ""},
		{action(composer.KillWordRight), "alt+d ctrl+delete", "Cut the word after the caret", ""},
		{action(composer.KillToStart), "ctrl+u", "Cut to the start of the line", ""},
		{action(composer.KillToEnd), "ctrl+k", "Cut to the end of the line", ""},
		{action(composer.Yank), "ctrl+y", "Put back what was cut", ""},
		{action(composer.Transpose), "ctrl+t", "Swap two characters", ""},
	}},
	{"The program", []binding{
		{actRedraw, "ctrl+l", "Draw the screen anew", ""},
		{actSuspend, "ctrl+z", "Suspend", ""},
		{actQuit, "q", "Quit", "exit"},
	}},
}
