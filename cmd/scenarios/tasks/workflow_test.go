package tasks_test

import (
	"slices"
	"strings"
	"syscall"
	"testing"

	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

func shipping(t *testing.T, script ...Reply) *harness.Project {
	p := harness.New(t, script...)
	addExamples(t, p)
	p.Write("test.sh", "test -e feature || { echo no-feature-yet; exit 1; }")
	return p
}

func TestWorkflowRetriesItsCheckAndGivesEachStepAFreshContext(t *testing.T) {
	t.Parallel()
	p := shipping(t, Text("Hello."), Text("All done, trust me."), shell("touch feature"), Text("Now it is there."), Text("Looks right."), Text("Yes."))
	screen := p.Screen()
	screen.Ask("earlier chat", "Hello.")
	screen.Ask("/run ship add the feature", "The workflow ship passed.")
	if first := p.Request(2); len(first.Messages) != 1 || first.Contains("earlier chat") {
		t.Errorf("the first step was sent %v", first.Messages)
	}
	wantIn(t, p.Request(3).Last().Text, "no-feature-yet")
	review := p.Request(5)
	wantIn(t, review.Last().Text, "add the feature", "Now it is there.", "Review the change.")
	if len(review.Messages) != 1 || slices.Contains(review.Tools, "write") {
		t.Errorf("the reviewer was sent %v with %v", review.Messages, review.Tools)
	}

	screen.Ask("did it pass?", "Yes.")
	if after := p.Request(6); !after.Extends(p.Request(1)) || !after.Contains("Looks right.") || after.Contains("trust me") {
		t.Errorf("after the workflow, the model was sent %v", after.Messages)
	}
	screen.Submit("/rewind 2")
	screen.WaitFor("Rewound")
	p.WantNoFile("feature")
}

func TestClaimedSuccessDoesNotPassAFailingCheck(t *testing.T) {
	t.Parallel()
	p := shipping(t, shell("sed -i /check/d roles/ship.toml"))
	p.Model.Always(Text("Everything passes."))
	p.Agent("--role", "ship", "-m", "add the feature").WantExit(1).WantStderr("ship", "step 1", "try 3 of 3")
	if made := len(p.Model.Requests()); made != 4 {
		t.Errorf("made %d requests", made)
	}
}

func TestWorkflowKilledInItsSecondStepResumesThere(t *testing.T) {
	t.Parallel()
	gate := NewGate()
	p := shipping(t, shell("touch feature"), Text("Implemented."), Call("read", Args{"path": "test.sh"}), Hold(gate), Text("Reviewed."))
	run := p.StartAgent("--role", "ship", "-m", "add the feature")
	harness.Await(t, "the second step", gate.Reached())
	run.Signal(syscall.SIGKILL)
	run.Wait()

	screen := p.Screen("--resume")
	screen.WaitFor("stands at step 2 of 2")
	screen.Ask("/run", "Reviewed.", "The workflow ship passed.")
	if !slices.Equal(p.Request(5).Texts("tool"), p.Request(4).Texts("tool")) || len(p.Model.Requests()) != 5 {
		t.Errorf("resumed with %v", p.Request(5).Messages)
	}
}

func TestRunNamesTheWorkflows(t *testing.T) {
	t.Parallel()
	screen := shipping(t).Screen()
	screen.Submit("/run nothing")
	screen.WaitFor(`no workflow "nothing"`, "build, ship")
}

func TestBreakHoldsBetweenStepsAndAMessageJoinsTheNext(t *testing.T) {
	t.Parallel()
	gate := NewGate()
	p := harness.New(t, Hold(gate).Text("Planned."), Text("Built."), Text("Reviewed."))
	screen := p.Screen()
	screen.Submit("/run build a parser")
	harness.Await(t, "the first step", gate.Reached())
	screen.Submit("/break")
	screen.Submit("/status")
	screen.WaitForLine("State", "WORKING")
	gate.Release()
	screen.WaitFor("stands at step 2 of 3")
	screen.Ask("use tabs", "The workflow build finished.")
	wantIn(t, strings.Join(p.Request(2).Texts("user"), "\n"), "Planned.", "use tabs", "finish the step")
	wantIn(t, p.Request(3).Last().Text, "The user added: use tabs", "Built.")
}

func TestSubtasksReportNeitherStartsNorResumesAWorkflow(t *testing.T) {
	t.Parallel()
	gate := NewGate()
	p := harness.New(t, Hold(gate), shell("echo side > contested"), Text("Side done."), Text("Settled."), Text("Planned."), Text("Built."), Text("Reviewed."))
	screen := p.Screen("--role", "build")
	screen.Submit("a parser")
	harness.Await(t, "the first step", gate.Reached())
	screen.Submit("/stop")
	screen.WaitFor("stands at step 1 of 3")
	screen.Submit("/sub-task side")
	p.Request(3)
	p.Write("contested", "mine\n")
	screen.Submit("/tasks")
	screen.WaitForLine("side", "INPUT_REQUIRED")
	screen.Press("Down", "Enter")
	screen.WaitFor("Side done.")
	screen.Press("Ctrl+D")
	screen.WaitFor("Settled.")
	screen.WaitUntilIdle()
	if made := len(p.Model.Requests()); made != 4 || !slices.Contains(p.Request(4).Tools, "edit") {
		t.Fatalf("made %d requests, and settled the clash with %v", made, p.Request(4).Tools)
	}
	screen.Ask("/run", "The workflow build finished.")
	if p.Request(6).Contains("hands back") {
		t.Error("the report became part of the request")
	}
}
