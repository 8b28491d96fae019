// Package script_test runs `freegent agent` as scripts do.
package script_test

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"freegent/app/headless"
	"freegent/app/protocol"
	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

func report(result harness.Result) (report headless.Report) {
	result.JSON(&report)
	return report
}

func agentCommand(p *harness.Project, args ...string) *exec.Cmd {
	return p.Freegent(slices.Concat([]string{"agent"}, p.Flags, args)...)
}

func withInput(t *testing.T, p *harness.Project, input string, args ...string) harness.Result {
	command := agentCommand(p, args...)
	command.Stdin = strings.NewReader(input)
	return harness.StartProcess(t, command).Wait()
}

func lastRequest(p *harness.Project) Request { return p.Request(len(p.Model.Requests())) }

func TestAMessageReadsTheSameHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Model.Always(Text("ok"))
	const clean, windows = "héllo 😀\nworld", "héllo 😀\r\nworld"
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(windows)
	for _, saved := range []string{clean, "\ufeff" + windows, little, big, "héllo 😀\rworld"} {
		p.Write("message.txt", saved)
		p.Agent("--message-file", "message.txt").WantExit(0)
	}
	withInput(t, p, little, "--message-file", "-").WantExit(0)
	withInput(t, p, windows, "exec").WantExit(0)
	for _, request := range p.Model.Requests() {
		if got := request.Last().Text; got != clean {
			t.Errorf("request %d has %q", request.Number, got)
		}
	}
}

func TestWrongUseIsNamedInJSONToo(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Write("latin1.txt", "caf\xe9")
	p.Write("blank.txt", "\ufeff \r\n")
	p.Write("over.txt", strings.Repeat("a", protocol.MaxMessage+1))
	for named, args := range map[string][]string{
		"not both":               {"-m", "hi", "--message-file", "blank.txt"},
		"no such file":           {"--message-file", "missing.txt"},
		"is a directory":         {"--message-file", "."},
		"not UTF-8":              {"--message-file", "latin1.txt"},
		"is empty":               {"--message-file", "blank.txt"},
		"over 4 MiB":             {"--message-file", "over.txt"},
		"/dev/zero":              {"--message-file", "/dev/zero"},
		"--timeout":              {"-m", "hi", "--timeout", "-1"},
		"--verbose":              {"-m", "hi", "--verbose", "loud"},
		"--nonsense":             {"--nonsense", "-m", "hi"},
		"--session-key is empty": {"-m", "hi", "--session-key", ""},
		"agent:AGENT:KEY":        {"-m", "hi", "--session-key", "agent:ops"},
		"but --agent names":      {"-m", "hi", "--session-key", "agent:ops:x", "--agent", "main"},
		`no session "abc"`:       {"-m", "hi", "--session-id", "abc"},
		"country code":           {"-m", "hi", "--to", "555 555 0123"},
		"without --deliver":      {"-m", "hi", "--reply-to", "#a"},
		"no --resume":            {"exec", "hi", "--resume"},
		"in quotes":              {"exec", "two", "words"},
	} {
		got := report(p.Agent(append(args, "--json")...).WantExit(2).WantStderr(named))
		if got.OK || got.Status != "error" || got.Error.Kind != "usage" || !strings.Contains(got.Error.Message, named) {
			t.Errorf("%v gave %+v", args, got)
		}
	}
	if made := len(p.Model.Requests()); made != 0 {
		t.Errorf("made %d requests", made)
	}
}

func TestSessionChoice(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Model.Always(Text("ok"))
	p.Write(harness.ConfigFile, "[agents.ops]\nrole = \"coder\"\n")
	ids := map[string]string{}
	wantKey := func(key string, args ...string) {
		t.Helper()
		got := report(p.Agent(append(args, "--json", "-m", "hi")...).WantExit(0))
		continued := len(lastRequest(p).Texts("assistant")) > 0
		if id, known := ids[key]; got.SessionKey != key || known != continued || known && id != got.SessionID {
			t.Errorf("%v gave %q (continued: %v), not %q", args, got.SessionKey, continued, key)
		}
		ids[key] = got.SessionID
	}
	wantKey("agent:main:x", "--session-key", "x")
	wantKey("agent:ops:x", "--session-key", "x", "--agent", "ops")
	wantKey("agent:ops:x", "--session-key", "agent:ops:x", "--session-id", ids["agent:main:x"])
	wantKey("agent:main:x", "--session-id", ids["agent:main:x"], "--resume="+ids["agent:ops:x"])
	wantKey("agent:ops:x", "--resume", ids["agent:ops:x"], "--to", "+15555550123")
	wantKey("global", "--session-key", "global")
	wantKey("agent:ops:global", "--session-key", "global", "--agent", "ops")
	wantKey("agent:main:main", "--to", "+15555550123")
	wantKey("agent:main:main", "--channel", "slack", "--to", "U1")
	wantKey("agent:main:telegram:group:-100", "--channel", "Telegram", "--to", "-100")
	p.Write(harness.ConfigFile, "dm_scope = \"per-peer\"\n")
	wantKey("agent:main:whatsapp:direct:+15555550123", "--to", "+15555550123")
	wantKey("agent:main:whatsapp:direct:+15555550123", "--to", "+1 (555) 555-0123")
}

func TestJSONSumsUpTheTurn(t *testing.T) {
	t.Parallel()
	p := harness.New(t,
		Call("shell", Args{"command": "echo hi > made.txt"}).Usage(100, 10, 0),
		Call("shell", Args{"command": "true", "escalate": "to test"}).Usage(200, 10, 50),
		Text("Done <b>.").Usage(300, 10, 100),
		Status(401, "bad key"))
	got := report(p.Agent("-m", "go", "--json").WantExit(0).WantStderr("--yes").WantStdout(`"error":null`, "Done <b>."))
	if !got.OK || got.Status != "ok" || got.Provider != "custom" || got.Model != DefaultModel || got.Steps != 3 || got.SessionID == "" ||
		got.Usage.Input != 600 || got.Usage.Output != 30 || got.Usage.Cached != 150 || !slices.Equal(got.FilesChanged, []string{"made.txt"}) || len(got.Denied) != 1 {
		t.Errorf("got %+v", got)
	}
	got = report(p.Agent("-m", "go", "--json").WantExit(1).WantStdout(`"filesChanged":[]`, `"denied":[]`))
	if got.OK || got.Status != "error" || got.Error.Kind != "auth" || got.SessionID == "" {
		t.Errorf("got %+v", got)
	}
}

func TestEventsAreJSONLines(t *testing.T) {
	t.Parallel()
	out := harness.New(t, Text("hello")).Agent("-m", "hi", "--events", "--json").WantExit(0)
	var kinds []string
	for line := range strings.Lines(out.Stdout) {
		var event struct{ Kind, Final string }
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatalf("%v in %q", err, line)
		}
		kinds = append(kinds, event.Kind+event.Final)
	}
	if kinds[0] != "reset" || !slices.Equal(kinds[len(kinds)-2:], []string{"turn-end", "hello"}) {
		t.Errorf("got %v", kinds)
	}
}

func TestVerboseStaysWithTheSession(t *testing.T) {
	t.Parallel()
	look := Call("read", Args{"path": "gone.txt"})
	p := harness.New(t, look, Text("one"), look, Text("two"), look, Text("three"))
	p.Agent("-m", "go", "--verbose", "on").WantExit(0).WantStderr("read gone.txt", "read: failed")
	if out := p.Agent("-m", "go", "--resume").WantExit(0).WantStderr("read gone.txt"); out.Stdout != "two\n" {
		t.Errorf("got %s", out)
	}
	if out := p.Agent("-m", "go", "--resume", "--verbose", "off").WantExit(0); out.Stderr != "" {
		t.Errorf("got %s", out)
	}
}

func TestAWaitForARateLimitIsAnnounced(t *testing.T) {
	t.Parallel()
	run := harness.New(t, Status(429, "slow down").Header("Retry-After", "30")).StartAgent("-m", "hi", "--json")
	harness.Eventually(t, "the announcement", func() bool { return strings.Contains(run.Stderr(), "(rate-limit): asking again in") })
	run.Signal(syscall.SIGTERM)
	if got := report(run.Wait().WantExit(143)); got.OK || got.Error.Kind != "signal" || got.SessionID == "" {
		t.Errorf("got %+v", got)
	}
}

func TestTimeout(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Text("half").Stall())
	if got := report(p.Agent("-m", "hi", "--json", "--timeout", "0.5").WantExit(124).WantStderr("--timeout")); got.OK || got.Status != "timeout" {
		t.Errorf("got %+v", got)
	}
	waiting := agentCommand(p, "--message-file", "-", "--timeout", "0.1")
	if _, err := waiting.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	harness.StartProcess(t, waiting).Wait().WantExit(124)
}

func wantNoTraces(t *testing.T, p *harness.Project) {
	t.Helper()
	if left, _ := filepath.Glob(filepath.Join(p.Root, "tmp", "freegent-exec-*")); len(left) > 0 || p.Exists("~/.local/share/freegent/sessions") {
		t.Errorf("left %v and %v", left, p.Files("~/"))
	}
}

func TestExecLeavesOnlyItsWork(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Call("write", Args{"path": "a.txt", "content": "a"}), Text("done"))
	if got := report(p.Agent("exec", "write a", "--json").WantExit(0)); !slices.Equal(got.FilesChanged, []string{"a.txt"}) {
		t.Errorf("got %+v", got)
	}
	p.WantFile("a.txt", "a")
	wantNoTraces(t, p)
}

func TestAClosedPipeStopsTheTurnQuietly(t *testing.T) {
	t.Parallel()
	gate := NewGate()
	p := harness.New(t, Hold(gate).Text("more").Stall())
	command, stderr := agentCommand(p, "exec", "hi", "--events", "--timeout", "60"), &strings.Builder{}
	command.Stderr = stderr
	stdout, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = bufio.NewReader(stdout).ReadString('\n')
	stdout.Close()
	gate.Release()
	if _ = command.Wait(); command.ProcessState.ExitCode() != 141 || stderr.Len() > 0 {
		t.Errorf("%v, saying %q", command.ProcessState, stderr)
	}
	wantNoTraces(t, p)
}

func TestTheManualsCIExample(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"git", "jq"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("needs " + program)
		}
	}
	page, err := os.ReadFile("../../../docs/scripting.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "## In CI")
	_, example, _ = strings.Cut(example, "```sh\n")
	example, _, _ = strings.Cut(example, "```")

	p := harness.New(t, Text("Fine.\nPASS\n"), Text("It would PASS, but no.\nFAIL"), Status(401, "bad key"))
	p.Sh(`git init -q; c() { git -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m "$1"; }; c one; echo novelty > a.txt; git add .; c two`)
	p.Setenv("BASE", "HEAD~")
	// The function stands in for a program on PATH and a key.
	shim := "freegent() { " + strings.Join(p.Freegent().Args, " ") + ` "$@" ` + strings.Join(p.Flags, " ") + "; }\n"
	for _, status := range []int{0, 1, 1} {
		harness.StartProcess(t, p.Command("/bin/sh", "-c", shim+example)).Wait().WantExit(status)
	}
	if first := p.Request(1); !first.Contains("+novelty") || slices.Contains(first.Tools, "write") {
		t.Errorf("the reviewer got %v and %q", first.Tools, first.Last().Text)
	}
}
