package screen_test

import (
	"os"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

func TestProjectFollowsTheDiskAndPreviewsFiles(t *testing.T) {
	s := newScene(t)
	s.Write("src/old.go", "package old\n")
	s.open().run("/project", "src/")
	s.Press("Enter")
	s.WaitFor("old.go")
	s.Write("src/new.go", "package fresh\n")
	if err := os.Remove(s.Path("src/old.go")); err != nil {
		t.Fatal(err)
	}
	s.WaitFor("new.go")
	s.WaitForNo("old.go")
	s.Press("Down", "Enter")
	s.WaitFor("package fresh")
	s.Press("Esc")

	s.writeTurn("z.txt")
	s.WaitForLine("z.txt", "changed")
	s.Press("Down", "Enter")
	s.WaitUntil("the diff in the panel", func() bool {
		_, panel, _ := strings.Cut(s.Text(), title("Project"))
		return strings.Contains(panel, "+ text of z.txt")
	})
}

func TestModelPanelSearchesAllModelsAndHidesOnAChoice(t *testing.T) {
	s := newScene(t)
	s.Model.SetModels(mock.DefaultModel, "a", "b", "c", "d", "e", "f", "g", "rare-model")
	s.open().Press("Alt+M")
	s.WaitFor("All models (9)")
	s.Type("rare")
	s.WaitFor("|rare-model")
	s.Press("Enter")
	s.WaitForNo(title("Model"))
	s.WaitForLine("rare-model", "INPUT_REQUIRED")
}

func TestRolePanelShowsWorkspaceRolesAndBrokenFiles(t *testing.T) {
	s := newScene(t)
	s.Write("roles/auditor.md", "---\ndescription: Finds risky code\n---\nAudit.\n")
	s.Write("roles/broken.md", "---\ntools: [read\n---\n")
	s.open().run("/role", "Finds risky code", "broken.md:")
	s.Click(s.Find("auditor"))
	s.Press("Enter")
	s.WaitFor(" auditor · ")
	s.WaitForNo(title("Role"))
}

func TestTasksPanelOpensAnotherTask(t *testing.T) {
	s := newScene(t).open()
	s.twoSessions()
	s.run("/tasks", "newer talk", "older talk")
	s.Press("Down", "Enter")
	s.WaitFor("Re: older talk")
}

func TestEnterSendsADraftThoughAPanelIsOpen(t *testing.T) {
	s := newScene(t).open()
	s.run("/role", "reviewer")
	s.Press("Down")
	s.say("hello")
	s.WaitFor(" director · ", title("Role"))
}

func TestCtrlCLeavesEveryPicker(t *testing.T) {
	s := newScene(t).open()
	s.say("hello")
	for _, panel := range []string{"Model", "Role", "Project", "Tasks", "Sessions", "History"} {
		s.run("/"+strings.ToLower(panel), title(panel))
		s.Press("Ctrl+C")
		s.WaitForNo(title(panel))
	}
	s.Quit()
}

func TestFirstRunTakesAKeyWithoutShowingIt(t *testing.T) {
	const key = "sk-typed-0123456789"
	s := newScene(t)
	s.Flags = harness.SandboxFlags()
	s.Write(harness.ConfigFile, "[providers.openai]\napi = \"chat\"\nurl = \""+s.Model.URL+"\"\n")
	s.Model.RequireKey(key)
	s.open().WaitFor("Welcome", "OPENAI_API_KEY")
	s.Press("Enter")
	s.WaitFor("Key:")
	s.Paste(key + "\n")
	s.WaitFor(strings.Repeat("•", len(key)))
	s.Press("Enter")
	s.WaitForNo("Welcome")
	s.say("hello")
	s.Quit()
	if strings.Contains(s.Output(), "sk-typed") || s.Holds("~/.local", key) || !s.Holds("~/.config", key) {
		t.Error("the key was shown, stored with the sessions, or not saved")
	}
}
