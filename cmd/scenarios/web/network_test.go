package web

import (
	"net/http"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
)

func TestANetworkClientsSecretLastsForItsSessionAlone(t *testing.T) {
	t.Parallel()
	api := newSite(t, func(http.ResponseWriter, *http.Request) {})
	send := call("fetch", args{"url": api.URL, "headers": args{"X-Key": token}})
	p := harness.New(t, call("secret", args{"name": "TOKEN", "replace": true}), send, done, send, done)
	storeSecret(t, p, "the-owners-value", "TOKEN", "--host", api.host).WantExit(0)
	before := p.Read(store)
	g := p.StartGateway(append([]string{"--listen", "127.0.0.1:0", "--yes"}, p.Flags...)...)
	screen := harness.StartTerminal(t, p.Freegent("tui", "--url", g.URL, "--token", g.Token), harness.Options{Columns: 160, Rows: 30})
	screen.WaitUntilReady()
	screen.Submit("go")
	screen.WaitFor("this session only")
	screen.Submit(core)
	screen.WaitFor("Done.")
	p.Run("agent", "--url", g.URL, "--token", g.Token, "-m", "again").WantExit(0)

	if got := api.requests(); len(got) != 2 || !strings.Contains(got[0], core) || !strings.Contains(got[1], "the-owners-value") {
		t.Errorf("the host got %q", got)
	}
	p.WantFile(store, before)
	wantNoLeak(t, p)
}
