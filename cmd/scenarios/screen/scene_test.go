// Package screen_test uses freegent's screen as a person does: real keys go to
// the real binary, and the tests read the screen, the files and the model's requests.
package screen_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

// scene is one user at one screen.
type scene struct {
	*harness.Project
	*harness.Terminal
	t *testing.T
}

// newScene has no screen yet. Once the script has run out, the model echoes the last message.
func newScene(t *testing.T, script ...mock.Reply) *scene {
	t.Parallel()
	p := harness.New(t, script...)
	p.Model.Always(mock.Func(func(request mock.Request) mock.Reply {
		line, _, _ := strings.Cut(request.Last().Text, "\n")
		return mock.Text("Re: " + line[:min(len(line), 50)])
	}))
	return &scene{Project: p, t: t}
}

func (s *scene) open(args ...string) *scene {
	s.t.Helper()
	s.Terminal = s.Screen(args...)
	return s
}

// say has a whole turn with the echoing model.
func (s *scene) say(messages ...string) {
	s.t.Helper()
	for _, message := range messages {
		s.Ask(message, "Re: "+message)
	}
}

// run gives a command and waits for what it shows.
func (s *scene) run(command string, texts ...string) {
	s.t.Helper()
	s.Submit(command)
	s.WaitFor(texts...)
}

// beginTurn starts a turn whose first step is held. Once released, that step calls a tool.
func (s *scene) beginTurn() *mock.Gate {
	s.t.Helper()
	gate := mock.NewGate()
	s.Model.Add(mock.Text("Looking into it").Hold(gate).Call("glob", mock.Args{"pattern": "*.txt"}))
	s.run("begin", "Looking into it", "WORKING")
	return gate
}

// wantStopped waits until the held request has been dropped and the turn has ended.
func (s *scene) wantStopped(gate *mock.Gate) {
	s.t.Helper()
	harness.Await(s.t, "the request to be dropped", gate.Abandoned())
	s.WaitUntilIdle()
}

// writeTurn has a turn that makes a file.
func (s *scene) writeTurn(name string) {
	s.t.Helper()
	s.Model.Add(mock.Call("write", mock.Args{"path": name, "content": "text of " + name + "\n"}), mock.Text("Made "+name))
	s.Ask("make "+name, "Made "+name)
}

// longReply has a turn whose reply is "row 1." to "row 100.".
func (s *scene) longReply() {
	s.t.Helper()
	s.Model.Add(mock.Text(rows(1, 100)))
	s.Ask("count", "row 100.")
}

func rows(first, last int) string {
	var text strings.Builder
	for i := first; i <= last; i++ {
		fmt.Fprintf(&text, "- row %d.\n", i)
	}
	return text.String()
}

// wantMessages checks what the user has said, as a request gives it.
func (s *scene) wantMessages(request int, want ...string) {
	s.t.Helper()
	got := s.Request(request).Texts("user")
	// A note from the engine, such as that a turn was stopped, may go with a message.
	if !slices.EqualFunc(got, want, strings.HasSuffix) {
		s.t.Errorf("request %d has the messages %q, want %q", request, got, want)
	}
}

func (s *scene) wantRequests(count int) {
	s.t.Helper()
	if got := len(s.Model.Requests()); got != count {
		s.t.Errorf("the model got %d requests, want %d", got, count)
	}
}

// draft reads the input line, which lies between the last rule and the key
// hints. A | stands for the terminal's cursor.
func (s *scene) draft() string {
	lines, cursor := s.Lines(), s.Cursor()
	var rows []string
	for row := len(lines) - 2; row >= 0 && !strings.HasPrefix(lines[row], "─"); row-- {
		line, _, _ := strings.Cut(lines[row], "    Enter to ")
		line = strings.TrimRight(line, " ")
		if row == cursor.Row && s.Mode(harness.ModeCursor) {
			before := ansi.Truncate(line+strings.Repeat(" ", cursor.Column), cursor.Column, "")
			line = before + "|" + ansi.TruncateLeft(line, cursor.Column, "")
		}
		rows = slices.Insert(rows, 0, ansi.TruncateLeft(line, len(" > "), ""))
	}
	return strings.Join(rows, "\n")
}

func (s *scene) wantDraft(want string) {
	s.t.Helper()
	s.WaitUntil(fmt.Sprintf("the draft %q", want), func() bool { return s.draft() == want })
}

// sync waits until every key so far has been handled, where they show nothing.
func (s *scene) sync() {
	s.t.Helper()
	s.Paste("§")
	s.WaitFor("§")
	s.Press("Backspace")
	s.WaitForNo("§")
}

// title is how a panel's name is drawn.
func title(name string) string { return "─ " + name + " ─" }
