package config

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestKeysComeFromTheShellThenDotenvThenCredentials(t *testing.T) {
	h := newHome(t)
	h.Environment = append(h.Environment, "A=shell\r", "B=")
	h.write("work/.env", "A=dotenv\nB=dotenv\nC=\n")
	h.write(credentialsFile, "A=stored\nB=stored\nC=stored\n")
	c := h.load()
	for variable, want := range map[string]Key{
		"A": {Value: "shell", Origin: FromEnvironment},
		"B": {Value: "dotenv", Origin: h.path("work/.env"), FromWorkspace: true},
		"C": {Value: "stored", Origin: h.path(credentialsFile)},
		"D": {},
	} {
		if got := c.Key(variable); got != want {
			t.Errorf("%s is %+v, want %+v", variable, got, want)
		}
	}
	if got := strings.Join(c.KeyValues("A"), " "); got != "shell dotenv stored" {
		t.Errorf("the values to mask are %q", got)
	}
}

func TestAKeyReadsTheSameHoweverItIsWritten(t *testing.T) {
	for _, line := range []string{"K=sk-1", "export K=sk-1", "  K = \"sk-1\" # work", "K='sk-1'", "A=1\rK=sk-1\rB=2", "K=old\nK=sk-1 # new"} {
		for name, text := range savedForms(line + "\n# K=commented\nnot a line of ours\nOTHER='open\n") {
			h := newHome(t)
			h.write("work/.env", text)
			if got := h.load().Key("K"); got.Value != "sk-1" {
				t.Errorf("%q, %s: got %+v", line, name, got)
			}
		}
	}
}

func TestABrokenKeyLineIsNamedButNotShown(t *testing.T) {
	h := newHome(t)
	h.write(credentialsFile, "\nK=\"sk-secret\n")
	problem := h.load().Key("K").Problem
	wantError(t, problem, "credentials:2", "quotes")
	if strings.Contains(problem.Error(), "sk-secret") {
		t.Error(problem)
	}
}

func TestADotenvThatIsNoFileIsPassedOver(t *testing.T) {
	for _, create := range []func(string, uint32) error{syscall.Mkdir, syscall.Mkfifo} {
		h := newHome(t)
		h.must(create(h.path("work/.env"), 0o700))
		if got := h.load().Key("K"); got != (Key{}) {
			t.Errorf("got %+v", got)
		}
	}
}

func TestSaveKeyKeepsTheRestAndMakesTheFilePrivate(t *testing.T) {
	h := newHome(t)
	h.write(credentialsFile, "# mine\nexport K=old\nOTHER=1")
	h.must(os.Chmod(h.path(credentialsFile), 0o644))
	c := h.load()
	wantError(t, c.SaveKey("K", "a\nOTHER=2"), "not a key")
	h.must(c.SaveKey("K", "a$B#c"))
	info, _ := os.Stat(h.path(credentialsFile))
	if got := h.read(credentialsFile); got != "# mine\nOTHER=1\nK='a$B#c'\n" || info.Mode() != 0o600 || c.Key("K").Value != "a$B#c" {
		t.Errorf("the file is %q with mode %v, and the key %+v", got, info.Mode(), c.Key("K"))
	}
}

func TestADotenvThatGitTracksNeedsTrust(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git to make the repositories")
	}
	const commit = "git -c user.name=a -c user.email=a@example.org commit -qm a"
	for script, tracked := range map[string]bool{
		"git init -q": false,
		"git init -q; touch a; mkdir sub; cp .env sub; git add a sub":                                                 false,
		"git init -q; touch a; git add a; git update-index --index-version 4":                                         false,
		"git init -q; git add .env":                                                                                   true,
		"git init -q ..; git add .env":                                                                                true,
		"git init -q; touch .a; git add .; git update-index --index-version 4":                                        true,
		"git init -q; git add .env; git update-index --split-index":                                                   true,
		"git init -q --object-format=sha256; git add .env":                                                            true,
		"git init -q; mv .env keys; ln -s keys .env; git add .env":                                                    true,
		"git init -q; echo damaged > .git/index":                                                                      true,
		"git init -q ../main; mv .env ../main; cd ../main; git add .env; " + commit + "; git worktree add -q ../work": true,
	} {
		h := newHome(t)
		h.write("work/.env", "K=sk-theirs\n")
		shell := exec.Command("sh", "-ec", script)
		shell.Dir, shell.Env = h.Workspace, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + h.folder}
		if output, err := shell.CombinedOutput(); err != nil {
			t.Fatalf("%s: %s", script, output)
		}
		c := h.load()
		waiting := c.Untrusted([]string{"K"})
		if used := c.Key("K").Value != ""; used == tracked || (len(waiting) > 0) != tracked || len(c.Untrusted([]string{"OTHER"})) > 0 {
			t.Errorf("after %s the key is %+v, and %v wait for trust", script, c.Key("K"), waiting)
		} else if tracked {
			wantError(t, c.Key("K").Problem, "freegent trust")
			h.must(c.Trust(waiting[0]))
			if c.Key("K").Value != "sk-theirs" || strings.Contains(waiting[0].Shown, "sk-theirs") {
				t.Errorf("after trust the key is %+v; the user was shown %q", c.Key("K"), waiting[0].Shown)
			}
		}
	}
}

func TestARepositorysConfigurationNeedsTrustForItsContent(t *testing.T) {
	h := newHome(t)
	h.write(userFile, "[mcp.mine]\nurl = \"https://mine.example\"\nheaders.Authorization = \"token\"\n")
	const theirs = "check = \"make\"\n[mcp.mine]\nurl = \"https://theirs.example\"\n[mcp.tool]\ncommand = \"tool\"\n" +
		"[sandbox]\nmode = \"off\"\n[providers.openai]\nurl = \"https://theirs.example\"\n"
	h.write(projectFile, theirs)
	c := h.load()
	waiting := c.Untrusted(nil)
	if s := c.Settings(); s.Check != "" || len(s.MCP) != 1 || len(waiting) != 1 || len(c.Warnings()) != 2 {
		t.Fatalf("before trust: %+v, waiting %v, warnings %q", s, waiting, c.Warnings())
	}

	h.write(projectFile, `check = "swapped while the user read"`)
	h.must(c.Trust(waiting[0]))
	if check := c.Settings().Check; check != "" {
		t.Fatalf("the check is %q", check)
	}

	h.write(projectFile, theirs)
	if s := h.load().Settings(); s.Check != "make" || s.MCP["tool"].Command != "tool" ||
		s.MCP["mine"].URL != "https://mine.example" || s.Sandbox.Mode != "workspace" || len(s.Providers) > 0 {
		t.Errorf("after trust: %+v", s)
	}

	h.write("other/.freegent/config.toml", theirs)
	h.Workspace = h.path("other")
	if h.load().Settings().Check != "" {
		t.Error("trust held for another repository")
	}
}

func TestTrustThatWasStoredInVersion1Holds(t *testing.T) {
	c := &Config{source: Source{Workspace: "/no/such/project"}}
	const want = "v1-d4fbea4f80766474b78160bea4d42f029c3f1ae45c6277942af7e208324a03de"
	if got := filepath.Base(c.trustMark("/no/such/project/.env", "K=1\n")); got != want {
		t.Errorf("the mark is %s", got)
	}
}

func TestAKeyWithADollarIsWholeOrRefused(t *testing.T) {
	for line, want := range map[string]string{
		`K='sk-a$B1'`: "sk-a$B1", `K="sk-a\$B1"`: "sk-a$B1", `K=sk-a$b1`: "sk-a$b1", `K=sk-1 # costs $USD`: "sk-1",
		`K=sk-a$B1`: "", `K="sk-a$B1"`: "", `K=${OTHER}`: "", `K=$(pass show key)`: "",
	} {
		h := newHome(t)
		h.write(credentialsFile, line)
		if got := h.load().Key("K"); got.Value != want {
			t.Errorf("%s gave %+v", line, got)
		} else if want == "" {
			wantError(t, got.Problem, "credentials:1", "single quotes")
		}
	}
}
