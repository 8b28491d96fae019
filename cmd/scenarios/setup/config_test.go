package setup

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

func wantOutput(t *testing.T, result harness.Result, want string) {
	t.Helper()
	if result.WantExit(0); result.Stdout != want {
		t.Errorf("got %q, want %q", result.Stdout, want)
	}
}

func TestConfigSetsAndGets(t *testing.T) {
	p := withLab(t, "# mine\n", "")
	wantOutput(t, p.Run("config", "file"), p.Path(harness.ConfigFile)+"\n")
	before := p.Read(harness.ConfigFile)
	p.Run("config", "set", "theme", "light").WantExit(0)
	wantOutput(t, p.Run("config", "get", "fg_theme"), "light\n")
	p.Run("config", "set", "theme").WantExit(0)
	p.WantFile(harness.ConfigFile, before)

	p.Run("config", "set", "check", "go", "test", "-short", "./...").WantExit(0)
	wantOutput(t, p.Run("config", "get", "check"), "go test -short ./...\n")
	p.Run("config", "set", "mcp.db.args", "-y", "two words").WantExit(0)
	p.Run("config", "set", "sandbox.escalate", "git push").WantExit(0)
	p.Run("config", "set", "mouse=off").WantExit(0)
	for _, line := range []string{`args = ["-y", "two words"]`, `escalate = ["git push"]`, "mouse = false"} {
		if text := p.Read(harness.ConfigFile); !strings.Contains(text, line) {
			t.Errorf("%s is not in:\n%s", line, text)
		}
	}
	p.Run("config", "get", "providers").WantExit(0).WantStdout("providers.lab.url", p.Model.URL)
	p.Run("config", "validate").WantExit(0).WantStdout("is valid")

	p.Run("--config", "new/other.toml", "config", "set", "theme", "dark").WantExit(0)
	p.WantFile("new/other.toml", "theme = \"dark\"\n")
}

func TestConfigSavesNothingWrong(t *testing.T) {
	p := withLab(t, "", "")
	before := p.Read(harness.ConfigFile)
	for args, said := range map[string]string{
		"set thme light":                "the nearest is theme",
		"set theme blue":                "auto, dark or light",
		"set keys.stpo f8":              `no action is called "stpo"`,
		"set keys.stop ctlr+x":          "is not a key",
		"set models nosuch|x":           `no provider "nosuch"`,
		"set check true --config other": "put --config before the key",
		"get thme":                      "the nearest is theme",
		"validat":                       "did you mean `freegent config validate`",
	} {
		p.Run(strings.Fields("config " + args)...).WantExit(2).WantStderr(said)
	}
	p.WantFile(harness.ConfigFile, before)
}

func TestValidateFindsWrongKeyBindingsAndSetMendsThem(t *testing.T) {
	p := withLab(t, "", "[keys]\nstpo = \"f8\"\n")
	p.Run("config", "validate").WantExit(2).WantStderr(`config.toml:6: keys.stpo: no action is called "stpo"`)
	p.Run("config", "set", "keys.stpo").WantExit(0)
	p.Run("config", "validate").WantExit(0)
}

func TestDocsListsPrintsAndSearches(t *testing.T) {
	p := withLab(t, "broken", "")
	p.Run("docs").WantExit(0).WantStdout("troubleshooting", "install")
	p.Run("docs", "rewind").WantExit(0).WantStdout("# Rewind")
	p.Run("docs", "rebind", "a", "key").WantExit(0).WantStdout("[keys]")
	p.Run("docs", "xyzzy").WantExit(1).WantStderr("nothing on")
}

func TestCompletionKnowsTheUsersOwnThingsWithoutAskingAServer(t *testing.T) {
	p := withLab(t, "", "[agents.ops]\nrole = \"coder\"\n", Text("Hello."))
	var turn struct{ SessionID string }
	p.Agent("--json", "-m", "the \x1b[31mtitle").WantExit(0).JSON(&turn)
	p.Write("roles/auditor.md", "---\ndescription: Finds risks\n---\nAudit.\n")
	p.Write("roles/$(touch x).md", "Odd.\n")
	connections := p.Model.Connections()
	for line, want := range map[string]string{
		"--resume ":                      turn.SessionID + "\tthe title\n",
		"agent --session-id ":            turn.SessionID,
		"sessions rewind ":               turn.SessionID,
		"--role ":                        "auditor\tFinds risks",
		"--model la":                     "lab|mock-model\n",
		`--fallback lab\|`:               "lab|mock-model\n",
		"--provider groq --model openai": "openai/gpt-oss-120b\n",
		"tui --provider l":               "lab\n",
		"--agent ":                       "main\nops\n",
		"--thinking ":                    "off\nlow\nmedium\nhigh\n",
		"agent exec --sandbox r":         "read-only\n",
		"config get providers.lab.k":     "providers.lab.key_env",
		"config set keys.sto":            "keys.stop",
		"config set theme l":             "light\n",
		"config set agents.ops.role au":  "auditor",
		"docs tr":                        "troubleshooting",
		"completion z":                   "zsh\n",
	} {
		result := harness.StartProcess(t, p.Command(harness.Binary(t), strings.Split("__complete "+line, " ")...)).Wait().WantExit(0).WantStdout(want)
		if strings.Contains(result.Stdout, "touch") {
			t.Errorf("a word that bash would expand was offered: %s", result.Stdout)
		}
	}
	if p.Model.Connections() != connections {
		t.Error("completion asked the server")
	}
	p.Run("completion", "tcsh").WantExit(2).WantStderr("bash, zsh")
}

func TestEachShellCompletesAModelsNameAsOneWord(t *testing.T) {
	for shell, c := range map[string]struct{ flag, load string }{
		"bash": {"--norc", `eval "$(freegent completion bash)"`},
		"zsh":  {"-f", "autoload -U compinit; compinit -D -u; source <(freegent completion zsh)"},
		"fish": {"-N", "freegent completion fish | source"},
	} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(shell); err != nil {
				t.Skipf("%s is not installed", shell)
			}
			p := withLab(t, "", "")
			p.Run("config", "set", "models", "lab|qwen:7b", "lab|qwen:32b", "lab|mock-model").WantExit(0)
			p.Write("other.toml", "")
			must(t, os.Symlink(harness.Binary(t), p.Path("~/freegent")))
			p.Setenv("PATH", p.Home+":"+os.Getenv("PATH"))
			terminal := harness.StartTerminal(t, p.Command(shell, c.flag), harness.Options{Columns: 200})
			terminal.Submit(c.load + "; echo load'ed'")
			terminal.WaitFor("loaded")
			terminal.Type("freegent --model la\t")
			terminal.WaitFor(`--model lab\|`)
			// After a part, zsh and fish may show a list, and another Tab would walk through it.
			terminal.Type("\x15freegent --model lab\\|qwen:3\t")
			terminal.WaitFor(`--model lab\|qwen:32b`)
			terminal.Type("--role=cod\t")
			terminal.WaitFor("--role=coder")
			terminal.Type("--config oth\t")
			terminal.WaitFor("--config other.toml")
		})
	}
}
