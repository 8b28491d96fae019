package panels

import (
	"slices"
	"time"

	"freegent/panels/composer"
	"freegent/panels/style"
)

// field returns the small text field that has the focus, or nil.
func (w *window) field() *composer.Editor {
	switch {
	case w.focus == logArea && w.search != nil && w.search.editing:
		return w.search.query
	case w.focus == panelArea:
		return w.pane().field()
	}
	return nil
}

// typed offers a key's text to whatever has the focus. Where nothing takes
// text, letters are keys, and it reports false.
func (w *window) typed(text string) bool {
	if w.asksForSecret() && w.input.Empty() {
		w.focus = panelArea
	}
	if w.focus == panelArea && w.settle(w.pane().typed(text)) {
		return true
	}
	if w.focus != inputArea && w.field() == nil && (w.focus != panelArea || !w.asking()) {
		return false
	}
	// No model's name starts with a slash, so that is the start of a command.
	if text == "/" && w.panelName == "model" && w.focus == panelArea && w.field().Empty() {
		w.focus = inputArea
	}
	w.insert(text, textField.Type)
	return true
}

func (w *window) paste(text string) {
	w.flash, w.stopOffered = nil, false
	w.dropHeldDigit()
	if w.panelName == firstRun && w.focus == panelArea && w.field() == nil {
		// It is likely a key, and the draft is both shown and stored.
		w.say("Choose the provider first, then paste its key", style.Warning)
		return
	}
	if w.asksForSecret() {
		w.focus = panelArea
	}
	w.insert(text, textField.Paste)
}

// asksForSecret reports whether a masked field is in sight. What may be meant
// for it must not land in the draft, which is both shown and stored.
func (w *window) asksForSecret() bool { return w.asking() && w.question.part().Secret }

// textField is an editor, or the input line.
type textField interface {
	Type(text string) error
	Paste(text string) error
}

// insert puts text in the field that has the focus, or else in the draft.
func (w *window) insert(text string, enter func(textField, string) error) {
	var target textField = w.input
	if field := w.field(); field != nil {
		target = field
	} else {
		w.endSearch()
		w.focus = inputArea
	}
	w.lastEdit = time.Now()
	if err := enter(target, text); err != nil {
		w.say(err.Error(), style.Error)
	}
}

// perform offers an action to what has the focus, then to the open panel, then
// to the log. It reports false if none of them had anything to do.
func (w *window) perform(act action) bool {
	if field := w.field(); field != nil && field.Do(composer.Op(act)) {
		return true
	}
	switch w.focus {
	case inputArea:
		if w.input.perform(act) {
			w.lastEdit = time.Now()
			return true
		}
		if !w.input.Empty() && slices.Contains([]action{actSend, actLeft, actRight, actTop, actBottom}, act) {
			return false
		}
		if w.asking() && (act == actSend || act == actUp || act == actDown) && w.input.Empty() {
			w.focus = panelArea // the first key only brings the prompt's marker out
			w.question.aimed = w.question.aimed || act != actSend
			return true
		}
	case logArea:
		if w.performInLog(act) {
			return true
		}
	case sideArea:
		result := w.side.perform(act)
		if result == finished || result == ignored && (act == actSend || act == actClose && w.pane() == nil) {
			w.focus = inputArea
			return true
		}
		if result == handled {
			return true
		}
	case panelArea:
		if field := w.field(); field != nil && !field.Empty() && (act == actTop || act == actBottom) {
			return false
		}
	}
	return w.performInPane(act) || scrollLog(w.log, act, w.logHeight) || w.moveFocus(act)
}

func (w *window) performInLog(act action) bool {
	if w.search != nil && w.performInSearch(act) {
		return true
	}
	if act == actSend || act == actClose && w.pane() == nil {
		w.focus = inputArea
		return true
	}
	return scrollLog(w.log, act, w.logHeight)
}

func (w *window) performInPane(act action) bool {
	pane := w.pane()
	if pane == nil || w.asking() && w.focus != panelArea && !slices.Contains([]action{actClose, actPageUp, actPageDown}, act) {
		return false
	}
	if w.settle(pane.perform(act)) {
		return true
	}
	if act != actClose {
		return false
	}
	if w.asking() {
		w.question.folded = true
	}
	w.closePanel()
	return true
}

// settle closes a panel that has finished, and reports whether it took the key.
func (w *window) settle(result outcome) bool {
	if result == finished {
		w.closePanel()
	}
	return result != ignored
}

func (w *window) moveFocus(act action) bool {
	if act != actNextArea && act != actPreviousArea {
		return false
	}
	areas := slices.DeleteFunc([]area{inputArea, panelArea, sideArea, logArea}, func(a area) bool {
		return a == panelArea && w.pane() == nil || a == sideArea && w.side.tab == noTab
	})
	step := 1
	if act == actPreviousArea {
		step = len(areas) - 1
	}
	w.endSearch()
	w.focus = areas[(slices.Index(areas, w.focus)+step)%len(areas)]
	return true
}
