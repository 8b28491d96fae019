package web

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

func TestFetchAsksAtEachNewPlace(t *testing.T) {
	t.Parallel()
	second := newSite(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<html><h1>Manual</h1><p>Turn it <b>on</b>.")
	})
	first := newSite(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, second.URL, http.StatusFound) })
	fetch := call("fetch", args{"url": first.URL})
	p := harness.New(t, fetch, fetch, done)
	screen := p.Screen()
	screen.Submit("read the manual")
	screen.WaitFor("port "+first.port, "fetch GET "+first.URL)
	screen.Type("2") // for this session
	screen.WaitFor("port " + second.port)
	screen.Type("5")
	wantResult(t, p, 1, "port "+second.port+" was refused")
	if len(second.requests()) > 0 {
		t.Fatal("the refused server was reached")
	}
	screen.WaitFor("was refused", "Allow connections to port "+second.port, "mark one")
	screen.Press("Up", "Enter")
	screen.WaitFor("Done.")
	wantResult(t, p, 2, "from "+second.URL, "# Manual\n\nTurn it **on**.")
}

func TestWithoutAScreenFetchNeedsAGrant(t *testing.T) {
	t.Parallel()
	docs := newSite(t, func(w http.ResponseWriter, _ *http.Request) {
		for line := range 5000 {
			fmt.Fprintln(w, "this is line", line+1)
		}
	})
	readOn := mockmodel.Func(func(r mockmodel.Request) mockmodel.Reply {
		var line int
		var path string
		_, note, _ := strings.Cut(r.Last().Text, "read from line ")
		_, _ = fmt.Sscanf(note, "%d or grep: %s", &line, &path) // the read fails if this does
		return call("read", args{"path": path, "offset": line, "limit": 1})
	})
	fetch := call("fetch", args{"url": docs.host})
	p := harness.New(t, fetch, done, fetch, readOn, call("fetch", args{"url": docs.URL, "method": "DELETE"}), done)
	p.Agent("-m", "go").WantExit(0).WantStderr("Denied: reach local port " + docs.port)

	p.Write(harness.ConfigFile, "[sandbox]\nports = ["+docs.port+"]\n")
	p.Agent("--role", "researcher", "-m", "go").WantExit(0)
	shown := strings.Count(p.Request(4).Last().Text, "this is line")
	wantResult(t, p, 4, fmt.Sprint("this is line ", shown+1))
	wantResult(t, p, 5, "read-only")
	if got := docs.requests(); len(got) != 1 {
		t.Errorf("the server got %q", got)
	}
}

func TestTheAgentsOwnServerNeedsNoGrant(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("python3"); err != nil || len(harness.SandboxFlags()) > 0 {
		t.Skip("needs python3 and the full sandbox")
	}
	const serve = `python3 -uc 'import http.server as h; s = h.HTTPServer(("127.0.0.1", 0), h.SimpleHTTPRequestHandler); open("port", "w").write(str(s.server_port)); s.serve_forever()'`
	p := harness.New(t, call("shell", args{"command": serve, "background": true}), call("shell", args{"command": "until test -s port; do sleep 0.01; done"}))
	p.Model.Add(mockmodel.Func(func(mockmodel.Request) mockmodel.Reply {
		return call("fetch", args{"url": "127.0.0.1:" + p.Read("port") + "/page.html"})
	}), done)
	p.Write("page.html", "<h2>Mine</h2>")
	p.Agent("-m", "go").WantExit(0)
	wantResult(t, p, 3, "## Mine")
}
