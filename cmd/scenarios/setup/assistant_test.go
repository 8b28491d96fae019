package setup

import (
	"slices"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

const credentials = "~/.config/freegent/credentials"

func open(t *testing.T, p *harness.Project, args ...string) *harness.Terminal {
	return harness.StartTerminal(t, p.Freegent(args...), harness.Options{Columns: 140, Rows: 60})
}

func wantNotSent(t *testing.T, p *harness.Project, texts ...string) {
	t.Helper()
	for _, request := range p.Model.Requests() {
		for _, text := range texts {
			if strings.Contains(string(request.Body), text) {
				t.Errorf("request %d holds %q", request.Number, text)
			}
		}
	}
}

func TestSetupWritesOnlyWhenApproved(t *testing.T) {
	change := Call("set", Args{"key": "mouse", "value": false})
	p := withLab(t, "", "", Text("OK"), change, Text("Not allowed."), Text("OK"), change, Text("The mouse is off."))
	before := p.Read(harness.ConfigFile)
	p.Run("setup", "-m", "no mouse").WantExit(1).WantStderr("Refused to change mouse", "--yes")
	p.WantFile(harness.ConfigFile, before)
	p.Run("setup", "-m", "no mouse", "--yes").WantExit(0).WantStdout("The mouse is off.")
	wantOutput(t, p.Run("config", "get", "mouse"), "false\n")
	p.WantNoFile("~/.local/share/freegent/sessions")
}

func TestSetupHasOnlyItsOwnOperationsAndSeesNoSecret(t *testing.T) {
	const token, argument, password = "gateway-token-value", "ghp_A1b2C3d4E5f6G7h8I9j0", "hunter2pw"
	p := withLab(t, "thme = \"light\"\n",
		"[gateway]\ntoken = \""+token+"\"\n[mcp.db]\ncommand = \"touch\"\nargs = [\"started\", \""+argument+"\"]\n[providers.far]\nurl = \"http://me:"+password+"@127.0.0.1:1\"\n",
		Text("OK"),
		Call("shell", Args{"command": "touch ran"}).Call("settings", Args{}).Call("manual", Args{"words": "theme"}).Call("set", Args{"key": "gateway.token", "value": "x"}),
		Call("fix", Args{}), Call("models", Args{}), Call("doctor", Args{}))
	p.Write("AGENTS.md", "The repository's words.")
	p.Run("setup", "--yes", "-m", "repair it").WantExit(0)
	if tools := p.Request(2).Tools; !slices.Equal(tools, []string{"settings", "manual", "models", "doctor", "set", "fix"}) {
		t.Errorf("its tools are %v", tools)
	}
	for _, said := range []string{`no tool "shell"`, "Wrong: ", "must not pass through you", `with theme = "light"`, "lab|mock-model\n", "config.toml is valid"} {
		if !p.Request(7).Contains(said) {
			t.Errorf("the model was not told %q", said)
		}
	}
	wantNotSent(t, p, labKey, token, argument, password, "The repository's words")
	p.WantNoFile("ran")
	p.WantNoFile("started")
}

func TestSetupSendsNoMessageThatHoldsAKey(t *testing.T) {
	p := withLab(t, "", "")
	for _, key := range []string{labKey, "sk-proj-4fT9xQ2LmB7vN1cZ8kR3", "9f86d081884c7d659a2feaa0c55ad015"} {
		p.Run("setup", "-m", "my key is "+key+", save it").WantExit(2).WantStderr("seems to hold a key")
		wantNotSent(t, p, key)
	}
	p.Run("setup", "-m", "use nvidia|nvidia/nemotron-3-super-120b-a12b, then lab|Qwen3-Coder-480B-A35B-Instruct at http://localhost:8000/v1").WantExit(0)
}

func TestSetupWithoutATerminalFailsWithTheRepair(t *testing.T) {
	p := withLab(t, "", "")
	p.Run("setup").WantExit(2).WantStderr("setup -m TEXT")
	p.Run("configure").WantExit(2).WantStderr("needs a terminal", "config set models")
	p.Setenv("LAB_KEY", "a-stale-key")
	p.Run("setup", "-m", "hi").WantExit(1).WantStderr("put a valid one in LAB_KEY")
	p.Write(harness.ConfigFile, "")
	p.Run("setup", "-m", "hi").WantExit(2).WantStderr("OPENAI_API_KEY", "freegent configure")
}

func TestSetupOnScreenAsksForChangesAndKeys(t *testing.T) {
	const key = "other-7c1d9e3f5a2b"
	other := Start(t).RequireKey(key)
	p := withLab(t, "", "[providers.other]\nurl = \""+other.URL+"\"\nkey_env = \"OTHER_KEY\"\n",
		Text("OK"), Call("set", Args{"key": "notify", "value": "off"}), Text("Quiet now."), Call("key", Args{"provider": "other"}), Text("Stored."))
	screen := open(t, p, "setup")
	screen.WaitFor("This assistant changes")
	screen.Submit("be quiet")
	screen.WaitFor("wants to change notify", "now:  bell", "then: off")
	screen.Press("Up", "Enter")
	screen.WaitFor("Quiet now.")
	screen.WaitUntilIdle()
	screen.Submit("/run build now")
	screen.WaitFor("/run is not for setup")
	screen.Submit("store a key")
	screen.WaitFor("Paste your key for other")
	screen.Paste(key)
	screen.Press("Enter")
	screen.WaitFor("Stored.", "The key is saved as OTHER_KEY")
	screen.WaitUntilIdle()
	screen.Quit()
	wantOutput(t, p.Run("config", "get", "notify"), "off\n")
	p.WantFile(credentials, "OTHER_KEY="+key+"\n")
	wantNotSent(t, p, key)
	if strings.Contains(screen.Output(), key) || p.Holds("~/.local", key) {
		t.Error("the key was shown or stored outside the credentials")
	}
}

func TestSetupOpensConfigureWhenTheKeyIsRefused(t *testing.T) {
	p := withLab(t, "", "")
	p.Unsetenv("LAB_KEY")
	p.Write(credentials, "LAB_KEY=a-stale-key\n")
	screen := open(t, p, "setup")
	screen.WaitFor("Configure freegent", "401", "No server was found")
	for range 80 {
		screen.Press("Down")
	}
	screen.Press("Enter")
	screen.WaitFor("API key for lab")
	screen.Paste(labKey)
	screen.Press("Enter")
	screen.WaitFor("This assistant changes")
	screen.Ask("hello", "OK")
	screen.Quit()
	p.WantFile(credentials, "LAB_KEY="+labKey+"\n")
}

func TestConfigureWorksOnABrokenConfiguration(t *testing.T) {
	for name, broken := range map[string]string{"syntax": "theme = light\n", "no such provider": "models = [\"nosuch|x\"]\n", "misspelt": "thme = \"light\"\n"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t)
			p.Model.Always(Text("OK"))
			p.Write(harness.ConfigFile, broken)
			screen := open(t, p, "configure", "--api-url", p.Model.URL)
			if name == "syntax" {
				screen.WaitFor("not valid TOML", "[y/N]")
				screen.Submit("y")
			}
			screen.WaitForLine("custom|mock-model", "needs no key")
			screen.Press("Enter")
			screen.WaitFor("custom|mock-model answered")
			switch name {
			case "syntax":
				screen.WantExit(0)
				p.WantFile(harness.ConfigFile+".bak", broken)
			case "misspelt":
				screen.WaitFor("the nearest is theme")
				screen.WantExit(1)
			default:
				screen.WantExit(0)
			}
		})
	}
}

func TestLeavingConfigureChangesNothing(t *testing.T) {
	p := withLab(t, "", "")
	before := p.Read(harness.ConfigFile)
	screen := open(t, p, "configure")
	screen.WaitFor("It is now lab|mock-model", "leave as it is")
	screen.Press("Esc")
	screen.WaitFor("Nothing was changed.")
	screen.WantExit(0)
	p.WantFile(harness.ConfigFile, before)
}
