//go:build live

package live

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"
)

// tap stands between freegent and a server, changes nothing, and keeps what passes.
type tap struct {
	url string

	mu        sync.Mutex
	exchanges []exchange
}

// exchange is a request for a reply, and its response so far.
type exchange struct {
	request, response string
	status            int
	over              bool
}

func newTap(t *testing.T, address string) *tap {
	target, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	tap := &tap{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost && !strings.HasSuffix(r.URL.Path, "/show") {
			body, _ := io.ReadAll(r.Body)
			r.Body = io.NopCloser(bytes.NewReader(body))
			recorder := tap.record(w, string(body))
			defer recorder.change(func(e *exchange) { e.over = true })
			w = recorder
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	tap.url = server.URL
	return tap
}

func (t *tap) seen() []exchange {
	t.mu.Lock()
	defer t.mu.Unlock()
	return append([]exchange(nil), t.exchanges...)
}

func (t *tap) record(w http.ResponseWriter, request string) recorder {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.exchanges = append(t.exchanges, exchange{request: request})
	return recorder{w, t, len(t.exchanges) - 1}
}

type recorder struct {
	http.ResponseWriter
	tap   *tap
	index int
}

func (r recorder) change(change func(*exchange)) {
	r.tap.mu.Lock()
	defer r.tap.mu.Unlock()
	change(&r.tap.exchanges[r.index])
}

func (r recorder) WriteHeader(status int) {
	r.change(func(e *exchange) { e.status = status })
	r.ResponseWriter.WriteHeader(status)
}

func (r recorder) Write(data []byte) (int, error) {
	r.change(func(e *exchange) { e.response += string(data) })
	return r.ResponseWriter.Write(data)
}

// Unwrap lets the proxy flush.
func (r recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }
