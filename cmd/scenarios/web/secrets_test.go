package web

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

type args = mockmodel.Args

var (
	call = mockmodel.Call
	done = mockmodel.Text("Done.")
)

// value has characters that each encoding changes, around a core that shows whether any of it leaked.
const (
	core  = "Zq7Wv9Kx"
	value = `s3/` + core + `+"&é <?>`
	token = "{{secret:TOKEN}}"
	store = "~/.local/share/freegent/secrets.json"
)

// site is a server on loopback that keeps what it is sent.
type site struct {
	*httptest.Server
	host, port string

	mu   sync.Mutex
	seen []string
}

func newSite(t *testing.T, handle http.HandlerFunc) *site {
	s := &site{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		s.seen = append(s.seen, fmt.Sprint(r.Method, " ", r.URL, " ", r.Header, " ", string(body)))
		s.mu.Unlock()
		handle(w, r)
	}))
	t.Cleanup(s.Close)
	s.host = strings.TrimPrefix(s.URL, "http://")
	_, s.port, _ = strings.Cut(s.host, ":")
	return s
}

func (s *site) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

// wantResult checks what the model was told of the call in its reply of that number.
func wantResult(t *testing.T, p *harness.Project, reply int, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if text := p.Request(reply + 1).Last().Text; !strings.Contains(text, phrase) {
			t.Fatalf("result %d has no %q:\n%.3000s", reply, phrase, text)
		}
	}
}

func storeSecret(t *testing.T, p *harness.Project, input string, arguments ...string) harness.Result {
	cmd := p.Freegent(append([]string{"secrets", "store"}, arguments...)...)
	cmd.Stdin = strings.NewReader(input)
	return harness.StartProcess(t, cmd).Wait()
}

// wantNoLeak looks in all of the user's files but the store, in the model's requests and in the given texts.
func wantNoLeak(t *testing.T, p *harness.Project, texts ...string) {
	t.Helper()
	places := p.Files(p.Root)
	delete(places, "home"+store[1:])
	for _, request := range p.Model.Requests() {
		places[fmt.Sprint("request ", request.Number)] = string(request.Body)
	}
	places["the output"] = strings.Join(texts, "\n")
	traces := []string{core}
	for offset := range 3 {
		traces = append(traces, base64.StdEncoding.EncodeToString([]byte(core[offset:offset+6])))
	}
	for place, text := range places {
		for _, trace := range traces {
			if at := strings.Index(text, trace); at >= 0 {
				t.Errorf("%s has the secret: %q", place, text[max(0, at-80):min(len(text), at+40)])
			}
		}
	}
}

func echo(elsewhere string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		got := r.Header.Get("X-Key")
		switch r.URL.Path {
		case "/away":
			http.Redirect(w, r, elsewhere+"/?key="+url.QueryEscape(got), http.StatusTemporaryRedirect)
		case "/plainly-away":
			http.Redirect(w, r, elsewhere, http.StatusTemporaryRedirect)
		default:
			quoted, _ := json.Marshal(got)
			// It is long enough to be saved to a file.
			fmt.Fprint(w, strings.Repeat(fmt.Sprintln("echo", got, url.QueryEscape(got), url.PathEscape(got), string(quoted),
				base64.StdEncoding.EncodeToString([]byte(got)), base64.URLEncoding.EncodeToString([]byte("user:"+got))), 1000))
		}
	}
}

func TestATypedSecretReachesItsHostAndNothingElse(t *testing.T) {
	t.Parallel()
	for name, open := range map[string]func(*testing.T, *harness.Project) *harness.Terminal{
		"in process":        func(_ *testing.T, p *harness.Project) *harness.Terminal { return p.Screen("--yes") },
		"through a gateway": func(_ *testing.T, p *harness.Project) *harness.Terminal { return p.Attach("--yes") },
		"over the network": func(t *testing.T, p *harness.Project) *harness.Terminal {
			g := p.StartGateway(append([]string{"--listen", "127.0.0.1:0", "--yes"}, p.Flags...)...)
			screen := harness.StartTerminal(t, p.Freegent("tui", "--url", g.URL, "--token", g.Token), harness.Options{})
			screen.WaitUntilReady()
			return screen
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			other := newSite(t, func(http.ResponseWriter, *http.Request) {})
			api := newSite(t, echo(other.URL))
			with := func(address string) mockmodel.Reply {
				return call("fetch", args{"url": address, "headers": args{"X-Key": token}})
			}
			p := harness.New(t,
				call("secret", args{"name": "token", "reason": "to list the orders", "hosts": []string{api.host}}),
				with(api.URL), with(api.URL+"/away"), with(api.URL+"/plainly-away"), with(other.URL),
				call("read", args{"path": store}),
				call("secret", args{"name": "TOKEN", "hosts": []string{api.host}}),
				done)
			screen := open(t, p)
			screen.Submit("list my orders")
			screen.WaitFor("asks for TOKEN", "Goes only to: "+api.host, "to list the orders")
			screen.Type("abc")
			screen.Press("Enter")
			screen.WaitFor("Type TOKEN again")
			screen.Type(value[:7])
			screen.Paste(value[7:] + "\n")
			screen.Press("Enter")
			screen.WaitFor("Done.")
			screen.WaitUntilIdle()
			screen.Ask("/export chat.md", "chat.md")

			if got := api.requests(); len(got) != 3 || !strings.Contains(got[0], "X-Key:["+value+"]") || len(other.requests()) > 0 {
				t.Errorf("its host got %q, and the other %q", got, other.requests())
			}
			wantResult(t, p, 1, "Stored: "+token)
			wantResult(t, p, 2, "echo [masked:TOKEN] [masked:TOKEN] [masked:TOKEN] \"[masked:TOKEN]\"", "left out")
			wantResult(t, p, 3, "not followed", "key=[masked:TOKEN]")
			wantResult(t, p, 4, "not followed", "may go only to "+api.host)
			wantResult(t, p, 5, "nothing was sent")
			wantResult(t, p, 7, "Already stored")
			wantNoLeak(t, p) // while the temporary files exist
			screen.Quit()
			wantNoLeak(t, p, screen.Output())
		})
	}
}

func TestASecretStaysOutOfADraftAndCanBeDeclined(t *testing.T) {
	t.Parallel()
	gate := mockmodel.NewGate()
	ask := args{"name": "TOKEN", "hosts": []string{"api.example.com"}}
	p := harness.New(t, mockmodel.Hold(gate).Call("secret", ask),
		call("secret", args{"name": "TOKEN", "hosts": []string{"api.example.com", "other.example.com"}}), call("secret", args{}), done)
	screen := p.Screen()
	screen.Submit("go")
	screen.Type("half a thought")
	screen.WaitFor("half a thought")
	gate.Release()
	screen.WaitFor("asks for TOKEN")
	screen.Paste(value)
	screen.Press("Enter")
	screen.WaitFor("Replaces the one stored for: api.example.com", "half a thought")
	screen.Press("Tab", "Enter")
	screen.WaitFor("Done.")
	wantResult(t, p, 2, "declined")
	if listed := p.Request(4).Last().Text; listed != token+" for api.example.com" {
		t.Errorf("stored: %s", listed)
	}
	wantNoLeak(t, p, screen.Output())
}

func TestSecretsAreStoredListedAndDeleted(t *testing.T) {
	t.Parallel()
	api := newSite(t, echo(""))
	p := harness.New(t, done, call("secret", args{}),
		call("fetch", args{"url": api.URL + "/?k=" + token, "headers": args{"X-Key": token}, "body": args{"key": token}}),
		call("shell", args{"command": "cat " + store + "; cat copy.txt"}), done)
	p.Agent("-m", "hi").WantExit(0)
	if tools := p.Request(1).Tools; slices.Contains(tools, "secret") || slices.Contains(tools, "browser") || !slices.Contains(tools, "fetch") {
		t.Errorf("with nothing stored or shared, and nobody to ask: %v", tools)
	}

	refused := storeSecret(t, p, "", "TOKEN", value).WantExit(2).WantStderr("standard input")
	joined := storeSecret(t, p, "", "TOKEN="+value, "--host", api.host).WantExit(2).WantStderr("letters, digits")
	storeSecret(t, p, value, "TOKEN").WantExit(2).WantStderr("--host")
	storeSecret(t, p, value, "TOKEN", "--host", "example.com/api").WantExit(2).WantStderr("not a host")
	storeSecret(t, p, "two lines\nof text", "TOKEN", "--host", api.host).WantExit(2).WantStderr("one line")
	storeSecret(t, p, "an old value", "TOKEN", "--host", api.host).WantExit(0)
	storeSecret(t, p, "\ufeff"+value+"\r\n\r\n", "token").WantExit(0).WantStdout(api.host)
	if info, err := os.Stat(p.Path(store)); err != nil || info.Mode() != 0o600 {
		t.Errorf("the store: %v, %v", info, err)
	}
	listed := p.Run("secrets", "list").WantExit(0).WantStdout("TOKEN  " + api.host)

	p.Write("copy.txt", value)
	ran := p.Agent("--yes", "-m", "go").WantExit(0)
	wantResult(t, p, 2, token+" for "+api.host)
	wantResult(t, p, 4, "[masked:TOKEN]")
	if text := p.Request(5).Last().Text; strings.Contains(text, "version") && len(harness.SandboxFlags()) == 0 {
		t.Errorf("a command read the store: %s", text)
	}
	quoted, _ := json.Marshal(value)
	if got := api.requests()[0]; !strings.HasPrefix(got, "POST /?k=s3%2F"+core+"%2B%22%26%C3%A9%20%3C%3F%3E ") || !strings.HasSuffix(got, `{"key":`+string(quoted)+"}") {
		t.Errorf("the host got %s", got)
	}
	p.Run("secrets", "delete", "token").WantExit(0)
	p.Run("secrets", "delete", "token").WantExit(1).WantStderr("no secret is named")
	if strings.Contains(p.Read(store), core) {
		t.Error("the value outlived its deletion")
	}
	for _, result := range []harness.Result{refused, joined, listed, ran} {
		if strings.Contains(result.Stdout+result.Stderr, core) {
			t.Errorf("the value was printed: %s", result)
		}
	}
}

func TestStoreAsksWithoutShowing(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	for _, key := range []string{"Ctrl+C", "Enter"} {
		terminal := harness.StartTerminal(t, p.Freegent("secrets", "store", "TOKEN", "--host", "api.example.com"), harness.Options{})
		terminal.WaitFor("TOKEN, for api.example.com")
		terminal.Type(value)
		terminal.Press(key)
		status := terminal.Wait()
		terminal.WantRestored()
		if stored := key == "Enter"; (status == 0) != stored || p.Exists(store) != stored {
			t.Errorf("after %s: status %d\n%s", key, status, terminal)
		}
		wantNoLeak(t, p, terminal.Output())
	}
}
