package panels

import (
	"freegent/app/protocol"
	"freegent/panels/style"
)

// hint says what an action's key does just now.
type hint struct {
	action action
	does   string
}

// These stand for keys that can't be rebound.
const (
	hintSpace   action = "Space"
	hintDigits  action = "1…9"
	hintCommand action = "/"
	hintMerge   action = "/merge"
	hintFile    action = "@"
)

func pickerHints(enter string) []hint {
	return []hint{{actUp, "move"}, {actSend, enter}, {actClose, "close"}}
}

func (p *pager) hints() []hint {
	if p.length <= p.height {
		return []hint{{actClose, "close"}}
	}
	return []hint{{actUp, "scroll"}, {actPageUp, "page"}, {actClose, "close"}}
}

// hints returns the keys that matter now, given the pages in sight.
func (w *window) hints(pane, search, side page) []hint {
	_, completing := w.input.Menu()
	_, recalling := w.input.Search()
	switch {
	case w.focus == logArea && w.search != nil:
		return search.hints
	case w.focus == logArea:
		return []hint{{actUp, "scroll"}, {actSearch, "search"}, {actFold, "fold"}, {actNextArea, "input"}, {actQuit, "quit"}}
	case w.focus == sideArea:
		return side.hints
	case w.focus == panelArea:
		return pane.hints
	case recalling:
		return []hint{{"search-history", "earlier match"}, {actSend, "take it"}, {actClose, "cancel"}}
	case completing:
		return []hint{{actUp, "move"}, {actNextArea, "complete"}, {actClose, "close"}}
	case w.asking():
		return []hint{{actNextArea, "answer the question"}, {actClose, "later"}}
	case w.panel != nil && w.input.Empty():
		return pane.hints
	case w.panel != nil:
		return []hint{{actNextArea, "go to the panel"}, {actClose, "close it"}}
	case w.shell != nil:
		return []hint{{actInterrupt, "stop your command"}, {actFold, "fold"}, {"help", "help"}}
	case w.status.Busy():
		return []hint{{"stop", "stop"}, {"break", "break after this step"}, {actFold, "fold"}, {"agent", "agent"}, {"help", "help"}}
	case w.input.Empty() && w.isolated():
		return []hint{{hintMerge, "into the project"}, {hintCommand, "commands"}, {hintFile, "files"}, {"help", "help"}}
	case !w.input.Empty():
		return []hint{{"newline", "new line"}, {actEditor, "editor"}, {actInterrupt, "clear"}, {"help", "help"}}
	}
	return []hint{{hintCommand, "commands"}, {hintFile, "files"}, {"help", "help"}, {"model", "model"}, {"project", "project"}, {actInterrupt, "quit"}}
}

// hintRow draws as many of the hints as fit.
func (k *keymap) hintRow(hints []hint, width int) (row style.Line) {
	for _, h := range hints {
		key := k.label(h.action)
		switch h.action {
		case hintSpace, hintDigits, hintMerge, hintCommand, hintFile:
			key = string(h.action)
		case actUp:
			key += "/" + k.label(actDown)
		case actPageUp:
			key += "/" + k.label(actPageDown)
		}
		longer := join(row, label(" "+key, style.Accent), styled(" "+h.does+" ", style.Muted))
		if key != "" && longer.Width() <= width {
			row = longer
		}
	}
	return row
}

// sendOffer says what Enter does with the draft.
func (w *window) sendOffer() string {
	key := w.keys.label(actSend)
	_, _, isSlash := protocol.ParseSlash(w.input.Text())
	_, _, isShell := parseShell(w.input.Text())
	switch {
	case key == "" || w.pane() != nil && w.input.Empty():
		return ""
	case isSlash:
		return key + " to run"
	case isShell:
		return key + " to run in your shell"
	case w.answersByMessage():
		return key + " to answer"
	case w.status.Busy() && (w.status.QueueMode == "followup" || w.status.QueueMode == "collect"):
		return key + " to queue"
	case w.input.author != "":
		return key + " to send as " + w.input.author
	}
	return key + " to send"
}
