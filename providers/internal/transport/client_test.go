package transport

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"freegent/providers/wire"
)

// oneEvent takes the first event's "from" as the whole reply.
type oneEvent struct{ from string }

func (p *oneEvent) Event(event gjson.Result) (bool, error) {
	p.from = event.Get("from").Str
	return true, nil
}

func (p *oneEvent) Finished() bool { return p.from != "" }

func (p *oneEvent) Reply() (wire.Reply, bool) { return wire.Reply{Model: p.from}, p.from != "" }

// The hosted services speak HTTP/2 over TLS, which the mock does not.
func TestOverHTTP2(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/break" {
			panic(http.ErrAbortHandler)
		}
		if r.URL.Path != "/stall" {
			_, _ = io.WriteString(w, `data: {"from":"`+r.Proto+" "+r.RemoteAddr+`"}`+"\n\n")
		}
		// The response stays open after the reply, which must not hold the client.
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	trusted := x509.NewCertPool()
	trusted.AddCert(server.Certificate())
	shared().Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: trusted}

	ask := func(path string, stall time.Duration) (string, wire.Kind) {
		reply, err := Client{Endpoint: wire.Endpoint{URL: server.URL, Stall: stall}}.Stream(t.Context(), path, []byte("{}"), &oneEvent{}, false)
		if failure, ok := errors.AsType[*wire.Error](err); ok {
			return failure.Message, failure.Kind
		}
		return reply.Model, ""
	}
	first, _ := ask("/", 0)
	if second, _ := ask("/", 0); first != second || !strings.HasPrefix(first, "HTTP/2") {
		t.Errorf("want one HTTP/2 connection, got %q and %q", first, second)
	}
	if message, kind := ask("/break", 0); kind != wire.Outage {
		t.Errorf("a broken stream gave %s: %s", kind, message)
	}
	if message, kind := ask("/stall", 20*time.Millisecond); kind != wire.Outage || !strings.Contains(message, "stalled") {
		t.Errorf("a stall gave %s: %s", kind, message)
	}
}
