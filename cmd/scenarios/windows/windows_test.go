// Package windows_test runs several sessions on one screen of the real binary.
package windows_test

import (
	"slices"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

// open starts a screen whose model answers by the last message: "hold" waits
// at the gate, "write NAME" and "ask" call tools, and the rest is echoed.
func open(t *testing.T, options harness.Options) (*harness.Project, *harness.Terminal, *mock.Gate) {
	t.Parallel()
	p, gate := harness.New(t), mock.NewGate()
	p.Write("README", "a project\n")
	p.Model.Always(mock.Func(func(request mock.Request) mock.Reply {
		last := request.Last()
		words := strings.Fields(last.Text)
		switch {
		case last.Role == "tool":
			return mock.Text("Tool done")
		case slices.Contains(words, "hold"):
			return mock.Text("Holding").Hold(gate).Text(" and released")
		case slices.Contains(words, "write"):
			return mock.Call("write", mock.Args{"path": words[len(words)-1], "content": "new\n"})
		case slices.Contains(words, "ask"):
			return mock.Hold(gate).Call("ask_user", `{"questions":[{"question":"Tabs or spaces?","options":["Tabs","Spaces"]}]}`)
		}
		return mock.Text("Re: " + words[len(words)-1])
	}))
	s := p.StartScreen(options)
	s.WaitUntilReady()
	return p, s, gate
}

func TestWindowsWorkSideBySideAndKeepTheirDrafts(t *testing.T) {
	p, s, gate := open(t, harness.Options{})
	s.Submit("hold on")
	s.WaitFor("Holding")
	s.Type("first draft")
	s.Press("Alt+N")
	s.Submit("docs") // at once: it must not go to the first window
	s.WaitFor("Re: docs", "1 hold on ●", "2 docs")
	s.WaitUntilIdle()
	if request := p.Request(2); request.Contains("hold on") || s.Shows("Holding") {
		t.Errorf("the second window has the first one's chat:\n%s", s.Text())
	}
	gate.Release()
	s.WaitFor("1 hold on ✓")
	s.Press("Alt+1")
	s.WaitFor("Holding and released", "> first draft")
	s.WaitForNo("hold on ✓")
	s.Click(s.Find("2 docs"))
	s.WaitFor("Re: docs")
	s.Submit("/window 3")
	s.WaitFor("from 1 to 2")
}

func TestAQuestionOutOfSightIsMarkedAndRings(t *testing.T) {
	_, s, gate := open(t, harness.Options{})
	s.Submit("ask me")
	s.Submit("/new")
	s.WaitFor("1 ask me ●")
	gate.Release()
	s.WaitFor("1 ask me ?")
	s.WaitUntil("the bell", func() bool { return s.Bells() == 1 })
	s.Submit("/window 1")
	s.WaitFor("▸ 1  Tabs")
	s.Press("2")
	s.WaitFor("Tool done", "→ Spaces")
}

func TestAQuestionKeepsTheKeysAcrossASplit(t *testing.T) {
	_, s, gate := open(t, harness.Options{Columns: 140, Rows: 30})
	s.Submit("ask me")
	gate.Release()
	s.WaitFor("1  Tabs")
	s.Submit("/split")
	s.WaitFor("2 new")
	s.Press("Alt+1")
	s.Press("2")
	s.WaitFor("→ Spaces")
}

func TestSplit(t *testing.T) {
	_, s, _ := open(t, harness.Options{Columns: 140, Rows: 30})
	s.Ask("left", "Re: left")
	s.Submit("/split")
	s.Submit("right")
	s.WaitForLine("Re: left", "Re: right")
	s.Click(s.Find("Re: left"))
	s.Submit("again")
	s.WaitFor("Re: again")
	if again, right := s.Find("Re: again"), s.Find("Re: right"); again.Column >= right.Column {
		t.Errorf("the click did not move the keyboard:\n%s", s.Text())
	}
	s.Resize(80, 40)
	s.WaitUntil("one above the other", func() bool {
		return slices.ContainsFunc(s.Lines(), func(line string) bool { return strings.HasPrefix(line, " Re: right") }) && s.Shows("Re: again")
	})
	s.Submit("/split")
	s.WaitForNo("Re: right")
}

func TestClosingAndQuittingAskWhileAWindowWorks(t *testing.T) {
	_, s, gate := open(t, harness.Options{})
	s.Submit("hold on")
	s.WaitFor("Holding")
	s.Submit("/new")
	s.Submit("/exit")
	s.WaitFor("Quit with a turn in window 1 still running?")
	s.Press("n", "Alt+1")
	s.Submit("/close")
	s.WaitFor("Close this window with a turn still running?")
	s.Press("y")
	harness.Await(t, "the request to be dropped", gate.Abandoned())
	s.WaitForNo("hold on")
	s.Submit("/close")
	s.WantExit(0)
	s.WantRestored()
}

func TestDetachingNeedsAnEngineThatLasts(t *testing.T) {
	if harness.ThroughGateway() {
		t.Skip("a gateway lasts")
	}
	_, s, _ := open(t, harness.Options{})
	s.Submit("/detach")
	s.WaitFor("freegent attach")
}

func isolatedChange(t *testing.T) (*harness.Project, *harness.Terminal) {
	p, s, _ := open(t, harness.Options{})
	s.Submit("/new --isolated")
	s.Ask("write made.txt", "Tool done", "an isolated copy")
	p.WantNoFile("made.txt")
	return p, s
}

func TestAnIsolatedWindowWorksInACopyUntilMerged(t *testing.T) {
	p, s := isolatedChange(t)
	s.Submit("!!cat README made.txt | tr -d '\\n'")
	s.WaitFor("a projectnew")
	s.Submit("/merge")
	p.WaitForFile("made.txt")
	s.Submit("/close")
	s.WaitForNo("an isolated copy")
}

func TestClosingNeverDiscardsUnmergedWorkUnasked(t *testing.T) {
	p, s := isolatedChange(t)
	s.Submit("/close")
	s.WaitFor("1  Merge them")
	s.Press("Ctrl+C")
	s.WaitForNo("Merge them")
	s.Submit("/close")
	s.WaitFor("1  Merge them")
	s.Press("Up", "Enter")
	s.WaitForNo("an isolated copy")
	p.WantFile("made.txt", "new\n")
}

func TestQuittingKeepsUnmergedWork(t *testing.T) {
	p, s := isolatedChange(t)
	s.Submit("/exit")
	s.WaitFor("Work that is not merged is kept")
	s.Press("y")
	s.WantExit(0)

	s = p.Screen()
	s.Submit("/tasks")
	s.WaitFor("└ write made.txt")
	s.Press("Down", "Enter")
	s.WaitFor("Tool done")
	s.Submit("/merge")
	p.WaitForFile("made.txt")
}
