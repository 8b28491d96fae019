package panels

import (
	"context"
	"maps"
	"reflect"
	"time"

	"golang.org/x/sync/errgroup"

	"freegent/app/protocol"
	"freegent/panels/picture"
	"freegent/panels/style"
	"freegent/panels/terminal"
)

// screen joins the terminal to the windows, and does what concerns the whole program.
type screen struct {
	windowSet
	ctx      context.Context
	config   Config
	terminal *terminal.Terminal
	poster   poster
	painter  picture.Painter

	keys     keymap
	settings protocol.ScreenSettings
	// background is what the terminal has said of its own.
	background style.Background
	// firstModel is the one that a new window would start with anyway.
	firstModel string
	// dragging is the window in whose log the button went down, until it comes up.
	dragging *window

	// closing ends the windows that have been closed.
	closing errgroup.Group
	// dismissing is set if the user has quit, and so is done with the sessions.
	dismissing bool
	// err is why the screen had to close.
	err error
}

// Handle implements terminal.Program.
func (s *screen) Handle(event terminal.Event) {
	switch event := event.(type) {
	case terminal.Key:
		s.press(event)
	case terminal.Paste:
		s.window.paste(string(event))
	case terminal.Mouse:
		s.mouse(event)
	case terminal.Suspension:
		s.perform(actSuspend)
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
	if s.config.Configured != nil && w.panelName != firstRun {
		s.terminal.Post(s.terminal.Quit) // The loop would not see a plain Quit before the next key.
		return
	}
	if w.question != nil {
		if w.question.actOnHeld(); w.question.held != "" {
			s.terminal.RedrawAt(w.question.heldUntil)
		}
	}
	f := s.draw(s.terminal.Size())
	s.show(f)

	if f.ticking {
		// In step with the turn's clock, so that it never skips a second.
		now := time.Now()
		past := time.Duration(now.Nanosecond()-w.status.TurnStarted.Nanosecond()) + time.Second
		s.terminal.RedrawAt(now.Add(time.Second - past%time.Second))
	}
	if _, slow := w.slowCommand(); !slow && len(w.waiting) > 0 {
		s.terminal.RedrawAt(w.waiting[0].since.Add(overtakeAfter))
	}
	if w.input.opening != nil {
		s.terminal.RedrawAt(time.Now().Add(20 * time.Millisecond))
	}
}

// apply takes in one of the engine's events.
func (s *screen) apply(w *window, event protocol.Event) {
	asked, settings := w.question, w.status.Screen
	w.apply(event)
	// Only a change counts: another window's session may not have read it yet.
	if event.Status != nil && !reflect.DeepEqual(settings, event.Status.Screen) {
		s.configure(event.Status.Screen)
	}
	if w.question != nil && w.question != asked {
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
	if !maps.Equal(settings.Keys, s.settings.Keys) {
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
