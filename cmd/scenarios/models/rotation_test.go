// Package models tests the choice of models, their rotation and compaction through the real program.
package models

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

// vendors gives the user a rotation of one provider for each format, named
// after the format, each with a server and a key of its own.
func vendors(t *testing.T, formats ...string) (*harness.Project, []*mockmodel.Server) {
	p := harness.New(t)
	p.Flags = harness.SandboxFlags()
	var servers []*mockmodel.Server
	var names, tables []string
	for _, format := range formats {
		server := mockmodel.Start(t).RequireKey(keyOf(format))
		servers, names = append(servers, server), append(names, fmt.Sprintf("%q", format+"-lab|m"))
		variable := strings.ToUpper(format) + "_LAB_KEY"
		tables = append(tables, fmt.Sprintf("[providers.%s-lab]\nurl = %q\napi = %[1]q\nkey_env = %[3]q\n", format, server.URL, variable))
		p.Setenv(variable, keyOf(format))
	}
	p.Write(harness.ConfigFile, "models = ["+strings.Join(names, ", ")+"]\n"+strings.Join(tables, ""))
	return p, servers
}

func keyOf(format string) string { return "sk-7f3a9c41d2e8b6-" + format }

func limited(seconds string) mockmodel.Reply {
	return mockmodel.Status(http.StatusTooManyRequests, "slow down").Header("Retry-After", seconds)
}

func TestATurnOf200StepsOutlastsFailuresOverThreeFormats(t *testing.T) {
	t.Parallel()
	const steps = 200
	p, servers := vendors(t, "chat", "anthropic", "responses")
	p.Write(harness.ConfigFile, strings.ReplaceAll(p.Read(harness.ConfigFile), "api =", "stall_seconds = 1\napi ="))
	var mu sync.Mutex
	random, failed, stalls := rand.New(rand.NewPCG(5, 5)), 0, 0
	model := mockmodel.Func(func(request mockmodel.Request) mockmodel.Reply {
		mu.Lock()
		defer mu.Unlock()
		done := len(request.Texts("tool"))
		reply := mockmodel.Reasoning("Next.").Call("shell", mockmodel.Args{"command": fmt.Sprintf("echo %d >> steps", done)})
		if done == steps {
			reply = mockmodel.Text("All done.")
		}
		if random.Float64() >= 0.3 {
			return reply
		}
		// Stalls take real time, so there are few.
		if failed++; failed%30 == 1 {
			stalls++
			return reply.Stall()
		}
		return []mockmodel.Reply{
			mockmodel.Status(http.StatusTooManyRequests, "slow down").Header("Retry-After-Ms", "20"),
			mockmodel.Status(http.StatusTooManyRequests, "slow down"),
			mockmodel.Status(http.StatusBadGateway, "<html>gateway</html>"),
			mockmodel.Status(529, "overloaded"),
			reply.Cut(), reply.Drop(), reply.InnerError("it broke"),
		}[random.IntN(7)]
	})
	for _, server := range servers {
		server.Always(model)
	}

	result := p.Agent("--yes", "-m", "count").WantExit(0).WantStderr("Going on with")

	var want strings.Builder
	for step := range steps {
		fmt.Fprintln(&want, step)
	}
	p.WantFile("steps", want.String())
	requests := 0
	for i, server := range servers {
		if requests += len(server.Requests()); len(server.Requests()) < 10 {
			t.Errorf("server %d had only %d requests", i, len(server.Requests()))
		}
	}
	mu.Lock()
	defer mu.Unlock()
	t.Logf("%d of %d requests failed, %d of them by stalling", failed, requests, stalls)
	if result.Stdout != "All done.\n" || failed < requests/4 {
		t.Errorf("the output is %q, after %d failures in %d requests", result.Stdout, failed, requests)
	}
}

func TestACoolDownOutlastsARestart(t *testing.T) {
	t.Parallel()
	p, servers := vendors(t, "anthropic", "ollama")
	servers[0].Add(limited("600"))
	servers[1].Always(mockmodel.Text("Standing in."))

	p.Agent("-m", "one").WantExit(0).WantStdout("Standing in.").WantStderr("anthropic-lab|m", "Going on with ollama-lab|m")
	p.Agent("-m", "two").WantExit(0).WantStdout("Standing in.").WantStderr("anthropic-lab|m is cooling down")
	p.Run("models").WantExit(0).WantStdout("cooling down for", "number 2 in the rotation")
	if asked := len(servers[0].Requests()); asked != 1 {
		t.Errorf("the limited server was asked %d times", asked)
	}
}

func TestAModelOutsideTheListRotatesOnlyToItsFallbacks(t *testing.T) {
	t.Parallel()
	p, servers := vendors(t, "chat", "responses")
	servers[0].Always(limited("86400"))
	servers[1].Always(mockmodel.Text("Standing in."))

	p.Agent("--model", "chat-lab|private", "-m", "secret code").WantExit(1).WantStderr("chat-lab|private", "--fallback")
	if len(servers[1].Requests()) > 0 {
		t.Error("the code went to a model that was not named")
	}
	p.Agent("--model", "chat-lab|private", "--fallback", "responses-lab|m", "-m", "hi").WantExit(0).WantStdout("Standing in.")
}

func TestTheCountdownShowsAndCanBeStopped(t *testing.T) {
	t.Parallel()
	p := harness.New(t, limited("3000"), mockmodel.Text("Here now."))
	screen := p.Screen()
	screen.Submit("hi")
	screen.WaitFor("slow down", "Trying again in 50m", "again in 49:")
	screen.Press("Alt+X")
	screen.WaitFor("Stopped.")
	screen.WaitUntilIdle()
	screen.Ask("/model "+mockmodel.DefaultModel, "Model: custom|")
	screen.Ask("again", "Here now.")
	screen.Quit()
}

func TestAModelChosenDuringACountdownTakesOver(t *testing.T) {
	t.Parallel()
	p := harness.New(t, limited("3000"), mockmodel.Text("Here now."))
	screen := p.Screen()
	screen.Submit("hi")
	screen.WaitFor("Trying again in 50m")
	screen.Ask("/model other", "Here now.")
	screen.Quit()
	if model := p.Request(2).Model; model != "other" {
		t.Errorf("%s answered", model)
	}
}

// deafAddress refuses connections. Its port is held, so that no other server takes it.
func deafAddress(t *testing.T) string {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { syscall.Close(socket) })
	syscall.CloseOnExec(socket)
	if err := syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}); err != nil {
		t.Fatal(err)
	}
	address, err := syscall.Getsockname(socket)
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("http://127.0.0.1:%d/v1", address.(*syscall.SockaddrInet4).Port)
}

func TestWhatCannotWorkFailsInOneLine(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Model.RequireKey("right")
	p.Setenv("GROQ_API_KEY", keyOf("wrong"))
	for want, args := range map[string][]string{
		"check GROQ_API_KEY":         {"--provider", "groq"},
		"it needs a key":             {},
		"that the server is running": {"--api-url", deafAddress(t)},
	} {
		if result := p.Agent(append(args, "-m", "hi")...).WantExit(1).WantStderr(want); strings.Count(result.Stderr, "\n") != 1 || result.Stdout != "" {
			t.Errorf("got %v", result)
		}
	}
}

func TestNoKeyAppearsInAnyErrorLogOrExport(t *testing.T) {
	t.Parallel()
	formats := []string{"chat", "responses", "anthropic", "ollama"}
	p, servers := vendors(t, formats...)
	everyKey := ""
	for i, format := range formats {
		everyKey += keyOf(format) + " "
		servers[i].Add(mockmodel.Status(http.StatusInternalServerError, "no luck with "+keyOf(format)))
		servers[i].Always(mockmodel.Status(http.StatusUnauthorized, "Incorrect API key: "+keyOf(format)))
	}
	servers[0].Add(mockmodel.Call("read", mockmodel.Args{"path": "notes"}).Call("shell", mockmodel.Args{"command": "env"}))
	p.Write("notes", everyKey)

	run := p.Agent("--yes", "-m", "look").WantExit(1).WantStderr("Incorrect API key")
	export := p.Run("sessions", "export").WantExit(0)
	listing := p.Run("models").WantExit(0)

	const part = "7f3a9c41d2e8b6"
	if shown := run.String() + export.String() + listing.String(); strings.Contains(shown, part) {
		t.Errorf("a key is in %s", shown)
	}
	for name, content := range p.Files(p.Root) {
		// A checkpoint must hold the user's own file as it is.
		if strings.Contains(content, part) && name != "project/notes" && !strings.Contains(name, "/snapshots/") {
			t.Errorf("a key is in %s", name)
		}
	}
	for _, server := range servers {
		for _, request := range server.Requests() {
			if request.Contains(part) {
				t.Errorf("a key was sent to a model: %s", request.Body)
			}
		}
	}
}
