package roles

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestInstructionsGoFromTheRepositorysRootDown(t *testing.T) {
	base := folderOf(t, map[string]string{
		"AGENTS.md": "above the repository", "config/AGENTS.md": "mine", "repo/.git/HEAD": "",
		"repo/AGENTS.md": "root", "repo/CLAUDE.md": "not this", "repo/apps/CLAUDE.md": "apps", "repo/apps/web/agents.md": "web",
		"repo/apps/web/ui/AGENTS.md": "ui", "repo/apps/web/ui/forms/AGENTS.md": "forms", "repo/apps/web/node_modules/x/AGENTS.md": "theirs",
	})
	workspace := filepath.Join(base, "repo/apps/web")
	texts := func(found []Instruction, problems []Problem) string {
		var all []string
		for _, instruction := range found {
			all = append(all, strings.ToLower(strings.TrimPrefix(instruction.Origin, base))+"="+instruction.Text)
		}
		return strings.Join(all, " ") + strings.Trim(fmt.Sprint(problems), "[]")
	}
	if got := texts(Instructions(workspace, base+"/config")); got != "/config/agents.md=mine ../../agents.md=root ../claude.md=apps agents.md=web" {
		t.Error(got)
	}
	for path, want := range map[string]string{
		"ui/forms/new.tsx": "ui/agents.md=ui ui/forms/agents.md=forms", workspace + "/ui": "ui/agents.md=ui",
		"main.go": "", "node_modules/x/index.js": "", "../other": "", ".": "",
	} {
		if got := texts(InstructionsFor(workspace, path)); got != want {
			t.Errorf("%s: %s", path, got)
		}
	}
}

func TestLongInstructionsAreCutAndReported(t *testing.T) {
	root := folderOf(t, map[string]string{".git": "", "AGENTS.md": strings.Repeat("a rule\n", 20_000), "sub/AGENTS.md": "inner"})
	found, problems := Instructions(filepath.Join(root, "sub"), "")
	text := InstructionsText(found)
	if len(text) > maxInstructions+200 || !strings.HasSuffix(text, "Read the file for it.]\n\nInstructions from AGENTS.md:\ninner") || len(problems) != 1 {
		t.Fatalf("%d bytes, problems %v", len(text), problems)
	}
}

func TestSkillsLoadOnDemand(t *testing.T) {
	config := folderOf(t, map[string]string{
		"skills/pdf/SKILL.md": "---\ndescription: Mine\n---\nx", "skills/notes/SKILL.md": "# Take notes\nSee more.md.", "skills/notes/more.md": "More.", "credentials": "KEY=x",
	})
	skills := LoadSkills(folderOf(t, map[string]string{
		".agents/skills/pdf/SKILL.md":       "---\nname: pdf\ndescription: Use when: a PDF is named\nlicense: MIT\nmetadata:\n  v: 1\n---\nRun the script.",
		".agents/skills/pdf/scripts/run.py": "print()",
		"skills/ops/deploy/SKILL.md":        "---\ndescription: Deploys\ndisable-model-invocation: true\n---\nShip.",
		"skills/broken/SKILL.md":            "---\nname: broken",
		"skills/code.go":                    "package skills",
	}), config)
	if got := skills.Catalogue(); got != "notes: Take notes\npdf: Use when: a PDF is named" {
		t.Error(got)
	}
	if len(skills.Problems) != 1 || !strings.HasPrefix(skills.Problems[0].Error(), "skills/broken/SKILL.md:1: ") {
		t.Error(skills.Problems)
	}
	for request, want := range map[[2]string]string{
		{"pdf", ""}:               "Run the script.\n\nThe skill's files are in .agents/skills/pdf. To read one, give it as file:\nscripts/run.py",
		{"pdf", "scripts/run.py"}: "print()", {"notes", "more.md"}: "More.", {"deploy", ""}: "Ship.",
		{"notes", "../../credentials"}: "not in the skill's folder", {"nothing", ""}: "These are the skills:\nnotes",
	} {
		if text, err := skills.Open(request[0], request[1]); text != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%v gave %q, %v", request, text, err)
		}
	}
}

func TestManySkillsDoNotFloodThePrompt(t *testing.T) {
	skills := Skills{List: slices.Repeat([]Skill{{Name: "some-skill", Description: strings.Repeat("é", 900)}}, 200)}
	if text := skills.Catalogue(); len(text) > maxCatalogue || strings.Count(text, "some-skill: é") != 200 {
		t.Fatalf("%d bytes", len(text))
	}
}
