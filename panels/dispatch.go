package panels

import (
	"slices"
	"strconv"
	"time"

	"freegent/app/client"
	"freegent/app/protocol"
	"freegent/panels/style"
	"freegent/panels/terminal"
)

// press gives a key to the text field that has the focus, or else to the first
// of its actions that has something to do.
func (s *screen) press(key terminal.Key) {
	w := s.window
	stopOffered := w.stopOffered
	w.flash, w.stopOffered = nil, false
	if w.question != nil && w.question.held != "" && key.Text != "" {
		w.insert(w.question.release()+key.Text, textField.Type)
		return
	}
	if w.question != nil && slices.Contains(s.keys.keys[actSend], key.Name) {
		w.question.held = "" // its marker stays, for Enter to act on
	}
	w.dropHeldDigit()
	if key.Text != "" && w.typed(key.Text) {
		return
	}
	for _, b := range s.keys.bindings[key.Name] {
		switch {
		case b.slash != "":
			if s.pressSlash(b, key) {
				return
			}
		case w.perform(b.action) || s.perform(b.action):
			return
		case b.action == actClose:
			w.escape(stopOffered)
			return
		}
	}
	if key.Text != "" {
		w.insert(key.Text, textField.Type)
	}
}

// pressSlash runs the command that a key stands for. A panel's key also hides it.
func (s *screen) pressSlash(b binding, key terminal.Key) bool {
	w := s.window
	if b.action == actCompleteTask && (!w.input.Empty() || w.field() != nil) {
		return false
	}
	switch slash, _ := protocol.FindSlash(b.slash); {
	case b.action == actWindow:
		if target, err := s.numbered(strconv.Itoa(slices.Index(s.keys.keys[actWindow], key.Name) + 1)); err == nil {
			s.activate(target)
		} else {
			w.say("There is no such window. /new opens one", style.Muted)
		}
	case w.panelName == slash.Name:
		w.closePanel()
	default:
		s.slash(slash, "")
	}
	return true
}

// perform carries out the actions that no part of the window has taken.
func (s *screen) perform(act action) bool {
	w := s.window
	switch act {
	case actSend:
		if w.focus == inputArea {
			s.submit()
		}
	case actInterrupt:
		if !w.interrupt() {
			s.quit()
		}
	case actSearch:
		w.startSearch()
	case actFold:
		w.log.SetUnfolded(!w.log.Unfolded())
	case actSideTab:
		w.nextSideTab()
	case actParent:
		w.openParent()
	case actEditor:
		s.editDraft()
	case actRedraw:
		s.terminal.Repaint()
	case actSuspend:
		w.input.catchUp(w.session)
		s.dropPictures()
		if err := s.terminal.Suspend(); err != nil {
			w.say("Can't suspend: "+err.Error(), style.Error)
		}
	default:
		return false
	}
	return true
}

func (s *screen) editDraft() {
	w := s.window
	w.input.catchUp(w.session)
	w.endSearch()
	w.focus = inputArea
	s.dropPictures()
	err := s.terminal.Lend(func() error {
		if editing := s.config.Editing; editing != nil {
			editing.Add(1)
			// If an interrupt ended the editor, ours may still be on its way.
			defer func() { time.AfterFunc(time.Second, func() { editing.Add(-1) }) }()
		}
		text, err := client.EditDraft(w.ctx, w.input.Text())
		if err != nil {
			return err
		}
		if text == w.input.Text() {
			return nil
		}
		return w.input.SetText(text)
	})
	w.lastEdit = time.Now()
	if err != nil {
		w.note(protocol.ItemError, err.Error())
	}
}
