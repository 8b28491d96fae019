package panels

import "freegent/panels/terminal"

func (s *screen) mouse(event terminal.Mouse) {
	s.window.dropHeldDigit()
	name, at := s.terminal.AreaAt(event.X, event.Y)
	w, part := s.owner(name)
	switch {
	case event.Action == terminal.Drag || event.Action == terminal.Release:
		s.drag(event)
	case name == stripArea && event.Action == terminal.Press:
		s.clickStrip(at.X)
	case w == nil:
	case event.Action == terminal.WheelUp:
		w.wheel(part, actWheelUp)
	case event.Action == terminal.WheelDown:
		w.wheel(part, actWheelDown)
	case part == logArea:
		s.activate(w)
		s.dragging = w
		w.log.Press(at.X, at.Y)
		w.click(part, at)
	case w != s.window:
		s.activate(w) // and no more, as the click may have landed on an answer
	default:
		w.click(part, at)
	}
}

// drag follows a selection, also outside the log.
func (s *screen) drag(event terminal.Mouse) {
	w := s.dragging
	if w == nil {
		return
	}
	x, y := event.X-w.logOrigin.X, event.Y-w.logOrigin.Y
	if event.Action == terminal.Drag {
		w.log.Drag(x, y)
		return
	}
	s.dragging = nil
	if selected := w.log.Release(x, y); selected != "" {
		s.copy(selected)
	}
}

func (w *window) wheel(over area, act action) {
	if over == sideArea {
		w.side.perform(act)
	} else if pane := w.pane(); over != panelArea || pane == nil || pane.perform(act) == ignored {
		scrollLog(w.log, act, w.logHeight)
	}
}

// click leaves the focus where typing is expected to go: a click in the log
// is for selecting or folding, and the next letter must not be taken as a key.
func (w *window) click(on area, at terminal.Point) {
	w.flash, w.stopOffered = nil, false
	switch pane := w.pane(); {
	case on == inputArea:
		w.endSearch()
		w.focus = inputArea
	case on == sideArea:
		w.side.clickAt(at.X, at.Y)
	case on != panelArea || pane == nil:
	case w.asking() && w.focus != panelArea:
		w.endSearch()
		w.focus = panelArea
	default:
		if pane.field() != nil {
			w.endSearch()
			w.focus = panelArea
		}
		w.settle(pane.click(at.Y - 1))
	}
}
