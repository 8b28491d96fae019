package panels

import (
	"maps"
	"time"

	"freegent/app/protocol"
	"freegent/panels/picture"
	"freegent/panels/style"
	"freegent/panels/terminal"
)

// screen joins the terminal to a window, and does what concerns the whole program.
type screen struct {
	config   Config
	terminal *terminal.Terminal
	keys     keymap
	window   *window
	settings protocol.ScreenSettings
	// background is what the terminal has said of its own.
	background style.Background
	painter    picture.Painter
	// dragging is set from a press in the log until the release.
	dragging bool
	// logOrigin is the log's corner in the last frame.
	logOrigin terminal.Point
	// err is why the screen had to close.
	err error
}

// Handle implements terminal.Program.
func (s *screen) Handle(event terminal.Event) {
	switch event := event.(type) {
	case terminal.Key:
		s.press(event)
	case terminal.Paste:
		s.window.flash, s.window.stopOffered = nil, false
		s.window.insert(string(event), textField.Paste)
	case terminal.Mouse:
		s.mouse(event)
	case terminal.Background:
		if s.background = style.Dark; event.Light {
			s.background = style.Light
		}
		s.pickTheme()
	}
}

// Draw implements terminal.Program.
func (s *screen) Draw() {
	w := s.window
	w.input.catchUp(w.link)
	width, height := s.terminal.Size()
	f := w.draw(terminal.Area{Width: width, Height: height})
	s.show(f)
	w.loadImages()

	if f.ticking {
		// In step with the turn's clock, so that it never skips a second.
		now := time.Now()
		past := time.Duration(now.Nanosecond()-w.status.TurnStarted.Nanosecond()) + time.Second
		s.terminal.RedrawAt(now.Add(time.Second - past%time.Second))
	}
	if _, slow := w.slowCommand(); !slow && len(w.waiting) > 0 {
		s.terminal.RedrawAt(w.waiting[0].since.Add(overtakeAfter))
	}
}

// apply takes in one of the engine's events.
func (s *screen) apply(event protocol.Event) {
	asked := s.window.question
	s.window.apply(event)
	if event.Status != nil {
		s.configure(event.Status.Screen)
	}
	if question := s.window.question; question != nil && question != asked {
		s.alert("An answer is needed")
	}
	const longTurn = 10_000 // milliseconds
	if turn := event.Turn; turn != nil && turn.Millis >= longTurn && !turn.Stopped {
		s.alert("The turn has ended")
	}
}

func (s *screen) alert(message string) {
	switch s.settings.Notify {
	case "bell":
		s.terminal.Bell()
	case "desktop":
		s.terminal.Notify("freegent", message)
	}
}

func (s *screen) configure(settings protocol.ScreenSettings) {
	if s.keys.keys == nil || !maps.Equal(settings.Keys, s.settings.Keys) {
		var problems []string
		s.keys, problems = newKeymap(settings.Keys)
		for _, problem := range problems {
			s.window.note(protocol.ItemWarning, problem)
		}
		s.window.refreshPanel()
	}
	s.settings = settings
	s.terminal.SetMouse(settings.Mouse)
	s.pickTheme()
}

func (s *screen) pickTheme() {
	switch s.settings.Theme {
	case "dark":
		s.terminal.SetBackground(style.Dark)
	case "light":
		s.terminal.SetBackground(style.Light)
	default:
		s.terminal.SetBackground(s.background)
	}
}
