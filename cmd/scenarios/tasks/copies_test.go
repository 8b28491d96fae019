package tasks_test

import (
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"

	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

func lead(task string) Reply { return Call("subtask", Args{"task": task, "role": "director"}) }

func TestRewindUndoesWhatASubtasksOwnSubtasksMerged(t *testing.T) {
	t.Parallel()
	for name, first := range map[string]Reply{"in place": lead("lead"), "in a copy": lead("lead").Call("subtask", Args{"task": "idle"})} {
		t.Run(name, func(t *testing.T) {
			p := byTask(t, map[string][]Reply{
				"go":   {first, Text("Done.")},
				"idle": {Text("Nothing.")},
				"lead": {delegate("a", "b"), Text("Led.")},
				"a":    {shell("echo a > a"), Text("A.")},
				"b":    {shell("echo b > b"), Text("B.")},
			})
			var result struct{ FilesChanged []any }
			if p.Agent("--json", "-m", "go").WantExit(0).JSON(&result); len(result.FilesChanged) != 2 {
				t.Errorf("reported %v", result.FilesChanged)
			}
			p.WantFile("a", "a\n")
			p.Run("sessions", "rewind").WantExit(0)
			p.WantNoFile("a")
			p.WantNoFile("b")
		})
	}
}

func TestASubtaskIsToldWhatItsFolderIsACopyOf(t *testing.T) {
	t.Parallel()
	var p *harness.Project
	stray := Func(func(Request) Reply { return Call("write", Args{"path": p.Path("stray"), "content": "x"}) })
	echo := Func(func(r Request) Reply { return Text(r.Last().Text) })
	p = byTask(t, map[string][]Reply{"go": {delegate("a", "b"), Text("Done.")}, "a": {stray, echo}, "b": {Text("B.")}})
	p.Agent("--yes", "-m", "go").WantExit(0)
	wantIn(t, p.Model.Requests()[1].System, "Your folder is a copy of "+p.Path(".")+".")
	wantIn(t, strings.Join(lastRequest(p).Texts("tool"), "\n"), "relative to your folder")
	p.WantNoFile("stray")
}

func TestAnUnknownRoleIsAnsweredWithTheKnownOnes(t *testing.T) {
	t.Parallel()
	p := byTask(t, map[string][]Reply{"go": {Call("subtask", Args{"task": "look", "role": "explorer"}), Text("Done.")}})
	p.Agent("-m", "go").WantExit(0)
	wantIn(t, lastRequest(p).Last().Text, `no role "explorer"`, "researcher")
}

func TestGoTestsRunInACopyAndItsCostCountsInTheParent(t *testing.T) {
	t.Parallel()
	p := byTask(t, map[string][]Reply{
		"go":   {delegate("fix", "idle").Usage(1, 1, 0), Text("Done.").Usage(20, 1, 0)},
		"idle": {Text("Nothing.").Usage(300, 1, 0)},
		"fix":  {shell("echo 'package m; const N = 2' > m.go; go test -vet=off . > verdict").Usage(4000, 1, 0), Text("Fixed.").Usage(50000, 1, 0)},
	})
	p.UseGo()
	p.Write("go.mod", "module m\n\ngo 1.26\n")
	p.Write("m.go", "package m; const N = 1\n")
	p.Write("m_test.go", `package m; import "testing"; func TestN(t *testing.T) { if N != 2 { t.Fail() } }`)
	var result struct{ Usage struct{ Input int } }
	if p.Agent("--json", "-m", "go").WantExit(0).JSON(&result); result.Usage.Input != 54321 {
		t.Errorf("counted %d tokens", result.Usage.Input)
	}
	wantIn(t, p.Read("verdict"), "ok ")
}

func TestACopyHasItsOwnCachesAndPackagesAmongTheDependencies(t *testing.T) {
	t.Parallel()
	p := byTask(t, map[string][]Reply{
		"go":   {shell("ln -s ../../lib node_modules/@us/lib; ln -s ../lib node_modules/lib"), delegate("fix", "idle"), Text("Done.")},
		"idle": {Text("Nothing.")},
		"fix": {shell("echo new > lib/code; cd node_modules; mkdir -p .vite && echo cached > .vite/results && " +
			"cat .vite/results lib/code @us/lib/code @us/other/code > ../verdict"), Text("Fixed.")},
	})
	p.Write("lib/code", "old\n")
	p.Write("node_modules/@us/other/code", "installed\n")
	p.Write("node_modules/.vite/results", "the user's\n")
	p.Agent("-m", "go").WantExit(0)
	p.WantFile("verdict", "cached\nnew\nnew\ninstalled\n")
	p.WantFile("node_modules/.vite/results", "the user's\n")
}

func TestMoreSubtasksThanTheLimitWaitTheirTurn(t *testing.T) {
	t.Parallel()
	// The lead takes up one place itself.
	scripts := map[string][]Reply{"go": {lead("lead"), Text("Done.")}}
	var tasks []string
	for number := range 12 {
		name := fmt.Sprint("part", number)
		tasks, scripts[name] = append(tasks, name), []Reply{Call("write", Args{"path": name, "content": name}), Text("Written.")}
	}
	scripts["lead"] = []Reply{delegate(tasks...), Text("Led.")}
	p := byTask(t, scripts)
	p.Agent("-m", "go").WantExit(0)
	for _, name := range tasks {
		p.WantFile(name, name)
	}
}

func TestHugeReportAndClashStillSayWhatClashed(t *testing.T) {
	t.Parallel()
	var edited sync.WaitGroup
	edited.Add(2)
	writer := func(name string) []Reply {
		return []Reply{shell("seq -f " + name + "%g 9000 > contested; touch $(seq -f " + name + "%g 40)"), Func(func(Request) Reply {
			edited.Done()
			edited.Wait()
			return hugeReport
		})}
	}
	p := byTask(t, map[string][]Reply{"go": {delegate("left", "right"), Text("Done.")}, "left": writer("left"), "right": writer("right")})
	p.Agent("-m", "go").WantExit(0)
	told := strings.Join(lastRequest(p).Texts("tool"), "\n")
	if wantIn(t, told, "Not merged: contested.", "NOT applied", "and 10 more", "The end."); len(told) > 64<<10 {
		t.Errorf("the parent was sent %d bytes", len(told))
	}
}

func TestTheCardOfAClashNamesTheFile(t *testing.T) {
	t.Parallel()
	var edited sync.WaitGroup
	edited.Add(2)
	writer := func(name string) []Reply {
		return []Reply{shell("seq -f " + name + "%g 30 > contested"), Func(func(Request) Reply {
			edited.Done()
			edited.Wait()
			return Text("Written.")
		})}
	}
	p := byTask(t, map[string][]Reply{"go": {delegate("left", "right"), Text("Done.")}, "left": writer("left"), "right": writer("right")})
	p.Screen().Ask("go", "Done.", "Not merged: contested.")
}

var hugeReport = Text(strings.Repeat("A long report.\n\n", 8000)+"The end.").Pace(1<<16, 0)

func TestHugeHandBackIsClipped(t *testing.T) {
	t.Parallel()
	p := byTask(t, map[string][]Reply{
		"hi":   {Text("Hello."), Text("Settled.")},
		"side": {shell("seq -f side%g 20000 > contested"), hugeReport},
	})
	screen := p.Screen()
	screen.Ask("hi", "Hello.")
	screen.Submit("/sub-task side")
	p.Request(3)
	p.Write("contested", "mine\n")
	screen.Submit("/tasks")
	screen.WaitForLine("side", "INPUT_REQUIRED")
	screen.Press("Down", "Enter")
	screen.WaitForNo("Hello.")
	screen.Press("Ctrl+D")
	screen.WaitFor("Settled.")
	told := strings.Join(lastRequest(p).Texts("user"), "\n")
	if wantIn(t, told, "NOT applied", "The end."); len(told) > 64<<10 {
		t.Errorf("the parent was sent %d bytes", len(told))
	}
}

func TestWorkInCopiesOutlivesAKill(t *testing.T) {
	t.Parallel()
	killed := func(t *testing.T) *harness.Project {
		scripts := map[string][]Reply{
			"go":   {lead("lead").Call("subtask", Args{"task": "a"}), Text("Resumed.")},
			"anew": {Text("Fresh.")},
			"lead": {delegate("b", "c")},
		}
		var gates []*Gate
		for _, name := range []string{"a", "b", "c"} {
			gates = append(gates, NewGate())
			scripts[name] = []Reply{Call("write", Args{"path": name, "content": name}), Hold(gates[len(gates)-1])}
		}
		p := byTask(t, scripts)
		run := p.StartAgent("-m", "go")
		for _, gate := range gates {
			harness.Await(t, "a sub-task's edit", gate.Reached())
		}
		run.Signal(syscall.SIGKILL)
		run.Wait()
		p.WantNoFile("a")
		return p
	}
	t.Run("resumed", func(t *testing.T) {
		p := killed(t)
		p.Agent("--resume", "-m", "go on").WantExit(0).WantStdout("Resumed.")
		for _, name := range []string{"a", "b", "c"} {
			p.WantFile(name, name)
		}
		wantIn(t, strings.Join(lastRequest(p).Texts("user"), "\n"), "“a” was interrupted before it finished. Merged: a.", "Merged: b, c.")
		p.Run("sessions", "rewind").WantExit(0)
		p.WantNoFile("b")
	})
	t.Run("rewound", func(t *testing.T) {
		p := killed(t)
		screen := p.Screen("--resume")
		screen.WaitFor("The work of 2 sub-tasks")
		screen.Submit("/rewind")
		screen.WaitFor("Rewound")
		screen.Ask("anew", "Fresh.")
		p.WantNoFile("a")
	})
}
