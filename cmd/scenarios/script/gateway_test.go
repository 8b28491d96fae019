package script_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

func TestASignalStopsTheTurnInAGateway(t *testing.T) {
	t.Parallel()
	local, remote := NewGate(), NewGate()
	p := harness.New(t, Hold(local), Hold(remote))
	g := p.StartGateway(append(slices.Clone(p.Flags), "--listen", "127.0.0.1:0")...)
	interrupt := func(run *harness.Process, gate *Gate) {
		t.Helper()
		harness.Await(t, "the request", gate.Reached())
		run.Signal(syscall.SIGINT)
		if out := run.Wait().WantExit(130); out.Stdout+out.Stderr != "" {
			t.Fatalf("got %s", out)
		}
		harness.Await(t, "the request's end", gate.Abandoned())
	}
	interrupt(p.StartAgent("-m", "hi"), local)
	interrupt(harness.StartProcess(t, p.Freegent("agent", "-m", "hi", "--url", g.URL, "--token", g.Token)), remote)
}

func TestALostGatewayFailsWithAHintAndNoSecondRun(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Text("a").Stall())
	g := p.StartGateway()
	run := p.StartAgent("-m", "hi", "--events")
	harness.Eventually(t, "the reply's start", func() bool { return strings.Contains(run.Stdout(), `"assistant"`) })
	g.Signal(syscall.SIGKILL)
	run.Wait().WantExit(1).WantStderr("lost the connection", "--resume")
	if made := len(p.Model.Requests()); made != 1 {
		t.Errorf("made %d requests", made)
	}
}

// queue starts a script whose message has to wait.
func queue(t *testing.T, p *harness.Project, args ...string) *harness.Process {
	t.Helper()
	run := p.StartAgent(args...)
	harness.Eventually(t, "the message to queue", func() bool { return strings.Contains(run.Stderr(), "the session is busy") })
	return run
}

func TestScriptsThatShareASessionStopOnlyTheirOwnTurns(t *testing.T) {
	t.Parallel()
	gate := NewGate()
	p := harness.New(t, Hold(gate), Text("for the third"))
	p.StartGateway()
	first := p.StartAgent("-m", "first", "--session-key", "k")
	harness.Await(t, "the request", gate.Reached())
	second, third := queue(t, p, "-m", "second", "--session-key", "k"), queue(t, p, "-m", "third", "--session-key", "k")

	second.Signal(syscall.SIGTERM)
	second.Wait().WantExit(143)
	select {
	case <-gate.Abandoned():
		t.Fatal("the second script stopped the first one's turn")
	default:
	}
	// A stop puts the queue on hold, which must not leave the third waiting.
	first.Signal(syscall.SIGTERM)
	first.Wait().WantExit(143)
	third.Wait().WantExit(0).WantStdout("for the third")
	if texts := strings.Join(p.Request(2).Texts("user"), " "); strings.Contains(texts, "second") || !strings.Contains(texts, "third") {
		t.Errorf("the model got %q", texts)
	}
}

func TestWhatAScreenStopsOrDropsIsNoSuccess(t *testing.T) {
	t.Parallel()
	gate := NewGate()
	p := harness.New(t, Text("half").Hold(gate))
	p.StartGateway()
	running := p.StartAgent("-m", "first", "--session-key", "k", "--json")
	harness.Await(t, "the request", gate.Reached())
	waiting := queue(t, p, "-m", "second", "--session-key", "k")

	screen := p.StartAttach(harness.Options{}, "--resume")
	screen.WaitFor("second")
	screen.Submit("/cancel 1")
	waiting.Wait().WantExit(1).WantStderr("dropped the message")
	screen.Submit("/stop")
	if got := report(running.Wait().WantExit(1)); got.OK || got.Error.Kind != "stopped" {
		t.Errorf("got %+v", got)
	}
}
