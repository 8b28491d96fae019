package contract

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"freegent/providers/mockmodel"
	"freegent/providers/wire"
)

func TestFailuresAreToldByKindAndNeverRetried(t *testing.T) {
	begun := mockmodel.Text("Half").Call("read", `{"path":"a"}`)
	cases := []struct {
		reply  mockmodel.Reply
		kind   wire.Kind
		phrase string
		wait   time.Duration
	}{
		{mockmodel.Status(429, "slow down").Header("Retry-After", "7"), wire.RateLimit, "HTTP 429: slow down", 7 * time.Second},
		{mockmodel.Status(402, "pay up"), wire.Quota, "pay up", 0},
		{mockmodel.Status(500, "line one\nline two"), wire.Outage, "line one line two", 0},
		{mockmodel.Status(529, "Overloaded"), wire.Outage, "Overloaded", 0},
		{mockmodel.Status(502, "<html><title>Bad gateway</title></html>"), wire.Outage, "HTTP 502: Bad gateway", 0},
		{mockmodel.Status(404, "no such model"), wire.Refused, "no such model", 0},
		{mockmodel.Raw("<html>Sign in</html>").Header("Content-Type", "text/html"), wire.Refused, "web page", 0},
		{mockmodel.Raw(`{"error":{"message":"busy, ` + key + `"}}`), wire.Outage, "busy", 0},
		{mockmodel.Raw(""), wire.Outage, "cut", 0},
		{mockmodel.Raw("data: [DONE]\n\n"), wire.Outage, "cut", 0},
		{begun.InnerError("it broke"), wire.Outage, "it broke", 0},
		{begun.Cut(), wire.Outage, "cut", 0},
		{begun.Drop(), wire.Outage, "broke", 0},
	}
	each(t, formats, func(t *talk) {
		for i, c := range cases {
			t.server.Add(c.reply)
			want(t, "wait", t.fails(c.kind, c.phrase).RetryAfter, c.wait)
			want(t, "requests", len(t.server.Requests()), i+1)
		}
	})
}

func TestAStallIsAFailure(t *testing.T) {
	each(t, formats, func(t *talk) {
		endpoint := t.endpoint(t.server.URL)
		endpoint.Stall = 20 * time.Millisecond
		t.client = t.new(endpoint)
		t.server.Always(mockmodel.Text("Half").Stall())
		t.fails(wire.Outage, "stalled")
		t.server.Always(mockmodel.Func(func(mockmodel.Request) mockmodel.Reply { <-t.Context().Done(); return mockmodel.Text("Late") }))
		t.fails(wire.Outage, "stalled")
	})
}

func TestPingsAloneAreAStallInTheEnd(t *testing.T) {
	pinger := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for http.NewResponseController(w).Flush() == nil {
			_, _ = w.Write([]byte(": ping\n\nevent: ping\ndata: {\"type\":\"ping\"}\n\n"))
			time.Sleep(time.Millisecond)
		}
	}))
	t.Cleanup(pinger.Close)
	each(t, formats, func(t *talk) {
		endpoint := t.endpoint(pinger.URL)
		endpoint.Stall = 20 * time.Millisecond
		t.client = t.new(endpoint)
		t.fails(wire.Outage, "stalled")
	})
}

func TestOverflow(t *testing.T) {
	each(t, formats, func(t *talk) {
		t.server.SetWindow(1000)
		t.say(user(strings.Repeat("word ", 1000)))
		want(t, "window", t.fails(wire.Overflow, "").Window, map[string]int{"chat": 1000, "anthropic": 1000}[t.name])
	})
}

func TestAWrongKeyIsNotRepeated(t *testing.T) {
	each(t, formats, func(t *talk) {
		t.server.RequireKey("another")
		t.fails(wire.Auth, "Incorrect API key provided: [key]")
		if _, err := t.list(t.Context(), t.endpoint(t.server.URL)); err == nil || strings.Contains(err.Error(), key) {
			t.Errorf("listing gave %v", err)
		}
		endpoint := t.endpoint(t.server.URL)
		endpoint.Key += "\nmore"
		t.client = t.new(endpoint)
		t.fails(wire.Auth, "line break")
	})
}

func TestAnAddressThatLeadsNowhere(t *testing.T) {
	each(t, formats, func(t *talk) {
		// The server is there, but does not speak TLS.
		t.client = t.new(t.endpoint(strings.Replace(t.server.URL, "http://", "https://user:"+key+"@", 1)))
		t.fails(wire.Unreachable, "cannot reach https://127.0.0.1:")
		t.client = t.new(t.endpoint(strings.TrimPrefix(t.server.URL, "http://")))
		t.fails(wire.Refused, "http://")
	})
}

func TestNoRedirectLeavesTheServer(t *testing.T) {
	var visits atomic.Int32
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	t.Cleanup(elsewhere.Close)
	each(t, formats, func(t *talk) {
		t.server.Add(mockmodel.Status(307, "").Header("Location", elsewhere.URL+"/v1?key="+key))
		t.fails(wire.Refused, "redirects to "+elsewhere.URL)
		want(t, "visits", visits.Load(), 0)

		t.server.Add(mockmodel.Status(307, "").Header("Location", "?again"))
		want(t, "on the same server", t.step(mockmodel.Text("Here.")).Text(), "Here.")
	})
}

func TestNothingComesFromTheEnvironment(t *testing.T) {
	for _, name := range []string{"OPENAI_API_KEY", "OPENAI_ORG_ID", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OLLAMA_API_KEY"} {
		t.Setenv(name, "from-the-environment")
	}
	server := mockmodel.Start(t).Always(mockmodel.Text("Hi."))
	for i, f := range formats {
		if _, err := wire.Generate(t.Context(), f.new(wire.Endpoint{Provider: f.name, Model: f.model, URL: server.URL}), opening()); err != nil {
			t.Fatal(err)
		}
		for name, values := range server.Requests()[i].Header {
			if name == "Authorization" || strings.Contains(values[0], "environment") {
				t.Errorf("%s sent %s: %s", f.name, name, values)
			}
		}
	}
}

func TestAFinishedReplyNeedsNoEndOfItsStream(t *testing.T) {
	each(t, formats[:1], func(t *talk) {
		endpoint := t.endpoint(t.server.URL)
		endpoint.Stall = time.Hour
		t.client = t.new(endpoint)
		reply := t.step(mockmodel.Raw(`data: {"choices":[{"delta":{"content":"Done."},"finish_reason":"stop"}]}` + "\n\n").Stall())
		want(t, "text", reply.Text(), "Done.")
	})
}
