package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

func TestWrongArgumentsAreNamedOnOneLine(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	for named, args := range map[string][]string{
		"--message":            {},
		"--thinking":           {"-m", "hi", "--thinking", "hard"},
		"--workspace":          {"-m", "hi", "--workspace", "nowhere"},
		"--sandbox":            {"-m", "hi", "--sandbox", "loose"},
		"missing.toml":         {"-m", "hi", "--config", "missing.toml"},
		"no session to resume": {"-m", "hi", "--resume"},
		`no session "../x"`:    {"-m", "hi", "--resume", "../x"},
		`no agent "ops"`:       {"-m", "hi", "--agent", "ops"},
		"stray":                {"-m", "hi", "stray"},
	} {
		if out := p.Agent(args...).WantExit(2).WantStderr(named); strings.Count(out.Stderr, "\n") != 1 {
			t.Errorf("%v gave %q", args, out.Stderr)
		}
	}
	p.Run("agnet").WantExit(2).WantStderr("freegent agent")
	p.Run("--help").WantExit(0).WantStdout(p.Path(harness.ConfigFile))
	if made := len(p.Model.Requests()); made != 0 {
		t.Errorf("made %d requests", made)
	}
}

func onlySession(t *testing.T, p *harness.Project) string {
	t.Helper()
	journals, err := filepath.Glob(p.Path("~/.local/share/freegent/sessions/*/*.jsonl"))
	if err != nil || len(journals) != 1 {
		t.Fatalf("the journals are %v: %v", journals, err)
	}
	return strings.TrimSuffix(filepath.Base(journals[0]), ".jsonl")
}

func TestResumeByIDKeepsFolderRoleAndEffort(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Text("One."), Text("Two."), Text("Three."))
	p.Agent("-m", "first", "--role", "reviewer", "--thinking", "LOW").WantExit(0)
	id := onlySession(t, p)
	p.Write("~/elsewhere/x", "")
	elsewhere := *p
	elsewhere.Dir = p.Path("~/elsewhere")
	elsewhere.Agent("--resume", id, "-m", "second").WantExit(0)
	p.Agent("--resume="+id, "-m", "third").WantExit(0)
	if last := p.Request(3); !last.Extends(p.Request(2)) || !last.Extends(p.Request(1)) || last.Effort != "low" {
		t.Errorf("the resumed request is %s", last.Body)
	}
}

func TestSessionFollowsItsMovedFolder(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Text("One."), Call("write", Args{"path": "new", "content": "x"}), Text("Two."), Text("Three."))
	p.Agent("-m", "first").WantExit(0)
	if err := os.Rename(p.Dir, p.Dir+"-moved"); err != nil {
		t.Fatal(err)
	}
	p.Dir += "-moved"
	p.Agent("--resume", onlySession(t, p), "-m", "second").WantExit(0)
	p.WantFile("new", "x")
	p.Agent("--resume", "-m", "third").WantExit(0).WantStdout("Three.")
}

func TestUnknownRoleGivesANoticeAndTheDefault(t *testing.T) {
	t.Parallel()
	harness.New(t, Text("Hello.")).Agent("-m", "hi", "--role", "wizard").WantExit(0).WantStderr("wizard", "director")
}

func TestSignalsGiveTheirStatus(t *testing.T) {
	t.Parallel()
	for signal, status := range map[syscall.Signal]int{syscall.SIGINT: 130, syscall.SIGTERM: 143} {
		gate := NewGate()
		run := harness.New(t, Hold(gate)).StartAgent("-m", "hi")
		harness.Await(t, "the request", gate.Reached())
		run.Signal(signal)
		run.Wait().WantExit(status)
	}
}

func TestReplyCannotDriveTheTerminal(t *testing.T) {
	t.Parallel()
	out := harness.New(t, Text("a\x1b]52;c;ZXZpbA==\ab\x1b[?1049hc")).Agent("-m", "hi").WantExit(0)
	if out.Stdout != "abc\n" {
		t.Errorf("printed %q", out.Stdout)
	}
}

func TestLogIsPrivateAndNeverFollowsALink(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Text("a private reply"), Text("Again."))
	p.Agent("-m", "a private request", "--api-key", "sk-private-0123456789").WantExit(0)
	info, err := os.Stat(p.LogFile)
	if log := p.Read(p.LogFile); err != nil || info.Mode().Perm() != 0o600 || log == "" || strings.Contains(log, "private") {
		t.Errorf("the log is %v, %v: %s", info, err, log)
	}
	p.Write("victim", "untouched")
	p.Sh("ln -sf \"$PWD/victim\" " + p.LogFile)
	p.Agent("-m", "hi").WantExit(0)
	p.WantFile("victim", "untouched")
	p.WaitForFile("~/.local/state/freegent/fg-tui.log")
}

func TestNamedAgentBringsItsRoleAndFolder(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Call("read", Args{"path": "runbook"}), Text("Read."))
	p.Write("~/ops/runbook", "restart it")
	p.Write(harness.ConfigFile, "[agents.ops]\nrole = \"researcher\"\nworkspace = \"~/ops\"\n")
	p.Agent("--agent", "ops", "-m", "look").WantExit(0)
	wantTold(t, p.Request(2), "restart it")
	if tools := strings.Join(p.Request(1).Tools, " "); strings.Contains(tools, "write") {
		t.Errorf("a researcher has %s", tools)
	}
}
