package setup

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

const labKey = "lab-5f3a9c1e7b2d4086"

// withLab is a user whose configuration names the mock as provider lab, between two more pieces of text.
func withLab(t *testing.T, above, below string, script ...Reply) *harness.Project {
	t.Parallel()
	p := harness.New(t, script...)
	p.Flags = harness.SandboxFlags()
	p.Model.Always(Text("OK")).RequireKey(labKey)
	p.Setenv("LAB_KEY", labKey)
	p.Write(harness.ConfigFile, above+"models = [\"lab|mock-model\"]\n[providers.lab]\nurl = \""+p.Model.URL+"\"\nkey_env = \"LAB_KEY\"\n"+below)
	return p
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDoctorFindsASoundSetUpSoundAndChangesNothing(t *testing.T) {
	p := withLab(t, "", "", Call("shell", Args{"command": "touch empty; mkdir none; echo a > a"}), Call("write", Args{"path": "b", "content": "b"}))
	p.Agent("-m", "go").WantExit(0)
	before := p.Read(harness.ConfigFile)
	result := p.Run("doctor", "--fix").WantExit(0).WantStdout("nothing that --fix can repair", "lab|mock-model answered", "LAB_KEY in the environment", "1 stored, none damaged", "checkpoints are sound")
	if strings.Contains(result.Stdout, labKey) {
		t.Error("doctor printed the key")
	}
	p.WantFile(harness.ConfigFile, before)

	asked := len(p.Model.Requests())
	var report struct {
		OK       bool
		Findings []struct{ Area, Level, Text string }
	}
	p.Run("doctor", "--offline", "--json").WantExit(0).JSON(&report)
	if !report.OK || len(report.Findings) < 10 || len(p.Model.Requests()) != asked {
		t.Errorf("offline, doctor made %d requests and reported %+v", len(p.Model.Requests())-asked, report)
	}
}

func TestAWrongSettingIsExplainedFoundAndFixedWherePlain(t *testing.T) {
	for name, c := range map[string]struct{ line, cause, cure, fixed string }{
		"misspelt key":   {"thme = \"light\" # mine\n", "config.toml:1: thme is not a setting; the nearest is theme", "doctor --fix", "theme = \"light\" # mine\n"},
		"quoted toggle":  {"mouse = \"false\"\n", "config.toml:1: mouse must be true or false", "doctor --fix", "mouse = false\n"},
		"wrong type":     {"max_steps = \"many\"\n", "config.toml:1: max_steps must be a whole number", "Correct", ""},
		"syntax":         {"theme = light\n", "config.toml:1: not valid TOML", "Correct", ""},
		"sandbox's slip": {"sandbox.mod = \"off\"\n", "the nearest is sandbox.mode", "Correct", ""},
	} {
		t.Run(name, func(t *testing.T) {
			p := withLab(t, c.line, "")
			before := p.Read(harness.ConfigFile)
			p.Agent("-m", "hi").WantExit(2).WantStderr(c.cause, c.cure)
			p.Run("config", "validate").WantExit(2).WantStderr(c.cause, c.cure)
			p.Run("doctor").WantExit(1).WantStdout(c.cause, c.cure)
			p.WantFile(harness.ConfigFile, before)
			if c.fixed == "" {
				p.Run("doctor", "--fix").WantExit(1)
				p.WantFile(harness.ConfigFile, before)
				return
			}
			p.Run("doctor", "--fix").WantExit(0).WantStdout("fixed", "config.toml.bak")
			p.WantFile(harness.ConfigFile, strings.Replace(before, c.line, c.fixed, 1))
			p.WantFile(harness.ConfigFile+".bak", before)
			p.Agent("-m", "hi").WantExit(0)
		})
	}
}

func TestNoKeyGoesToADefaultAddressInPlaceOfAMisspeltOne(t *testing.T) {
	p := withLab(t, "", "[providers.openai]\nurrrl = \"http://127.0.0.1:1\"\n")
	p.Run("doctor").WantExit(1).WantStdout("none was asked")
	p.Run("setup", "-m", "hi").WantExit(2).WantStderr("providers.openai.urrrl")
	if len(p.Model.Requests()) > 0 {
		t.Error("a model was asked")
	}
}

func TestAConfigurationThatOthersControlIsRefusedAndNeverAdopted(t *testing.T) {
	for name, c := range map[string]struct {
		spoil func(path string) error
		said  []string
	}{
		"owned":    {func(path string) error { return os.Chown(path, 12345, 12345) }, []string{"belongs to another user", "chown"}},
		"writable": {func(path string) error { return os.Chmod(path, 0o666) }, []string{"other users can write", "chmod go-w"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := withLab(t, "", "")
			if err := c.spoil(p.Path(harness.ConfigFile)); err != nil {
				t.Skip("only root can give a file away")
			}
			p.Run("doctor", "--fix").WantExit(1).WantStdout(c.said...)
			p.Agent("-m", "hi").WantExit(2).WantStderr(c.said...)
		})
	}
}

func TestARefusedKeyNamesWhereItCameFrom(t *testing.T) {
	p := withLab(t, "", "")
	const stale = "lab-0000aaaa1111bbbb"
	p.Setenv("LAB_KEY", stale)
	p.Write("~/.config/freegent/credentials", "LAB_KEY="+labKey+"\n")
	must(t, os.Chmod(p.Path("~/.config/freegent/credentials"), 0o644))
	p.Agent("-m", "hi").WantExit(1).WantStderr("401", "check LAB_KEY")
	result := p.Run("doctor").WantExit(1).WantStdout("401", "put a valid one in LAB_KEY", "the one that counts is in the environment", "open to other users")
	if strings.Contains(result.Stdout, stale) {
		t.Error("doctor printed the key that the server echoed")
	}
	p.Unsetenv("LAB_KEY")
	p.Run("doctor", "--fix").WantExit(0).WantStdout("from 644 to 600")
}

func TestADeadServerIsAFaultUnlessAnotherModelStandsIn(t *testing.T) {
	dead := httptest.NewServer(nil)
	p := withLab(t, "", "[providers.gone]\nurl = \""+dead.URL+"/v1\"\n")
	dead.Close()
	p.Agent("-m", "hi", "--model", "gone|m").WantExit(1).WantStderr("that the server is running")
	p.Run("doctor", "--model", "gone|m").WantExit(1).WantStdout("FAULT", "Start the server at "+dead.URL)
	p.Run("doctor", "--model", "gone|m", "--fallback", "lab|mock-model").WantExit(0).WantStdout("warning", "lab|mock-model answered")
}

func stored(t *testing.T, p *harness.Project, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(p.Path("~/.local/share/freegent/" + pattern))
	if len(paths) == 0 {
		t.Fatalf("nothing is stored as %s", pattern)
	}
	return paths
}

func TestADamagedJournalIsMendedAndKept(t *testing.T) {
	p := withLab(t, "", "", Text("First reply."))
	p.Agent("-m", "first").WantExit(0)
	journal := stored(t, p, "sessions/*/*.jsonl")[0]
	sound := p.Read(journal)
	damaged := strings.Replace(sound, "\n", "\n\x00\x00garbage\n", 1)
	p.Write(journal, damaged)
	p.Run("doctor").WantExit(1).WantStdout("1 damaged line", journal, "doctor --fix")
	p.Run("doctor", "--fix").WantExit(0).WantStdout(journal + ".bak")
	p.WantFile(journal, sound)
	p.WantFile(journal+".bak", damaged)

	p.Write(journal, damaged)
	p.Agent("--resume", "-m", "second").WantExit(0).WantStderr("damaged", "doctor --fix")
}

func TestDamagedCheckpointsAreStoredAnewAsFarAsTheFolderAllows(t *testing.T) {
	p := withLab(t, "", "", Call("shell", Args{"command": "echo new > a"}), Text("Done."), Call("shell", Args{"command": "rm kept*"}))
	p.Sh("echo old > a; for n in 1 2 3 4 5 6 7 8 9; do echo $n > kept$n; done")
	p.Agent("-m", "change a").WantExit(0)
	for _, object := range stored(t, p, "snapshots/*/objects/*/*") {
		must(t, os.Remove(object))
		p.Write(object, "rot")
	}
	p.Run("doctor", "--offline").WantExit(1).WantStdout("missing or damaged", "doctor --fix")
	p.Run("doctor", "--offline", "--workspace", t.TempDir()).WantExit(1).WantStdout("no checkpoints yet", "missing or damaged")
	p.Run("sessions", "rewind").WantExit(1).WantStderr("damaged", "doctor --fix")
	p.Run("doctor", "--offline", "--fix").WantExit(0).WantStdout("anew", "can't be brought back")

	p.Agent("-m", "remove them").WantExit(0)
	p.WantNoFile("kept7")
	p.Run("sessions", "rewind").WantExit(0)
	p.WantFile("kept7", "7\n")
}

func TestAFileInPlaceOfAStoreIsSetAside(t *testing.T) {
	for _, store := range []string{"sessions", "snapshots"} {
		t.Run(store, func(t *testing.T) {
			p := withLab(t, "", "", Call("shell", Args{"command": "touch made"}))
			path := "~/.local/share/freegent/" + store
			p.Write(path, "what is this")
			p.Agent("-m", "hi").WantStderr("`freegent doctor` names")
			p.WantNoFile("made")
			p.Run("doctor", "--offline").WantExit(1).WantStdout(store + " should be a folder")
			p.Run("doctor", "--offline", "--fix").WantExit(0)
			p.WantFile(path+".bak", "what is this")
			p.Agent("-m", "hi").WantExit(0)
		})
	}
}

func TestDoctorNamesBrokenRolesAndWhatSettingsMiss(t *testing.T) {
	p := withLab(t, "role = \"auditor\"\n", "[mcp.db]\ncommand = \"no-such-server\"\n")
	p.Write("roles/auditor.md", "---\ntools: [read\n---\nAudit.\n")
	p.Write(".freegent/config.toml", "check = \"true\"\n")
	p.Run("doctor").WantExit(1).WantStdout("auditor.md:", `no program "no-such-server"`, "freegent trust")
}

func TestDoctorTellsAStaleGatewayAndAKilledOne(t *testing.T) {
	p := withLab(t, "", "")
	gateway := p.StartGateway()
	p.Run("doctor", "--offline").WantExit(0).WantStdout("one runs on this machine")
	p.Setenv("NO_PROXY", "changed.test")
	p.Run("doctor", "--offline").WantExit(0).WantStdout("is stale", "NO_PROXY", "gateway stop")
	gateway.Signal(syscall.SIGKILL)
	harness.Await(t, "the gateway's end", gateway.Exited())
	p.Run("doctor", "--offline").WantExit(0).WantStdout("one was killed")
}

func TestDoctorLogsInToTheConfiguredGateway(t *testing.T) {
	p := withLab(t, "", "")
	gateway := p.StartGateway(append(harness.SandboxFlags(), "--listen", "127.0.0.1:0")...)
	p.Run("config", "set", "gateway.url", gateway.URL).WantExit(0)
	p.Run("config", "set", "gateway.token", "a-wrong-token-123456").WantExit(0)
	p.Run("doctor").WantExit(1).WantStdout("gateway.url:")
	p.Run("config", "set", "gateway.token", gateway.Token).WantExit(0).WantStdout("(hidden)")
	p.Run("doctor").WantExit(0).WantStdout("the configured one answers")
}

func TestDoctorLooksAtTheTerminal(t *testing.T) {
	p := withLab(t, "", "")
	p.Setenv("TERM", "dumb")
	terminal := harness.StartTerminal(t, p.Freegent("doctor", "--offline"), harness.Options{Columns: 200, Rows: 40})
	terminal.WaitFor("TERM is dumb")
}

func TestAModelThatSpendsTheFewTokensOnThinkingHasAnswered(t *testing.T) {
	for _, api := range []string{"chat", "responses", "anthropic", "ollama"} {
		t.Run(api, func(t *testing.T) {
			p := withLab(t, "", "api = \""+api+"\"\n", Reasoning("The user wants").Truncated())
			p.Run("doctor").WantExit(0).WantStdout("lab|mock-model answered")
			if request := p.Request(1); request.Format != api || request.MaxTokens != 16 {
				t.Errorf("it asked in %s for %d tokens", request.Format, request.MaxTokens)
			}
		})
	}
}
