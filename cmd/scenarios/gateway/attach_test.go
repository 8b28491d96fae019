package gateway_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

func gatewayPid(t testing.TB, p *harness.Project) (pid int) {
	t.Helper()
	_, rest, _ := strings.Cut(p.Run("gateway", "status").WantExit(0).Stdout, "pid")
	_, err := fmt.Sscan(rest, &pid)
	must(t, err)
	return pid
}

func TestWorkOutlivesDetachAndHangUp(t *testing.T) {
	first, second := mock.NewGate(), mock.NewGate()
	p := newProject(t,
		mock.Text("Starting one").Hold(first).Call("write", mock.Args{"path": "one.txt", "content": "1"}),
		mock.Text("Starting two").Hold(second).Call("write", mock.Args{"path": "two.txt", "content": "2"}),
	)
	screen := p.Attach()
	screen.Submit("job one")
	screen.WaitFor("Starting one")
	screen.Submit("/new")
	screen.WaitFor("2 new")
	screen.Submit("job two")
	screen.WaitFor("Starting two")
	screen.Submit("/detach")
	screen.WantExit(0)
	first.Release()
	p.WaitForFile("one.txt")

	screen = p.Attach()
	screen.WaitFor("1 job one", "2 job two")
	screen.HangUp()
	screen.Wait()
	second.Release()
	p.WaitForFile("two.txt")

	harness.Eventually(t, "the screen's release", func() bool {
		return strings.Contains(strings.Join(strings.Fields(p.Run("gateway", "status").Stdout), " "), "clients 0")
	})
	screen = p.Attach()
	screen.WaitFor("1 job one", "2 job two")
	screen.Press("Alt+2")
	screen.WaitFor("Starting two", "two.txt")
}

func TestADigitAnswersEachWindowsQuestionAfterAnAttach(t *testing.T) {
	ask := func(text string) mock.Reply {
		return mock.Call("ask_user", mock.Args{"questions": []mock.Args{{"question": text, "options": []string{"Tabs", "Spaces"}}}})
	}
	p := newProject(t, ask("First?"), ask("Second?"), mock.Text("Noted one."), mock.Text("Noted two."))
	screen := p.Attach()
	screen.Ask("one", "First?", "2  Spaces")
	screen.Submit("/new")
	screen.WaitFor("2 new")
	screen.Ask("two", "Second?", "2  Spaces")
	screen.Submit("/detach")
	screen.WantExit(0)

	screen = p.Attach()
	screen.WaitFor("1 one ?", "2 two ?", "2  Spaces")
	screen.Press("2")
	screen.WaitFor("Noted one.")
	screen.Press("Alt+2")
	screen.WaitFor("Second?", "2  Spaces")
	screen.Press("1")
	screen.WaitFor("Noted two.")
}

func TestTwoAttachesAtOnceShareOneGatewayAndNothingElse(t *testing.T) {
	printing := mock.Call("shell", mock.Args{"command": "echo $PWD is ${WHO:-nobody}s"})
	p, otherModel := newProject(t, printing), mock.Start(t, printing, mock.Text("Other done"))
	p.Write("../other/file", "")
	other := *p
	other.Dir, other.Flags = filepath.Join(p.Root, "other"), []string{"--api-url", otherModel.URL, "--model", mock.DefaultModel, "--sandbox", "read-only"}
	other.Env = append([]string{}, p.Env...)
	p.Setenv("WHO", "ada")
	p.Setenv("OPENAI_API_KEY", "sk-of-the-first-client")

	one, two := p.StartAttach(harness.Options{}), other.StartAttach(harness.Options{})
	one.WaitUntilReady()
	two.WaitUntilReady()
	one.Ask("where", "Re: ", "project is adas")
	two.Ask("where", "Other done", "other is nobodys", "read-only")
	if status := strings.Join(strings.Fields(p.Run("gateway", "status").Stdout), " "); !strings.Contains(status, "clients 2") {
		t.Errorf("the status is %s", status)
	}
	if runtime.GOOS == "linux" {
		process := fmt.Sprint("/proc/", gatewayPid(t, p))
		environment, _ := os.ReadFile(process + "/environ")
		if folder, _ := os.Readlink(process + "/cwd"); strings.Contains(string(environment), "sk-of") || strings.Contains(folder, p.Root) {
			t.Errorf("the gateway is in %s with %q", folder, environment)
		}
	}
}

func TestAKilledGatewayEndsItsScreenAndLosesNothing(t *testing.T) {
	p := newProject(t)
	p.Setenv("XDG_STATE_HOME", filepath.Join(p.Home, strings.Repeat("long", 40)))
	screen := p.Attach()
	screen.Ask("remember", "Re: remember")
	must(t, syscall.Kill(gatewayPid(t, p), syscall.SIGKILL))
	screen.WantExit(1)
	screen.WaitFor("lost the connection")

	p.Run("gateway", "status").WantExit(1).WantStderr("no gateway is running")
	p.Agent("-m", "alone").WantExit(0).WantStdout("Re: alone")
	screen = p.Attach()
	screen.Submit("/resume 2")
	screen.WaitFor("Re: remember")
}

func TestStopEndsTurnsAndScreens(t *testing.T) {
	gate := mock.NewGate()
	p := newProject(t, mock.Text("Thinking on").Hold(gate))
	g := p.StartGateway()
	p.Run("gateway").WantExit(1).WantStderr("already running")
	screen := tui(t, p, "--prompt", "hello")
	screen.WaitFor("Thinking on")

	p.Run("gateway", "stop").WantExit(0).WantStdout(fmt.Sprint(g.Pid()))
	harness.Await(t, "the request to be dropped", gate.Abandoned())
	g.Wait().WantExit(0)
	screen.WantExit(1)
	screen.WaitFor("stopped")
	p.Run("gateway", "stop").WantExit(0).WantStdout("No gateway")
	p.Screen("--resume").WaitFor("hello", "Thinking on")
}

func TestAGatewayThatWouldChangeTheResultIsPassedOver(t *testing.T) {
	p := newProject(t)
	p.StartGateway()
	p.Setenv("NO_PROXY", "example.test")
	screen := tui(t, p)
	screen.Submit("/detach")
	screen.WaitFor("freegent attach")
	p.Attach().WaitFor("NO_PROXY")
}

func TestCommandsCannotReachTheGateway(t *testing.T) {
	for _, mode := range []string{"workspace", "partial"} {
		t.Run(mode, func(t *testing.T) {
			p := newProject(t)
			if p.Agent("--sandbox", mode, "-m", "hello").Exit != 0 {
				t.Skip("this system has no such sandbox")
			}
			g := p.StartGateway()
			program, err := os.ReadFile(harness.Binary(t))
			must(t, err)
			must(t, os.WriteFile(p.Path("freegent"), program, 0o755))
			p.Model.Add(mock.Call("shell", mock.Args{"command": "./freegent --version; cat " + filepath.Dir(g.Socket) + "/card.json; ./freegent gateway status"}))
			got := p.Agent("--sandbox", mode, "-m", "look").WantExit(0).WantStdout("freegent 0.").Stdout
			if strings.Contains(got, `"key"`) || strings.Contains(got, "clients") {
				t.Errorf("the command reached it: %s", got)
			}
		})
	}
}

func TestAPlainAttachFindsTheWindowAsItWasLeft(t *testing.T) {
	p := newProject(t, mock.Call("ask_user", mock.Args{"questions": []mock.Args{{"question": "Which colour?", "options": []string{"red", "blue"}}}}))
	screen := p.Attach("--sandbox", "read-only")
	screen.Submit("ask me")
	screen.WaitFor("Which colour?")
	p.Flags = nil
	comeBack := func() {
		screen.HangUp()
		screen.Wait()
		harness.Eventually(t, "the screen's release", func() bool {
			return strings.Contains(strings.Join(strings.Fields(p.Run("gateway", "status").Stdout), " "), "clients 0")
		})
		screen = p.StartAttach(harness.Options{})
	}
	comeBack()
	screen.WaitFor("Which colour?", "Enter choose")
	screen.Press("2")
	screen.WaitFor("Re: ", "→ blue", "Enter to send")
	comeBack()
	screen.WaitFor("→ blue", "read-only")
}
