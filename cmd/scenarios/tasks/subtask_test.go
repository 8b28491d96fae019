package tasks_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

// byTask scripts each conversation apart, by its first message.
func byTask(t *testing.T, scripts map[string][]Reply) *harness.Project {
	p := harness.New(t)
	p.Model.Always(Func(func(r Request) Reply {
		script, step := scripts[r.Messages[0].Text], len(r.Texts("assistant"))
		if step >= len(script) {
			return Status(400, fmt.Sprintf("no step %d for %q", step, r.Messages[0].Text))
		}
		return script[step]
	}))
	return p
}

func delegate(tasks ...string) (reply Reply) {
	for _, task := range tasks {
		reply = reply.Call("subtask", Args{"task": task})
	}
	return reply
}

func lastRequest(p *harness.Project) Request { return p.Request(len(p.Model.Requests())) }

func TestFourWritersMergeAndOneRewindUndoesThem(t *testing.T) {
	t.Parallel()
	// Nobody finishes before all four have edited.
	var edited sync.WaitGroup
	edited.Add(4)
	writer := func(command string) []Reply {
		return []Reply{shell(command), Func(func(Request) Reply {
			edited.Done()
			edited.Wait()
			return Text("Edited.")
		})}
	}
	p := byTask(t, map[string][]Reply{
		"go":    {delegate("top", "end", "left", "right"), Text("Gathered.")},
		"top":   writer("sed -i 's/^1$/top/' shared && cat node_modules/dep/index > top.txt"),
		"end":   writer("sed -i 's/^20$/end/' shared && git log --format=%s > end.txt"),
		"left":  writer("echo from-left > contested && rm obsolete"),
		"right": writer("echo from-right > contested"),
	})
	p.Sh(`seq 20 > shared; echo base > contested; touch obsolete; echo node_modules > .gitignore
		mkdir -p node_modules/dep; echo installed > node_modules/dep/index
		git init -q; git add .; git -c user.name=a -c user.email=a@example.invalid commit -qm history
		sed -i 's/^10$/uncommitted/' shared`)
	before := p.Read("shared")
	p.Agent("-m", "go").WantExit(0).WantStdout("Gathered.")

	p.WantFile("shared", strings.Replace(strings.Replace(before, "1\n", "top\n", 1), "20\n", "end\n", 1))
	p.WantFile("top.txt", "installed\n")
	p.WantFile("end.txt", "history\n")
	p.WantNoFile("obsolete")
	clashes := slices.DeleteFunc(lastRequest(p).Texts("tool"), func(result string) bool { return !strings.Contains(result, "clash") })
	if len(clashes) != 1 {
		t.Fatalf("the parent was told %q", lastRequest(p).Texts("tool"))
	}
	wantIn(t, clashes[0], "contested", "from-left", "from-right")

	p.Run("sessions", "rewind").WantExit(0)
	p.WantFile("shared", before)
	p.WantFile("contested", "base\n")
	p.WantFile("obsolete", "")
	p.WantNoFile("top.txt")
}

func TestLoneWriterWorksInPlaceWithItsOwnContext(t *testing.T) {
	t.Parallel()
	p := byTask(t, map[string][]Reply{
		"go":    {delegate("child"), Text("Done.")},
		"child": {shell("pwd > where"), Text("I wrote where.")},
	})
	p.Agent("-m", "go").WantExit(0)
	p.WantFile("where", p.Dir+"\n")
	if last := lastRequest(p); len(last.Messages) != 3 || last.Last().Text != "I wrote where." {
		t.Errorf("the parent was sent %v", last.Messages)
	}
	var listed []struct{ Title string }
	if p.Run("sessions", "list", "--json").JSON(&listed); len(listed) != 1 || listed[0].Title != "go" {
		t.Errorf("listed %v", listed)
	}
	p.Run("sessions", "rewind").WantExit(0)
	p.WantNoFile("where")
}

func TestSubtasksGoTwoDeep(t *testing.T) {
	t.Parallel()
	p := byTask(t, map[string][]Reply{
		"go":  {Call("subtask", Args{"task": "one", "role": "director"}), Text("Done.")},
		"one": {Call("subtask", Args{"task": "two", "role": "director"}), Text("One.")},
		"two": {delegate("three"), Text("Two.")},
	})
	p.Agent("-m", "go").WantExit(0)
	wantIn(t, p.Request(4).Last().Text, `no tool "subtask"`)
}

func TestSubtaskAsksInItsParentAndAStopReachesIt(t *testing.T) {
	t.Parallel()
	gate := NewGate()
	p := byTask(t, map[string][]Reply{
		"go":    {delegate("child")},
		"child": {Call("ask_user", Args{"questions": []Args{{"question": "Which colour?", "options": []string{"red"}}}}).Usage(7000, 0, 0), Hold(gate)},
	})
	screen := p.Screen()
	screen.Submit("go")
	screen.WaitFor("Which colour?")
	screen.Press("Esc")
	screen.Submit("teal")
	harness.Await(t, "the sub-task's next request", gate.Reached())
	wantIn(t, lastRequest(p).Last().Text, "teal")
	screen.Submit("/stop")
	harness.Await(t, "the request's end", gate.Abandoned())
	screen.WaitFor("Stopped.")
	screen.Submit("/status")
	screen.WaitForLine("Sub-task", "child", "CANCELED")
}

func TestUsersSubtaskStaysOpenUntilCompleted(t *testing.T) {
	t.Parallel()
	p := byTask(t, map[string][]Reply{
		"hi":        {Text("Hello.")},
		"add notes": {shell("echo noted > notes"), Text("Notes added.")},
	})
	screen := p.Screen()
	screen.Ask("hi", "Hello.")
	screen.Submit("/sub-task add notes")
	screen.WaitFor("Started the sub-task")
	p.Request(3)
	screen.Submit("/complete")
	screen.WaitFor("“add notes” is still open")
	p.WantNoFile("notes")
	screen.Submit("/tasks")
	screen.WaitForLine("add notes", "INPUT_REQUIRED")
	screen.Press("Esc")
	screen.Quit()

	screen = p.Screen("--resume")
	screen.Submit("/tasks")
	screen.WaitForLine("add notes", "INPUT_REQUIRED")
	screen.Press("Down", "Enter")
	screen.WaitForNo("Hello.")
	screen.Press("Ctrl+D")
	screen.WaitFor("Hello.", "Merged: notes.")
	screen.WaitUntilIdle()
	p.WantFile("notes", "noted\n")
	screen.Submit("/rewind")
	screen.WaitFor("Rewound")
	p.WantNoFile("notes")
	screen.Submit("/complete")
	screen.WaitFor("COMPLETED")
}

func TestCancelEndsTheSubtasksToo(t *testing.T) {
	t.Parallel()
	gate := NewGate()
	screen := byTask(t, map[string][]Reply{"side job": {Hold(gate)}}).Screen()
	screen.Submit("/sub-task side job")
	harness.Await(t, "the sub-task's request", gate.Reached())
	screen.Submit("/cancel")
	screen.WaitFor("Cancel the task?")
	screen.Press("Up", "Down", "1")
	screen.WaitFor("The task is cancelled.")
	harness.Await(t, "the request's end", gate.Abandoned())
	screen.Submit("/status")
	screen.WaitForLine("Sub-task", "side job", "CANCELED")
}
