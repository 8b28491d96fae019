package panels

import (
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
	if key.Text != "" && w.typed(key.Text) {
		return
	}
	for _, b := range s.keys.bindings[key.Name] {
		switch {
		case b.slash != "":
			if s.pressSlash(b) {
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
func (s *screen) pressSlash(b binding) bool {
	w := s.window
	if b.action == actCompleteTask && (!w.input.Empty() || w.field() != nil) {
		return false
	}
	if slash, _ := protocol.FindSlash(b.slash); w.panelName != slash.Name {
		s.slash(slash, "")
	} else {
		w.closePanel()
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
	w.input.catchUp(w.link)
	w.endSearch()
	w.focus = inputArea
	s.dropPictures()
	err := s.terminal.Lend(func() error {
		if editing := s.config.Editing; editing != nil {
			editing.Store(true)
			defer editing.Store(false)
		}
		text, err := client.EditDraft(w.ctx, w.input.Text())
		if err != nil {
			// If an interrupt ended the editor, ours may still be on its way.
			time.Sleep(50 * time.Millisecond)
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

// quit asks first if that would end work.
func (s *screen) quit() {
	if work := s.window.workUnderWay(); work != "" {
		s.window.present("quit", newQuitPrompt(work, s.terminal.Quit), panelArea)
	} else {
		s.terminal.Quit()
	}
}
