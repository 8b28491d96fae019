// Package engine_test drives the agent loop and the command line through the real binary.
package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

func shell(command string) Reply { return Call("shell", Args{"command": command}) }

func wantTold(t *testing.T, request Request, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(request.Last().Text, part) {
			t.Errorf("request %d ends with %q, which lacks %q", request.Number, request.Last().Text, part)
		}
	}
}

func TestCallsKeepTheirOrderAndEachGetsAResult(t *testing.T) {
	t.Parallel()
	p := harness.New(t,
		Call("read", Args{"path": "a"}).Call("read", Args{"path": "b"}).Call("write", Args{"path": "a", "content": "new"}).
			Call("read", Args{"path": "a"}).Call("launch", Args{}).Call("read", `{"path": `),
		Text("Done."))
	p.Write("a", "old")
	p.Write("b", "other")
	if out := p.Agent("-m", "go").WantExit(0); out.Stdout != "Done.\n" || out.Stderr != "" {
		t.Errorf("printed %v", out)
	}
	results := p.Request(2).Texts("tool")
	for at, want := range []string{"old", "other", "a", "new", `no tool "launch"`, "not valid JSON"} {
		if !strings.Contains(results[at], want) {
			t.Errorf("result %d is %q, want %q in it", at, results[at], want)
		}
	}
	if !p.Request(2).Extends(p.Request(1)) {
		t.Error("the second request does not begin with the first")
	}
}

func TestSystemPromptStatesItsSurroundingsOnce(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Text("Hello."))
	p.Agent("-m", "hi").WantExit(0)
	for _, fact := range []string{"System: ", p.Dir, "Date: "} {
		if count := strings.Count(string(p.Request(1).Body), fact); count != 1 {
			t.Errorf("%q is there %d times", fact, count)
		}
	}
}

func TestReplyCutInsideACallRunsNothing(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Call("write", Args{"path": "a", "content": "x"}).Call("write", `{"path":"b","content":"lon`).Truncated(), Text("Sorry."))
	p.Agent("-m", "go").WantExit(0)
	p.WantNoFile("a")
	wantTold(t, p.Request(2), "output limit")
}

func TestReplyCutShortIsNoSuccess(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Text("Half of").Truncated())
	p.Agent("-m", "go").WantExit(1).WantStderr("output limit").WantStdout("Half of")
}

func TestRepeatedCallsAreToldAndThenEnded(t *testing.T) {
	t.Parallel()
	for _, cycle := range []int{1, 2} {
		p := harness.New(t)
		p.Model.Always(Func(func(r Request) Reply { return Call("glob", Args{"pattern": fmt.Sprint(r.Number % cycle)}) }))
		p.Agent("-m", "go").WantExit(1).WantStderr("repeated the same glob call")
		wantTold(t, p.Request(3*cycle+1), "repeated the same call")
		if made := len(p.Model.Requests()); made != 5*cycle {
			t.Errorf("made %d requests in a cycle of %d", made, cycle)
		}
	}
}

func TestSameFailureAfterDifferentEditsIsNoRepeat(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	for attempt := range 7 {
		p.Model.Add(Call("write", Args{"path": fmt.Sprint(attempt), "content": "x"}), shell("false"))
	}
	p.Model.Add(Text("I give up."))
	p.Agent("-m", "go").WantExit(0)
}

func TestStepLimitEndsTheTurnAndTheSessionGoesOn(t *testing.T) {
	t.Parallel()
	p := harness.New(t, shell("echo 1"), shell("echo 2"), Text("Done."))
	p.Write(harness.ConfigFile, "max_steps = 2\n")
	p.Agent("-m", "go").WantExit(1).WantStderr("2 steps", "max_steps")
	p.Agent("--resume", "-m", "go on").WantExit(0).WantStdout("Done.")
	if !p.Request(3).Extends(p.Request(2)) {
		t.Error("the resumed request does not begin with the one before")
	}
}

func TestCheckSetting(t *testing.T) {
	t.Parallel()
	write := func(name string) Reply { return Call("write", Args{"path": name, "content": "x"}) }
	project := func(script ...Reply) *harness.Project {
		p := harness.New(t, script...)
		p.Write(harness.ConfigFile, `check = "test -e fixed || { echo missing-piece; exit 3; }"`)
		return p
	}
	p := project(write("a"), Text("Done."), write("fixed"), Text("Really done."))
	p.Agent("-m", "go").WantExit(0).WantStdout("Really done.")
	wantTold(t, p.Request(3), "check", "missing-piece")

	project(write("a"), Text("Done."), Text("It is fine.")).Agent("-m", "go").WantExit(1).WantStderr("still fails")
	project(shell("ls"), Text("I only looked.")).Agent("-m", "go").WantExit(0)
}

func TestStopDuringAToolLeavesAValidConversation(t *testing.T) {
	t.Parallel()
	p := harness.New(t, shell("echo begun; touch running; sleep 999").Call("write", Args{"path": "never", "content": "x"}), Text("Back."))
	screen := p.Screen()
	screen.Submit("go")
	p.WaitForFile("running")
	screen.Submit("/stop")
	screen.WaitFor("Stopped.")
	screen.Ask("again", "Back.")
	p.WantNoFile("never")
	if results := p.Request(2).Texts("tool"); len(results) != 2 || !strings.Contains(results[0], "begun") || !strings.Contains(results[1], "stopped") {
		t.Errorf("the results are %q", results)
	}
}

func TestStoppedReplyIsKept(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Text("First half").Hold(NewGate()).Text(" never"), Text("Back."))
	screen := p.Screen()
	screen.Submit("go")
	screen.WaitFor("First half")
	screen.Submit("/stop")
	screen.WaitFor("Stopped.")
	screen.Ask("again", "Back.", "First half")
	if said := p.Request(2).Texts("assistant"); !slices.Equal(said, []string{"First half"}) {
		t.Errorf("the model is told that it said %q", said)
	}
}
