// Package tasks_test drives roles, workflows and sub-tasks through the real binary.
package tasks_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

func shell(command string) Reply { return Call("shell", Args{"command": command}) }

// addExamples saves the files that the manual shows.
func addExamples(t *testing.T, p *harness.Project) {
	t.Helper()
	manual, err := os.ReadFile("../../../docs/roles.md")
	examples := regexp.MustCompile("(?s)This is `(roles/[a-z.]+)`:\n\n```\\w+\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	if err != nil || len(examples) != 2 {
		t.Fatalf("found %d examples: %v", len(examples), err)
	}
	for _, example := range examples {
		p.Write(example[1], example[2])
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %q", part, text)
		}
	}
}

func TestRoleLimitsItsToolsAndSetsTheEffort(t *testing.T) {
	t.Parallel()
	p := harness.New(t, shell("touch escaped"), Text("Refused."))
	addExamples(t, p)
	p.Agent("--role", "Auditor", "-m", "look").WantExit(0)
	p.WantNoFile("escaped")
	first := p.Request(1)
	if slices.Sort(first.Tools); !slices.Equal(first.Tools, []string{"glob", "grep", "read"}) || first.Effort != "high" {
		t.Errorf("offered %v with effort %q", first.Tools, first.Effort)
	}
	wantIn(t, first.System, "input reaches a shell")
}

func TestReadOnlyRoleCannotWriteByCommandOrSubtask(t *testing.T) {
	t.Parallel()
	p := harness.New(t, shell("touch escaped"), Call("subtask", Args{"task": "write it", "role": "coder"}),
		shell("touch escaped").Call("write", Args{"path": "escaped", "content": "x"}), Text("I can't."), Text("Done."))
	p.Agent("--role", "reviewer", "--yes", "-m", "look").WantExit(0)
	p.WantNoFile("escaped")
}

func TestSavedRoleTakesEffectAndABrokenOneNeverWidens(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Text("One."), Text("Two."), Text("Three."))
	p.Write("roles/mine.md", "---\ntools: read\n---\nFirst version.")
	screen := p.Screen("--role", "mine")
	screen.Ask("a", "One.")
	p.Write("roles/mine.md", "---\ntools: read\n---\nSecond version.")
	screen.Ask("b", "Two.")
	wantIn(t, p.Request(2).System, "Second version.")
	p.Write("roles/mine.md", "---\ntools: [read\n")
	screen.Ask("c", "Three.", "mine.md")
	if tools := p.Request(3).Tools; !slices.Equal(tools, []string{"read"}) {
		t.Errorf("offered %v", tools)
	}
	p.Agent("--role", "mine", "-m", "d").WantExit(2).WantStderr("mine.md")
}

func TestInstructionsJoinOnceWhenWorkReachesThem(t *testing.T) {
	t.Parallel()
	read := func(path string) Args { return Args{"path": path} }
	p := harness.New(t, Call("read", read("api/a")).Call("read", read("api/b")), Call("read", read("api/a")), Text("Done."))
	p.Write("AGENTS.md", "Use tabs.")
	p.Write("api/CLAUDE.md", "Keep the API stable.")
	p.Write("api/a", "a")
	p.Write("api/b", "b")
	p.Agent("-m", "go").WantExit(0)
	wantIn(t, p.Request(1).System, "Use tabs.")
	for number, want := range map[int]int{1: 0, 2: 1, 3: 1} {
		if got := strings.Count(string(p.Request(number).Body), "Keep the API stable."); got != want {
			t.Errorf("request %d has the subfolder's instructions %d times", number, got)
		}
	}
}

func TestSkillLoadsOnDemand(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Call("skill", Args{"name": "release"}), Text("Done."))
	p.Write(".agents/skills/release/SKILL.md", "---\nname: release\ndescription: Use when: cutting a release\n---\nTag it first.")
	p.Agent("-m", "go").WantExit(0)
	if first := string(p.Request(1).Body); !strings.Contains(first, "cutting a release") || strings.Contains(first, "Tag it first.") {
		t.Errorf("the first request is %s", first)
	}
	wantIn(t, p.Request(2).Last().Text, "Tag it first.")
}

func TestPlanShowsInStatusAndGoesWithARewind(t *testing.T) {
	t.Parallel()
	steps := []Args{{"text": "reproduce", "status": "completed"}, {"text": "fix the bound", "status": "active"}}
	p := harness.New(t, Text("Hello."), Call("plan", Args{"steps": steps}), Text("Planned."))
	screen := p.Screen()
	screen.Ask("hi", "Hello.")
	screen.Ask("plan it", "Planned.")
	screen.Submit("/status")
	screen.WaitForLine("Plan ", "1 of 2 done")
	screen.Submit("/rewind")
	screen.WaitFor("Rewound")
	screen.Submit("/status")
	screen.WaitFor("awaiting-next-message")
	screen.WaitForNo("1 of 2 done")
}

func TestBrokenRoleKeepsItsLimitsWhateverItsFileIsCalled(t *testing.T) {
	t.Parallel()
	for file, role := range map[string]string{"roles/director.md": "director", "roles/01-mine.md": "mine"} {
		p := harness.New(t, Text("One."), Text("Two."))
		p.Write(file, "---\nname: "+role+"\ntools: read\n---\nLook.")
		screen := p.Screen("--role", role)
		screen.Ask("a", "One.")
		p.Write(file, "---\ntools: [read\n")
		screen.Ask("b", "Two.", file)
		if tools := p.Request(2).Tools; !slices.Equal(tools, []string{"read"}) {
			t.Errorf("with %s broken, offered %v", file, tools)
		}
	}
}

func TestBrokenOverrideIsNamed(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Text("One."))
	p.Write("roles/director.md", "---\neffort: lots\n---\nLook.")
	p.Agent("-m", "go").WantExit(0).WantStderr("roles/director.md:2")
}

func TestRoleRunsOnlyTheCommandsThatItLists(t *testing.T) {
	t.Parallel()
	attempts := shell("touch allowed also | cat")
	for _, command := range []string{"touch other", "cat; touch other", "cat $(touch other)", "cat > other", "touch allowedX other"} {
		attempts = attempts.Call("shell", Args{"command": command})
	}
	p := byTask(t, map[string][]Reply{
		"go":    {attempts, delegate("child"), Text("Done.")},
		"child": {shell("touch other"), Text("I can't.")},
	})
	p.Write("roles/narrow.md", "---\ntools: Task, Bash(touch allowed:*), Bash(cat:*)\n---\nWork.")
	p.Agent("--role", "narrow", "-m", "go").WantExit(0)
	p.WantFile("also", "")
	p.WantNoFile("other")
	wantIn(t, p.Request(2).Last().Text, "only these commands", "touch allowed:*")
}
