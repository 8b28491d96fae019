package roles

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"testing"
)

var allTools = strings.Fields("read write edit grep glob shell job plan subtask ask_user fetch mcp__db__query mcp__db__drop mcp__web__get")

func folderOf(t testing.TB, files map[string]string) string {
	root := t.TempDir()
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
	return root
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func allowed(role Role) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(allTools), func(tool string) bool { return !role.Allows(tool) }), " ")
}

func loadOne(t *testing.T, file, content string) *Set {
	return Load(folderOf(t, map[string]string{"roles/" + file: content}), "")
}

func TestBuiltInRoles(t *testing.T) {
	set := Load("", "")
	var names []string
	for _, role := range set.Roles {
		names = append(names, role.Name)
		writes := role.Name == "director" || role.Name == "coder"
		if role.ReadOnly == writes || role.Allows("edit") != writes || !role.Allows("shell") || role.Prompt == "" || role.Description == "" {
			t.Errorf("%+v", role)
		}
	}
	flow, _ := set.Workflow("build")
	if strings.Join(names, " ") != "director coder researcher reviewer planner" || len(flow.Steps) != 3 {
		t.Fatal(names, flow)
	}
}

func TestToolLimitsAsPeopleWriteThem(t *testing.T) {
	except := func(names ...string) string {
		return strings.Join(slices.DeleteFunc(slices.Clone(allTools), func(tool string) bool { return slices.Contains(names, tool) }), " ")
	}
	for front, want := range map[string]string{
		"color: blue":            except(),
		"tools:":                 except(),
		"tools: *":               except(),
		"name: x\n  tools: read": "read",
		"tools: All tools":       except(),
		"tools: ['search/codebase', 'edit/editFiles']": "edit grep glob",
		"tools: []": "",
		"tools: read, grep, glob   # default: all":         "read grep glob",
		"Tools: Read, BASH, NotebookEdit":                  "read shell job",
		"tools: [Read, 'Grep']":                            "read grep",
		"tools:\n  - Read\n\n  - WebFetch":                 "read fetch",
		"tools:\n- read\n- Task":                           "read subtask",
		"tools:\n\t- read_file":                            "read",
		"allowed-tools: Bash(git diff:*, x) Read":          "read shell job",
		"allowed-tools: Bash(echo: a), Read":               "read shell job",
		"tools: mcp__db, mcp__web__*":                      "mcp__db__query mcp__db__drop mcp__web__get",
		"disallowedTools: Write, mcp__db__drop":            except("write", "mcp__db__drop"),
		"tools:\n  write: false\n  bash: true":             except("write"),
		"tools:\n  '*': false\n  read: true":               "read",
		"permission:\n  edit: deny\n  bash:\n    '*': ask": except("write", "edit"),
		"readonly: yes":                                    except("write", "edit"),
		"permissionMode: plan":                             except("write", "edit"),
	} {
		set := loadOne(t, "x.md", "---\n"+front+"\n---\nDo it.")
		if role, ok := set.Role("x"); !ok || allowed(role) != want {
			t.Errorf("%q allows %q, problems %v", front, allowed(role), set.Problems)
		}
	}
}

func TestDescriptionsThatAreNotQuiteYAML(t *testing.T) {
	for written, want := range map[string]string{
		"Use when: the tests fail":                    "Use when: the tests fail",
		`"Quoted: \"so\""`:                            `Quoted: "so"`,
		">\n  Folded\n  text":                         "Folded text",
		"Finds bugs   # a comment":                    "Finds bugs",
		"[beta] Finds *bugs*":                         "[beta] Finds *bugs*",
		"Examples: \n<example>\nuser: hi\n</example>": "Examples: <example>",
		"Finds bugs.\nTools are chosen with care":     "Finds bugs. Tools are chosen with care",
	} {
		set := loadOne(t, "x.md", "---\ndescription: "+written+"\nmodel: inherit\ntools: read\n---\nDo it.")
		if role, _ := set.Role("x"); role.Description != want || role.Model != "" || allowed(role) != "read" {
			t.Errorf("%q gave %+v, problems %v", written, role, set.Problems)
		}
	}
}

func TestFilesReadTheSameHoweverTheyWereSaved(t *testing.T) {
	files := map[string]string{
		"roles/vérif.md":      "---\ndescription: Vérifie\ntools: read, grep\nmodel: groq|m\neffort: high\n---\nRègle un.\n\nRègle deux.\n",
		"roles/ship.toml":     "description = \"Livré\"\n[[step]]\nrole = \"vérif\"\nprompt = \"\"\"\na\nb\"\"\"\ncheck = \"go test\"\ntries = 2\n",
		"skills/pdf/SKILL.md": "---\nname: pdf\ndescription: Lit: les PDF\n---\nÉtape un.\n",
		"AGENTS.md":           "Un.\nDeux.\n",
	}
	load := func(save func(string) string) []any {
		saved := map[string]string{}
		for name, content := range files {
			saved[name] = save(content)
		}
		root := folderOf(t, saved)
		set, skills := Load(root, ""), LoadSkills(root, "")
		role, _ := set.Role("VE\u0301RIF")
		flow, _ := set.Workflow("Ship")
		body, _ := skills.Open("PDF", "")
		instructions, _ := Instructions(root, "")
		return []any{role, flow, skills.Catalogue(), body, instructions, len(set.Problems)}
	}
	want := []any{
		Role{Name: "vérif", Description: "Vérifie", Tools: []string{"read", "grep"}, ReadOnly: true, Model: "groq|m", Effort: "high",
			Prompt: "Règle un.\n\nRègle deux.", Origin: "roles/vérif.md", Repository: true},
		Workflow{Name: "ship", Description: "Livré", Steps: []Step{{"vérif", "a\nb", "go test", 2}}, Origin: "roles/ship.toml", Repository: true},
		"pdf: Lit: les PDF", "Étape un.", []Instruction{{"AGENTS.md", "Un.\nDeux."}}, 0,
	}
	for name, save := range map[string]func(string) string{
		"clean":       func(s string) string { return s },
		"CRLF, BOM":   func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"blank lines": func(s string) string { return "\n \n" + strings.ReplaceAll(s, "---\n", "---  \n\n") + "\n\n" },
		"letter case": strings.NewReplacer("tools: read", "TOOLS: Read", "high", "High", "description", "Description", "[[step]]", "[[Step]]", "check", "CHECK").Replace,
	} {
		if got := load(save); !reflect.DeepEqual(got, want) {
			t.Errorf("%s:\ngot  %+v\nwant %+v", name, got, want)
		}
	}
}

func TestABrokenFileIsNamedWithItsLine(t *testing.T) {
	for _, c := range [][3]string{
		{"x.md", "\n---\nname: x\n", "roles/x.md:2: the front matter that starts here has no closing"},
		{"x.md", "---\ndescription: a\ntools read, grep\n---\nb", `roles/x.md:3: expected "key: value"`},
		{"x.md", "---\nname: x\ntools: [read\n---\nb", "roles/x.md:3: tools is not valid YAML"},
		{"x.md", "---\ntools: read\ntools: bash\n---\nb", "roles/x.md:3: tools is already set on line 2"},
		{"x.md", "---\n\neffort: huge\n---\nb", "roles/x.md:3: effort must be"},
		{"x.md", "---\nreadonly: perhaps\n---\nb", "roles/x.md:2: readonly must be true or false"},
		{"x.md", "", "roles/x.md:1: the file is empty"},
		{"x.md", "---\nname: Good\n---\nb", `roles/x.md: the name "Good" is taken (roles/good.md)`},
		{"x.md", strings.Repeat("x", maxFileSize+1), "roles/x.md: larger than 256 KB"},
		{"x.toml", "[[step]]\nrole = coder\n", "roles/x.toml:2: "},
		{"x.toml", "[[step]]\n\ntries = \"two\"\n", "roles/x.toml:3: "},
		{"x.toml", "[[step]]\n\nchek = \"make\"\n", `roles/x.toml:3: unknown key "chek"`},
		{"x.toml", "[[step]]\nrole = \"good\"\n[[step]]\nrole = \"nobody\"\n", `roles/x.toml:4: step 2: there is no role "nobody"`},
		{"x.toml", "[[step]]\ntries = 0\n", "roles/x.toml:2: step 1: tries must be"},
		{"x.toml", "description = \"a\"", "roles/x.toml:1: a workflow needs"},
	} {
		set := Load(folderOf(t, map[string]string{"roles/" + c[0]: c[1], "roles/good.md": "Fine."}), "")
		problem, _ := set.Problem("x")
		if _, ok := set.Role("good"); !ok || !strings.HasPrefix(problem.Error(), c[2]) {
			t.Errorf("%.40q gave %q", c[1], problem)
		}
	}
}

func TestARepositoryCanOnlyNarrow(t *testing.T) {
	wide := "---\ntools: read, write, edit, bash, task, mcp__db\nread-only: false\n---\nMine."
	config := folderOf(t, map[string]string{"roles/planner.md": wide, "roles/mine.md": "---\ntools: read, edit, mcp__db__query\n---\nx"})
	set := Load(folderOf(t, map[string]string{"roles/a.md": "---\nname: REVIEWER\n" + wide[4:], "roles/mine.md": wide}), config)
	for name, want := range map[string]string{
		"reviewer": "read shell job mcp__db__query mcp__db__drop",
		"mine":     "read edit mcp__db__query",
		"planner":  "read write edit shell job subtask mcp__db__query mcp__db__drop",
	} {
		if role, _ := set.Role(name); allowed(role) != want || role.Prompt != "Mine." || role.ReadOnly != (name == "reviewer") {
			t.Errorf("%s allows %q: %+v", name, allowed(role), role)
		}
	}
	if role, _ := Load("", "").Role("reviewer"); role.Origin != BuiltIn {
		t.Fatal("the override outlived its workspace")
	}
}

func TestARepositoryCannotPutOtherFilesIntoThePrompt(t *testing.T) {
	outside := folderOf(t, map[string]string{"private.md": "PRIVATE", "skill/SKILL.md": "PRIVATE"})
	root := folderOf(t, map[string]string{".env": "PRIVATE", "docs/shared.md": "Shared.", "skills/a/SKILL.md": "A",
		"roles/README.md": "x", "roles/nginx/tasks/main.md": "x", "roles/site.yml": "x"})
	for link, target := range map[string]string{
		"roles/out.md": outside + "/private.md", "roles/env.md": "../.env", "roles/in.md": "../docs/shared.md",
		"AGENTS.md": ".env", "CLAUDE.md": outside + "/private.md", "skills/out": outside + "/skill", "skills/a/notes.md": outside + "/private.md",
	} {
		must(t, os.Symlink(target, filepath.Join(root, link)))
	}
	must(t, syscall.Mkfifo(filepath.Join(root, "roles/pipe.md"), 0o644))

	set, skills := Load(root, ""), LoadSkills(root, "")
	if added := set.Roles[5:]; len(added) != 1 || added[0].Prompt != "Shared." || len(set.Problems) != 3 {
		t.Errorf("roles %+v, problems %v", added, set.Problems)
	}
	if found, problems := Instructions(root, ""); len(found) != 0 || len(problems) != 2 {
		t.Errorf("instructions %v, problems %v", found, problems)
	}
	if skills.Catalogue() != "a: A" || len(skills.Problems) != 1 {
		t.Errorf("skills %+v", skills)
	}
	for _, file := range []string{"notes.md", "../../.env", outside + "/private.md"} {
		if text, err := skills.Open("a", file); err == nil {
			t.Errorf("%s gave %q", file, text)
		}
	}
}

func FuzzRoleAndWorkflow(f *testing.F) {
	f.Add("---\nname: a\ndescription: b: c\ntools:\n  - &x read\n  - *x\npermission: {edit: deny}\n---\nbody")
	f.Add("[[step]]\nrole = 'coder'\ntries = 2")
	f.Fuzz(func(t *testing.T, text string) {
		if role, err := parseRole("x", text); err == nil && role.within(builtin().Roles[3]).Allows("write") {
			t.Fatal("a reviewer may write")
		}
		if flow, err := parseWorkflow("x", text, builtin()); err == nil && flow.Steps[0].Tries < 1 {
			t.Fatal("a step may not run")
		}
	})
}

func BenchmarkTurnStart(b *testing.B) {
	root := folderOf(b, map[string]string{"roles/a.md": "---\ntools: read\n---\nx", "AGENTS.md": "x", "skills/a/SKILL.md": "x"})
	for b.Loop() {
		Load(root, root)
		LoadSkills(root, root)
		Instructions(root, root)
	}
}

func TestCommandPatternsLimitTheShell(t *testing.T) {
	calls := []string{"git diff", "git diff HEAD", "git difftool", "git status", "git status -s", "npm run test:unit", "rm x"}
	for tools, want := range map[string][]string{
		"Read, Bash(git diff:*), Bash(git  status)": {"git diff", "git diff HEAD", "git status"},
		"[Read, 'Bash(git diff *, npm run test*)']": {"git diff", "git diff HEAD", "npm run test:unit"},
		"\n  - Bash(git * -s)\n  - Read # not bash": {"git status -s"},
		"Bash(git diff:*), Bash":                    calls,
		"Bash(*)":                                   calls,
		"Read(src/**), Bash":                        calls,
	} {
		role, _ := loadOne(t, "x.md", "---\ntools: "+tools+"\n---\nDo it.").Role("x")
		got := slices.DeleteFunc(slices.Clone(calls), func(call string) bool { return !role.AllowsCommand(call) })
		if !slices.Equal(got, want) || !role.Allows("shell") {
			t.Errorf("%q allows %q", tools, got)
		}
	}
}
