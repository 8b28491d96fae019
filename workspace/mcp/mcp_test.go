package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"freegent/workspace/tools"
)

func TestBothTransports(t *testing.T) {
	for name, server := range map[string]Server{"input": overInput(), "HTTP": overHTTP(t, "s", handlerOf(sampleServer()))} {
		t.Run(name, func(t *testing.T) {
			u := ready(t, server)
			u.call("mcp__s__echo", `{"n":"7"}`, `echo {"n":7}`)
			images := u.call("mcp__s__picture", "", "[image 1]", "An image is left out", `{"count":2}`).Images
			if len(images) != 1 || images[0].MIME != "image/png" {
				t.Fatalf("images: %v", images)
			}

			ctx, stop := context.WithCancel(t.Context())
			var progress string
			result := u.run(ctx, "mcp__s__endless", tools.Call{Progress: func(chunk string) { progress += chunk; stop() }})
			if progress != "1/4 working\n" || !result.Failed {
				t.Fatalf("progress %q, result %+v", progress, result)
			}

			u.call("mcp__s__grow", "", "grown")
			u.awaitTool("mcp__s__new_one_")
			u.call(toolName("s", "new.one"), "", "new.one {}")
		})
	}
}

func TestAToolThatIsNotReadOnlyAsksFirst(t *testing.T) {
	u := ready(t, overHTTP(t, "s", handlerOf(sampleServer())))
	u.call("mcp__s__change", "", "needs the user's yes")

	var events []string
	answer := errors.New("the user said no")
	u.access.Approve = func(_ context.Context, tool string, args json.RawMessage) error {
		events = append(events, tool+string(args))
		return answer
	}
	u.call("mcp__s__echo", "", "echo")
	u.call("mcp__s__change", `{"n":1}`, "the user said no")
	answer = nil
	result := u.run(t.Context(), "mcp__s__change", tools.Call{Bracket: func(_ context.Context, _ []string, change func() error) error {
		events = append(events, "checkpoint")
		return change()
	}})
	if got := strings.Join(events, " "); got != `mcp__s__change{"n":1} mcp__s__change{} checkpoint` || result.Text != "change {}" {
		t.Fatal(got, result.Text)
	}

	u.access = Access{ReadOnly: true, Allows: func(tool string) bool { return tool == "mcp__s__change" || tool == "mcp__s__echo" }}
	if u.names() != "mcp__s__echo" {
		t.Fatal(u.names())
	}
}

func TestSlowAndBrokenServersHoldNothingUp(t *testing.T) {
	failing := script("failing", `echo "bad token $TOKEN" >&2; exit 7`)
	failing.Env = map[string]string{"TOKEN": "${DB_TOKEN}"}
	u := start(t, overInput(), failing, script("silent", "sleep 999"),
		overHTTP(t, "stalled", http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		})),
		overHTTP(t, "refusing", http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })),
		Server{Name: "missing", Command: "no-such-program --flag"}, Server{Name: "unset", Command: "sh", Args: []string{"${NOPE}"}})
	u.awaitTool("mcp__s__echo")
	u.call("mcp__s__echo", "", "echo")
	for name, want := range map[string]string{
		"silent": "starting", "stalled": "starting", "failing": "failed exit status 7: bad token [masked:DB_TOKEN]",
		"refusing": "Unauthorized", "missing": "belong in args", "unset": "NOPE, which is not set",
	} {
		for _, s := range u.hub.servers {
			if s.config.Name != name {
				continue
			}
			if want != "starting" {
				<-s.current.ended
			}
			if status := s.status(); !strings.Contains(string(status.State)+" "+status.Problem, want) {
				t.Errorf("%+v", status)
			}
		}
	}
}

func TestACrashedServerIsStartedAgainButNotForEver(t *testing.T) {
	u := ready(t, overInput())
	names := u.names()
	u.call("mcp__s__crash", "", "exit status 3: out of luck", "may or may not")
	if u.names() != names || u.hub.Statuses()[0].State != Failed {
		t.Fatal(u.names(), u.hub.Statuses())
	}
	u.call("mcp__s__echo", "", "echo {}")
	for range maxStarts + 1 {
		u.call("mcp__s__crash", "", "out of luck")
	}
	u.call("mcp__s__echo", "", "is not running")
}

func TestAServerThatForgotTheSessionIsJoinedAgain(t *testing.T) {
	var current atomic.Value
	forgetful := sampleServer()
	current.Store(handlerOf(forgetful))
	t.Cleanup(func() {
		for session := range forgetful.Sessions() {
			session.Close()
		}
	})
	server := overHTTP(t, "s", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer tok-1234567890" {
			t.Errorf("the headers were %v", r.Header)
		}
		current.Load().(http.Handler).ServeHTTP(w, r)
	}))
	server.Headers = map[string]string{"Authorization": "Bearer ${DB_TOKEN}"}
	u := ready(t, server)
	current.Store(handlerOf(forgetful))
	u.call("mcp__s__echo", "", "echo {}")
}

func TestARedirectToAnotherServerIsNotFollowed(t *testing.T) {
	other := overHTTP(t, "other", http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("it was followed") }))
	u := start(t, overHTTP(t, "s", http.RedirectHandler(other.URL, http.StatusTemporaryRedirect)))
	u.hub.Wait(t.Context())
	if status := u.hub.Statuses()[0]; !strings.Contains(status.Problem, "redirected to") {
		t.Fatal(status)
	}
}

func TestAServerGetsOnlyTheKeysThatItIsGiven(t *testing.T) {
	server := overInput()
	server.Env["TOKEN"], server.Env["LEVEL"] = "${DB_TOKEN}", "${UNSET:-low}"
	text := ready(t, server).call("mcp__s__env", "", "TOKEN=[masked:DB_TOKEN]", "LEVEL=low", "PATH=").Text
	if strings.Contains(text, "OPENAI") || strings.Contains(text, "DB_TOKEN=") {
		t.Fatal(text)
	}
}

func TestTwoHundredToolsDoNotFloodThePrompt(t *testing.T) {
	large := sdk.NewServer(&sdk.Implementation{Name: "large"}, &sdk.ServerOptions{PageSize: 30})
	for i := range 199 {
		addTool(large, fmt.Sprintf("get_thing%d", i), true, echo)
	}
	addTool(large, "close_ticket", false, echo)
	u := ready(t, overHTTP(t, "big", handlerOf(large)), overHTTP(t, "s", handlerOf(sampleServer())))
	if names := u.names(); strings.Contains(names, "big") || !strings.HasSuffix(names, "mcp__s__picture mcp_find mcp_call") {
		t.Fatal(names)
	}
	u.call("mcp_find", `{"query":"ticket"}`, "mcp__big__close_ticket: Does close_ticket\narguments: {")
	u.call("mcp_find", "", "mcp__big__get_thing198")
	u.call("mcp_call", `{"name":"mcp__big__get_thing7","arguments":{"n":"2"}}`, `get_thing7 {"n":2}`)
	u.call("mcp_call", `{"name":"get_thing7","arguments":"{\"n\":\"x\"}"}`, "n must be of type integer")
	u.call("mcp_call", `{"name":"close_ticket"}`, "needs the user's yes")
	u.access.ReadOnly = true
	u.call("mcp_call", `{"name":"close_ticket"}`, "does not name one tool")
}

func TestToolNamesFitEveryVendor(t *testing.T) {
	long := strings.Repeat("x", 80)
	seen := map[string]bool{}
	for _, pair := range [][2]string{{"a", "b.c"}, {"a", "b_c"}, {"a", "b/c"}, {"a__b", "c"}, {"a", "b__c"}, {"é", long + "1"}, {"é", long + "2"}} {
		name := toolName(pair[0], pair[1])
		if seen[name] || len(name) > maxNameLength || strings.ContainsAny(name, "./é") {
			t.Errorf("%v became %s", pair, name)
		}
		seen[name] = true
	}
}

// Each server holds a pipe open, whose end shows that it is gone.
func TestNoServerOutlivesTheProgram(t *testing.T) {
	for _, killed := range []bool{false, true} {
		pipe := filepath.Join(t.TempDir(), "pipe")
		if err := syscall.Mkfifo(pipe, 0o600); err != nil {
			t.Fatal(err)
		}
		var end func()
		if killed {
			client := selfAs("client", "PIPE="+pipe)
			if err := client.Start(); err != nil {
				t.Fatal(err)
			}
			end = func() { _ = client.Process.Kill(); _ = client.Wait() }
		} else {
			u := start(t, script("parent", `trap '' TERM; sleep 999 >"$0" & wait`, pipe))
			end = func() { u.hub.Close() }
		}
		held, err := os.Open(pipe)
		if err != nil {
			t.Fatal(err)
		}
		end()
		if _, err := io.ReadAll(held); err != nil {
			t.Fatal(err)
		}
		held.Close()
	}
}
