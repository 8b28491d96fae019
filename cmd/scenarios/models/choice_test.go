package models

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

// mostForHi is the size of the first request of pi, the leanest comparable agent.
const mostForHi = 5445

func TestHiIsOneSmallRequest(t *testing.T) {
	t.Parallel()
	for name, sayHi := range map[string]func(*harness.Project){
		"without a screen": func(p *harness.Project) { p.Agent("-m", "hi").WantExit(0) },
		"on screen": func(p *harness.Project) {
			screen := p.Screen()
			screen.Ask("hi", "Hello.")
			screen.Quit()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t, mockmodel.Text("Hello."))
			target, _ := url.Parse(strings.TrimSuffix(p.Model.URL, "/v1"))
			var requests atomic.Int64
			counter := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				requests.Add(1)
				httputil.NewSingleHostReverseProxy(target).ServeHTTP(w, r)
			}))
			defer counter.Close()
			p.Flags = append(harness.SandboxFlags(), "--api-url", counter.URL+"/v1", "--model", "m")

			sayHi(p)

			size := len(p.Request(1).Body)
			if t.Logf("%d bytes", size); size > mostForHi || requests.Load() != 1 {
				t.Errorf("%d requests, the first of %d bytes: %s", requests.Load(), size, p.Request(1).Body)
			}
		})
	}
}

// hostedAt gives the user no flags, and puts the project's server in a hosted provider's place.
func hostedAt(p *harness.Project, provider string) {
	p.Flags = harness.SandboxFlags()
	p.Write(harness.ConfigFile, fmt.Sprintf("# mine\n\n[providers.%s]\nurl = %q\n", provider, p.Model.URL))
}

func TestAKeyAloneChoosesTheProviderAndGivesACost(t *testing.T) {
	t.Parallel()
	p := harness.New(t, mockmodel.Text("Hello.").Usage(500_000, 0, 0))
	hostedAt(p, "anthropic")
	p.Agent("-m", "hi").WantExit(2).WantStderr("OPENAI_API_KEY", "--api-url")

	p.Write(".env", "\ufeffexport ANTHROPIC_API_KEY=\""+keyOf("dotenv")+"\"\r\nANTHROPIC_BASE_URL=http://elsewhere.example\r\n")
	screen := p.Screen()
	screen.WaitFor("Using ANTHROPIC_API_KEY in", "/1M")
	screen.Ask("hi", "Hello.", "$1.00")
	screen.Quit()
	if request := p.Request(1); request.Key != keyOf("dotenv") || request.Format != "anthropic" {
		t.Errorf("the key %q went to %s", request.Key, request.Format)
	}
}

func TestCustomGetsNoOneElsesKeyAndUsesTheModelThatIsServed(t *testing.T) {
	t.Parallel()
	p := harness.New(t, mockmodel.Text("Hello."))
	p.Model.SetModels("served", "nomic-embed-text")
	p.Flags = append(harness.SandboxFlags(), "--api-url", p.Model.URL)
	p.Setenv("OPENAI_API_KEY", keyOf("openai"))

	p.Agent("-m", "hi").WantExit(0)
	if request := p.Request(1); request.Model != "served" || request.Key != "" {
		t.Errorf("%q was asked, with the key %q", request.Model, request.Key)
	}
	p.Model.SetModels("cheap", "dear")
	p.Agent("-m", "hi").WantExit(1).WantStderr("cheap, dear", "--model")
}

func TestTheScreenNamesTheServedModelBeforeAnyMessage(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Model.SetModels("served")
	p.Flags = append(harness.SandboxFlags(), "--api-url", p.Model.URL)
	p.Screen().WaitFor("custom|served")
}

func TestTheFirstRunOffersALocalServerAndRemembersIt(t *testing.T) {
	t.Parallel()
	p := harness.New(t, mockmodel.Text("Hello."), mockmodel.Text("Again."))
	p.Flags = harness.SandboxFlags()
	p.Setenv("FREEGENT_LOCAL_SERVERS", "ollama="+p.Model.URL)
	screen := p.StartScreen(harness.Options{})
	screen.WaitFor("ollama|" + mockmodel.DefaultModel)
	screen.Press("Enter")
	screen.WaitFor("saved in")
	screen.Ask("hi", "Hello.")
	screen.Quit()

	p.WantFile(harness.ConfigFile, "models = [\"ollama|"+mockmodel.DefaultModel+"\"]\n")
	p.Agent("-m", "hi").WantExit(0).WantStdout("Again.")
}

func TestTheFirstRunTakesAKeyThatWorks(t *testing.T) {
	t.Parallel()
	p := harness.New(t, mockmodel.Text("Hello."))
	p.Model.RequireKey(keyOf("right"))
	hostedAt(p, "openai")
	screen := p.StartScreen(harness.Options{}, "--provider", "openai", "--model", "gpt-4o")
	screen.WaitFor("OPENAI_API_KEY", "No server was found")
	screen.Press("Enter")
	screen.WaitFor("Paste your API key")
	screen.Submit(keyOf("wrong"))
	screen.WaitFor("refused that key")
	p.WantNoFile("~/.config/freegent/credentials")
	screen.Press("Ctrl+U")
	screen.Submit(keyOf("right"))
	screen.WaitFor("saved in")
	screen.Ask("hi", "Hello.")
	screen.Quit()

	p.WantFile("~/.config/freegent/credentials", "OPENAI_API_KEY="+keyOf("right")+"\n")
	if settings := p.Read(harness.ConfigFile); !strings.HasPrefix(settings, "# mine\n\nmodels = [\"openai|gpt-4o\"]") || strings.Contains(screen.Output(), "7f3a9c41") {
		t.Errorf("the key was shown, or the settings are %q", settings)
	}
}

func TestAChosenModelStaysWithTheSessionAndARoleBorrowsItsOwn(t *testing.T) {
	t.Parallel()
	p, servers := vendors(t, "chat", "anthropic")
	for _, server := range servers {
		server.Always(mockmodel.Func(func(request mockmodel.Request) mockmodel.Reply {
			return mockmodel.Reasoning("Hm.").Text(request.Last().Text + " by " + request.Format + "-" + request.Model)
		}))
	}
	p.Write("roles/listed.md", "---\nmodel: chat-lab|m\n---\nWork.")
	p.Write("roles/greedy.md", "---\nmodel: chat-lab|dear\n---\nWork.")
	screen := p.Screen()
	screen.Ask("one", "one by chat-m")
	screen.Ask("/model anthropic-lab/other", "Model: anthropic-lab|other")
	screen.Ask("two", "two by anthropic-other")
	screen.Ask("/role listed", "Role: listed")
	screen.Ask("three", "three by chat-m")
	screen.Ask("/role coder", "Role: coder")
	screen.Ask("/role greedy", "The model stays as it is")
	screen.Ask("four", "four by anthropic-other")
	screen.Submit("/clear")
	screen.WaitForNo("four by")
	screen.Ask("five", "five by anthropic-other")
	screen.Ask("/set models anthropic-lab|m", "models = ")
	screen.Ask("six", "six by anthropic-m")
	screen.Ask("/model chat-lab|last", "Model: chat-lab|last")
	screen.Quit()

	p.Agent("--resume", "-m", "seven").WantExit(0).WantStdout("seven by chat-last")
	p.Agent("-m", "eight").WantExit(0).WantStdout("eight by anthropic-m")
}

func TestASubtaskStaysWithItsAgentsModelUnlessItsRoleHasOne(t *testing.T) {
	t.Parallel()
	p, servers := vendors(t, "chat", "anthropic")
	p.Write(harness.ConfigFile, p.Read(harness.ConfigFile)+"[agents.ops]\nmodel = \"anthropic-lab|private\"\n")
	p.Write("~/.config/freegent/roles/scout.md", "---\nmodel: chat-lab|quick\n---\nLook.")
	servers[0].Add(mockmodel.Text("Scouted."))
	servers[1].Add(
		mockmodel.Call("subtask", mockmodel.Args{"task": "help"}), mockmodel.Text("Helped."),
		mockmodel.Call("subtask", mockmodel.Args{"task": "look", "role": "scout"}), mockmodel.Text("Done."),
	)
	p.Agent("--agent", "ops", "-m", "go").WantExit(0).WantStdout("Done.")
	if scouting := servers[0].Requests(); len(scouting) != 1 || scouting[0].Model != "quick" || servers[1].Requests()[1].Model != "private" {
		t.Errorf("the first server had %d requests, and the helper used %s", len(scouting), servers[1].Requests()[1].Model)
	}
}

func TestModelsListsWhatWorksAndWhyTheRestDoesNot(t *testing.T) {
	t.Parallel()
	p, servers := vendors(t, "chat", "anthropic")
	servers[0].SetModels("m", "odd\x1b[2Jname").SetWindow(32000)
	servers[1].RequireKey("another")
	result := p.Run("models").WantExit(0).WantStdout("chat-lab|m", "32K", "in use", "HTTP 401", "set OPENAI_API_KEY")
	if strings.Contains(result.Stdout, "\x1b") {
		t.Errorf("a server's escape sequence reached the terminal: %q", result.Stdout)
	}
}

func TestAWrongSettingStopsTheRun(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	p.Write(harness.ConfigFile, "# mine\nmax_step = 3\n")
	p.Agent("-m", "hi").WantExit(2).WantStderr("config.toml:2", "max_steps")
}
