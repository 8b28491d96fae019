package panels

import "freegent/panels/terminal"

func (s *screen) mouse(event terminal.Mouse) {
	w := s.window
	name, at := s.terminal.AreaAt(event.X, event.Y)
	// A drag goes on outside the log.
	x, y := event.X-s.logOrigin.X, event.Y-s.logOrigin.Y
	switch event.Action {
	case terminal.WheelUp:
		w.wheel(area(name), actWheelUp)
	case terminal.WheelDown:
		w.wheel(area(name), actWheelDown)
	case terminal.Press:
		if s.dragging = area(name) == logArea; s.dragging {
			w.log.Press(x, y)
		}
		w.click(area(name), at)
	case terminal.Drag:
		if s.dragging {
			w.log.Drag(x, y)
		}
	case terminal.Release:
		if !s.dragging {
			return
		}
		s.dragging = false
		if selected := w.log.Release(x, y); selected != "" {
			s.copy(selected)
		}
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
