package harness

import (
	"slices"
	"strings"
)

// The usual size of a terminal.
const (
	Columns = 80
	Rows    = 24
)

// Screen opens freegent's screen with the project's Flags and then args, and
// waits until it shows a session.
func (p *Project) Screen(args ...string) *Terminal {
	p.t.Helper()
	screen := p.StartScreen(Options{}, args...)
	screen.WaitUntilReady()
	return screen
}

// StartScreen is Screen in any terminal, without the wait. Every scenario's
// screen starts here, so this alone decides where its engine runs.
func (p *Project) StartScreen(options Options, args ...string) *Terminal {
	p.t.Helper()
	if ThroughGateway() {
		// Unlike tui, attach never falls back on an engine of its own.
		return p.StartAttach(options, args...)
	}
	return StartTerminal(p.t, p.Freegent(slices.Concat(p.Flags, args)...), options)
}

// WaitUntilReady waits until the screen shows a session and takes keys.
func (t *Terminal) WaitUntilReady() {
	t.t.Helper()
	t.WaitUntil("the status bar", func() bool { return t.Mode(ModeAltScreen) && strings.Contains(t.Text(), " · ") })
}

// WaitUntilIdle waits until no turn runs. First wait for something that the
// turn shows, or it may not have begun.
func (t *Terminal) WaitUntilIdle() {
	t.t.Helper()
	t.WaitForNo("WORKING")
}

// Submit types a line and presses Enter.
func (t *Terminal) Submit(line string) {
	t.t.Helper()
	t.Type(line)
	t.Press("Enter")
}

// Ask submits a line, and waits for these texts and then for the turn's end.
func (t *Terminal) Ask(line string, texts ...string) {
	t.t.Helper()
	t.Submit(line)
	t.WaitFor(texts...)
	t.WaitUntilIdle()
}

// Quit leaves an idle screen, which must end cleanly and restore the terminal.
func (t *Terminal) Quit() {
	t.t.Helper()
	t.Submit("/exit")
	t.WantExit(0)
}
