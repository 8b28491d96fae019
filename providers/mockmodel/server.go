// Package mockmodel is a scripted model server for tests and benchmarks. It
// speaks Chat Completions, Responses, Anthropic Messages and Ollama's API on
// one port, and refuses the requests that the real services refuse.
package mockmodel

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// DefaultModel is the model that a server lists unless told otherwise.
const DefaultModel = "mock-model"

// Server answers each request with the next reply of its script. All its
// methods may be called at any time, from any goroutine.
type Server struct {
	// URL is the base address for every format. It ends in /v1.
	URL string

	http *httptest.Server
	stop context.CancelFunc

	mu          sync.Mutex
	settings    settings
	script      []Reply
	always      *Reply
	requests    []Request
	refusals    []string
	connections int
	arrived     chan struct{}
}

type settings struct {
	key    string
	window int
	models []string
	vendor Vendor
}

// New starts a server on loopback. The caller closes it.
func New(script ...Reply) *Server {
	ctx, stop := context.WithCancel(context.Background())
	s := &Server{script: script, stop: stop, arrived: make(chan struct{}), settings: settings{models: []string{DefaultModel}}}
	s.http = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.http.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	s.http.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			s.locked(func() { s.connections++ })
		}
	}
	s.http.Start()
	s.URL = s.http.URL + "/v1"
	return s
}

// Test is the part of testing.TB that Start needs.
type Test interface {
	Cleanup(func())
	Errorf(format string, args ...any)
}

// Start starts a server that ends with the test, and fails the test if it was sent an invalid request.
func Start(t Test, script ...Reply) *Server {
	s := New(script...)
	t.Cleanup(func() {
		s.Close()
		for _, refusal := range s.Refusals() {
			t.Errorf("the model server refused a request: %s", refusal)
		}
	})
	return s
}

// Close ends all replies and stops the server.
func (s *Server) Close() {
	s.stop()
	s.http.CloseClientConnections()
	s.http.Close()
}

func (s *Server) locked(change func()) *Server {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	return s
}

// Add appends to the script.
func (s *Server) Add(replies ...Reply) *Server {
	return s.locked(func() { s.script = append(slices.Clip(s.script), replies...) })
}

// Always sets the reply for when the script has run out. Without one that is an HTTP 400.
func (s *Server) Always(reply Reply) *Server { return s.locked(func() { s.always = &reply }) }

// RequireKey answers 401 to any other key, and repeats that key in the message as careless servers do.
func (s *Server) RequireKey(key string) *Server { return s.locked(func() { s.settings.key = key }) }

// SetWindow lists the models with this context window, and answers a request
// of more Tokens with the format's overflow error, using up no reply.
func (s *Server) SetWindow(tokens int) *Server {
	return s.locked(func() { s.settings.window = tokens })
}

// SetModels sets the models that are listed. Requests may name any model.
func (s *Server) SetModels(ids ...string) *Server {
	return s.locked(func() { s.settings.models = ids })
}

// Imitate gives Chat Completions one vendor's rules and habits.
func (s *Server) Imitate(vendor Vendor) *Server {
	return s.locked(func() { s.settings.vendor = vendor })
}

// Requests returns every request for a reply so far, failed ones included.
func (s *Server) Requests() (requests []Request) {
	s.locked(func() { requests = slices.Clone(s.requests) })
	return requests
}

// Await waits for the request with this number, counted from 1.
func (s *Server) Await(ctx context.Context, number int) (Request, error) {
	for {
		var requests []Request
		var arrived chan struct{}
		s.locked(func() { requests, arrived = s.requests, s.arrived })
		if len(requests) >= number {
			return requests[number-1], nil
		}
		select {
		case <-arrived:
		case <-ctx.Done():
			return Request{}, fmt.Errorf("request %d did not come, only %d: %w", number, len(requests), ctx.Err())
		}
	}
}

// Refusals returns why each invalid request was refused.
func (s *Server) Refusals() (refusals []string) {
	s.locked(func() { refusals = slices.Clone(s.refusals) })
	return refusals
}

// Connections counts the connections that clients have opened.
func (s *Server) Connections() (count int) {
	s.locked(func() { count = s.connections })
	return count
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	var settings settings
	s.locked(func() { settings = s.settings })
	format, wantsReply := formatOf(r, settings.vendor)
	key := cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	request := Request{Key: key, Header: r.Header, Body: body}
	var invalid error
	if wantsReply {
		invalid = format.parse(&request)
		s.record(&request, invalid)
	}
	window := min(settings.window, cmp.Or(request.window, settings.window))
	var reply Reply
	switch {
	case settings.key != "" && key != settings.key:
		reply = Status(http.StatusUnauthorized, "Incorrect API key provided: "+key)
	case !wantsReply:
		reply = settings.describe(r)
	case invalid != nil:
		reply = Status(http.StatusBadRequest, invalid.Error())
	case window > 0 && request.Tokens() > window:
		reply = Status(http.StatusBadRequest, format.overflow(request.Tokens(), window))
	default:
		reply = s.next()
	}
	for reply.choose != nil {
		reply = reply.choose(request)
	}
	play(r.Context(), w, format, request, reply)
}

func (s *Server) record(request *Request, invalid error) {
	s.locked(func() {
		request.Number = len(s.requests) + 1
		s.requests = append(s.requests, *request)
		if invalid != nil {
			s.refusals = append(s.refusals, fmt.Sprintf("request %d (%s): %v", request.Number, request.Format, invalid))
		}
		close(s.arrived)
		s.arrived = make(chan struct{})
	})
}

func (s *Server) next() Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.script) > 0 {
		reply := s.script[0]
		s.script = s.script[1:]
		return reply
	}
	if s.always != nil {
		return *s.always
	}
	return Status(http.StatusBadRequest, "the script has no reply left")
}
