// Package rewind tests rewinding and stored sessions in the real program.
package rewind

import (
	"maps"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

func shell(command string) mockmodel.Reply {
	return mockmodel.Call("shell", mockmodel.Args{"command": command})
}

// newProject runs commands on any machine, whatever sandbox it allows.
func newProject(t *testing.T, script ...mockmodel.Reply) *harness.Project {
	t.Parallel()
	p := harness.New(t, script...)
	p.Flags = append(p.Flags, "--sandbox", "off", "--yes")
	return p
}

func TestRewindRedoAndRetryOnScreen(t *testing.T) {
	p := newProject(t,
		shell("echo second > a.txt; rm b.txt"), mockmodel.Text("Changed them."),
		mockmodel.Call("write", mockmodel.Args{"path": "new/c.txt", "content": "again\n"}), mockmodel.Text("Another way."))
	p.Write("a.txt", "first\n")
	p.Write("b.txt", "keep\n")
	before := p.Files(".")
	screen := p.Screen()
	screen.Ask("change the files", "Changed them.")
	screen.Ask("/diff", "b.txt", "keep")
	screen.Ask("/rewind", "Rewound 1 turn", "restored  b.txt")
	screen.WaitForNo("Changed them.")
	if got := p.Files("."); !maps.Equal(got, before) {
		t.Errorf("got %v", got)
	}
	screen.Ask("/redo", "Changed them.", "Changed 2 files", "removed   b.txt")
	screen.Ask("/retry", "Another way.")
	p.WantFile("a.txt", "first\n")
	p.WantFile("new/c.txt", "again\n")
	if request := p.Request(3); request.Contains("Changed them.") || !request.Contains("change the files") {
		t.Errorf("the retry sent %v", request.Messages)
	}
	p.Write("new/c.txt", "mine\n")
	screen.Submit("/rewind")
	screen.WaitFor("Restore anyway", "new/c.txt")
	screen.Press("Up", "Enter")
	screen.WaitFor("left      new/c.txt")
	p.WantFile("new/c.txt", "mine\n")
	screen.Quit()
}

func TestSessionsCommand(t *testing.T) {
	p := newProject(t, shell("echo 2 > a; echo 2 > b"), mockmodel.Text("Done with hunter2hunter2, hunter2-in-the-shell and hunter2-in-the-file."))
	p.Write("a", "1\n")
	p.Write(".env", "DB_PASSWORD=hunter2hunter2\n")
	p.Setenv("GROQ_API_KEY", "hunter2-in-the-shell")
	p.Write("~/.config/freegent/credentials", "GEMINI_API_KEY=hunter2-in-the-file\n")
	p.Run("sessions", "list", "--json").WantExit(0).WantStdout("[]")
	p.Run("sessions", "rewind").WantExit(1).WantStderr("no session")
	p.Agent("-m", "do it").WantExit(0)
	var listed []struct {
		ID, Title string
		Messages  int
	}
	if p.Run("sessions", "list", "--json").JSON(&listed); len(listed) != 1 || listed[0].Title != "do it" || listed[0].Messages != 2 {
		t.Fatalf("got %v", listed)
	}
	id := listed[0].ID
	p.Run("sessions", "list").WantStdout(id, "do it")
	if export := p.Run("sessions", "export", id).WantStdout("do it", "Done with"); strings.Contains(export.Stdout, "hunter2") {
		t.Error("the export holds a secret")
	}

	p.Write("a", "mine\n")
	p.Run("sessions", "rewind").WantExit(1).WantStdout("removed   b").WantStderr("left a", "--force")
	p.WantFile("a", "mine\n")
	p.Run("sessions", "rewind", "--force").WantExit(0)
	p.WantFile("a", "1\n")
	p.Run("sessions", "rewind").WantExit(1).WantStderr("nothing to rewind")
	p.Run("sessions", "prune", "--keep", "0").WantExit(0)
	p.Run("sessions", "redo", id).WantExit(0)
	p.WantFile("a", "mine\n")
	p.WantFile("b", "2\n")

	p.Run("sessions", "rewind", "nonsense").WantExit(2).WantStderr("no session")
	p.Run("sessions", "rewind", "-n", "5").WantExit(2)
	p.Run("sessions", "delete", id).WantExit(0)
	if left := p.Files("~/.local/share/freegent/snapshots"); len(left) > 0 {
		t.Errorf("%d files of checkpoints outlive their last session", len(left))
	}
}

func TestAnExportSendsTheTerminalNoCommands(t *testing.T) {
	p := newProject(t, mockmodel.Text("Before \x1b]52;c;eA==\x07after."))
	p.Agent("-m", "speak").WantExit(0)
	p.Run("sessions", "export").WantExit(0).WantStdout("Before after.")
}

func TestTwoProcessesInOneFolder(t *testing.T) {
	gate := mockmodel.NewGate()
	p := newProject(t, shell("echo 1 > first"), mockmodel.Hold(gate).Text("First done."), shell("echo 2 > second"), mockmodel.Text("Second done."))
	first := p.StartAgent("-m", "one")
	harness.Await(t, "the first session's second request", gate.Reached())
	p.Run("sessions", "rewind").WantExit(1).WantStderr("open in another")
	p.Agent("-m", "two").WantExit(0)
	gate.Release()
	var sessions []struct{ ID, Title string }
	first.Wait().WantExit(0)
	p.Run("sessions", "list", "--json").JSON(&sessions)
	if len(sessions) != 2 || sessions[0].Title != "one" {
		t.Fatalf("got %v", sessions)
	}
	p.Run("sessions", "rewind", sessions[0].ID).WantExit(0)
	p.WantNoFile("first")
	p.WantFile("second", "2\n")
}
