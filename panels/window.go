package panels

import (
	"cmp"
	"slices"
	"time"

	"freegent/app/protocol"
	"freegent/panels/composer"
	"freegent/panels/style"
	"freegent/panels/terminal"
	"freegent/panels/transcript"
)

// area is a part of a window. These can have the focus.
type area string

const (
	inputArea area = "input"
	logArea   area = "log"
	panelArea area = "panel"
	sideArea  area = "side"
)

// window is all that the screen keeps for one session.
type window struct {
	*session
	keys  *keymap
	input *inputLine
	focus area

	// panel is the open one, and panelName the command that opens it.
	panel     panel
	panelName string
	// question is set while one is pending. An open panel goes before it.
	question *questionPrompt
	side     sidePane
	rate     liveRate
	// search is set while the log is being searched.
	search *logSearch
	// shell is set while a command of the user's own runs.
	shell *shellRun

	// configuring keeps the first-run page open although there is a model.
	configuring bool
	// firstSession is the one that the window was opened on.
	firstSession string
	// news is the turn that has ended while the window was out of sight.
	news *protocol.TurnResult

	// flash takes the place of the key hints until the next key.
	flash style.Line
	// logHeight and logOrigin are the log's in the last frame.
	logOrigin terminal.Point
	logHeight int
	guards
}

func newWindow(link *link, keys *keymap, input *inputLine) *window {
	w := &window{session: &session{link: link, log: transcript.New()}, keys: keys, input: input, focus: inputArea}
	w.side.session = w.session
	w.replied = func(reply protocol.Reply) {
		if reply.Recall != "" {
			w.input.Remember(reply.Recall)
			w.say(w.keys.label(action(composer.Earlier))+" brings your message back", style.Accent)
		}
		w.refreshPanel()
	}
	return w
}

// apply takes in one of the engine's events.
func (w *window) apply(event protocol.Event) {
	w.log.Apply(event)
	w.rate.apply(event, time.Now())
	if event.Status != nil {
		w.setStatus(*event.Status)
	}
	switch event.Kind {
	case protocol.EventReset:
		w.search = nil
		w.side.show(w.side.tab)
		w.refreshPanel()
	case protocol.EventItem:
		if event.Item != nil && !event.Item.Live {
			w.side.refresh()
		}
	case protocol.EventTurnEnd:
		w.news = event.Turn
		w.side.refresh()
		w.refreshPanel()
		if w.stopOffered {
			w.stopOffered, w.flash = false, nil
		}
	case protocol.EventFiles:
		if w.panelName == "project" || w.panelName == "role" {
			w.refreshPanel()
		}
	}
}

func (w *window) setStatus(status protocol.Status) {
	old := w.status
	w.status, w.firstSession = status, cmp.Or(w.firstSession, status.SessionID)
	if status.Screen.Verbose != old.Screen.Verbose {
		w.log.SetUnfolded(status.Screen.Verbose)
	}
	w.followQuestion()
	switch {
	case status.Model == "" && (old.Model != "" || old.State == ""):
		w.open("model")
	case status.Model != "" && w.panelName == firstRun && !w.configuring:
		w.closePanel()
	case status.Model != old.Model || status.State != old.State || !status.WaitingUntil.Equal(old.WaitingUntil),
		!slices.Equal(status.Subtasks, old.Subtasks) || !slices.Equal(status.Plan, old.Plan):
		w.refreshPanel()
	}
}

// followQuestion opens and closes the prompt as the status has it.
func (w *window) followQuestion() {
	pending := w.status.Question
	if pending == nil && w.question == nil || pending != nil && w.question != nil && pending.ID == w.question.question.ID {
		return
	}
	if w.panel == nil && w.focus == panelArea {
		w.focus = inputArea
	}
	w.question, w.draftPredatesQuestion = nil, false
	if pending == nil {
		return
	}
	w.question, w.draftPredatesQuestion = newQuestionPrompt(w.session, pending), !w.input.Empty()
	w.focusQuestion()
}

// focusQuestion gives the prompt the keys, unless they may be on their way to the draft.
func (w *window) focusQuestion() {
	if w.asking() && w.focus == inputArea && w.input.Empty() && (time.Since(w.lastEdit) > typingPause || w.asksForSecret()) {
		w.focus = panelArea
	}
}

// pane returns what is open under the log, or nil.
func (w *window) pane() panel {
	if w.panel == nil && w.question != nil && !w.question.folded {
		return w.question
	}
	return w.panel
}

func (w *window) asking() bool { return w.panel == nil && w.pane() != nil }

const firstRun = "first-run"

// open shows the panel that a slash command names.
func (w *window) open(name string) {
	if name == "model" && w.status.Model == "" {
		name = firstRun
	}
	switch name {
	case "model":
		w.present(name, newModelPanel(w.session), panelArea)
	case "role":
		w.present(name, &rolePanel{session: w.session}, inputArea)
	case "agent":
		w.present(name, &agentPanel{session: w.session}, inputArea)
	case "project":
		w.present(name, newProjectPanel(w.session), inputArea)
	case "tasks":
		w.present(name, &tasksPanel{session: w.session}, inputArea)
	case "settings", "set":
		w.present("settings", &settingsPanel{session: w.session}, inputArea)
	case "help":
		w.present(name, &helpPanel{keys: w.keys}, inputArea)
	case "sessions":
		w.present(name, newSessionPicker(w.session), panelArea)
	case "history":
		w.present(name, &historyPicker{session: w.session}, panelArea)
	case firstRun:
		w.present(name, &firstRunPage{session: w.session}, panelArea)
	}
}

func (w *window) present(name string, p panel, focus area) {
	w.endSearch()
	w.panel, w.panelName, w.focus = p, name, focus
	p.refresh()
}

func (w *window) closePanel() { w.panel, w.panelName, w.focus = nil, "", inputArea }

func (w *window) refreshPanel() {
	if w.panel != nil {
		w.panel.refresh()
	}
}

// reopenQuestion brings the prompt back, with the focus.
func (w *window) reopenQuestion() {
	if w.question == nil {
		w.note(protocol.ItemNotice, "No question is pending.")
		return
	}
	w.closePanel()
	w.question.folded, w.focus = false, panelArea
}

func (w *window) nextSideTab() {
	if w.side.show(w.side.tab + 1); w.side.tab == noTab && w.focus == sideArea {
		w.focus = inputArea
	}
}

func (w *window) openParent() {
	if w.status.Parent == "" {
		w.say("This is no sub-task, so it has no parent", style.Muted)
		return
	}
	w.run(protocol.Command{Name: protocol.OpenSession, Text: w.status.Parent})
}

// say shows a message in place of the key hints.
func (w *window) say(text string, look style.Style) { w.flash = label(" "+text, look) }
