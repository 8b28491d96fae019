package gateway

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"freegent/app/feed"
	"freegent/app/protocol"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const testToken = "open-sesame"

// toy is an engine with one session, whose commands do what their names say.
type toy struct {
	feed feed.Feed

	mu      sync.Mutex
	options []protocol.Options
	ran     []string
	open    int
}

type toyConn struct {
	*feed.Outbox
	toy *toy
}

func (e *toy) Connect(_ context.Context, options protocol.Options) (protocol.Conn, error) {
	if options.Role == "unknown" {
		return nil, protocol.Usagef("no such role")
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.options, e.open = append(e.options, options), e.open+1
	c := toyConn{feed.NewOutbox(), e}
	e.feed.Subscribe(c.Outbox)
	return c, nil
}

func (c toyConn) Close() error {
	c.toy.feed.Unsubscribe(c.Outbox)
	c.Outbox.Close()
	c.toy.mu.Lock()
	defer c.toy.mu.Unlock()
	c.toy.open--
	return nil
}

func (c toyConn) Do(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	c.toy.note(command.Name + " " + command.Text)
	switch command.Name {
	case protocol.Send:
		c.toy.feed.Show(protocol.Item{ID: command.Text, Text: command.Text})
	case "block":
		<-ctx.Done()
		c.toy.note("cancelled " + command.Text)
		return protocol.Reply{}, ctx.Err()
	case "fail":
		return protocol.Reply{}, errors.Join(errors.New("context"), &protocol.Error{Kind: command.Text, Message: "cause"})
	}
	return protocol.Reply{Text: command.Text}, nil
}

func (e *toy) note(text string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.ran = append(e.ran, text)
}

func (e *toy) history() string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return strings.Join(e.ran, ",")
}

func (e *toy) lastOptions() protocol.Options {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.options[len(e.options)-1]
}

func (e *toy) clients() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.open
}

type fixture struct {
	*testing.T
	*toy
	home   Home
	server *Server
	stop   func()
}

func newHome(t *testing.T) Home {
	folder, err := os.MkdirTemp("", "fg")
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(folder) })
	return Home(filepath.Join(folder, "gateway"))
}

// start serves a toy on a socket and on loopback.
func start(t *testing.T) *fixture { return startAt(t, newHome(t), Network{Address: "127.0.0.1:0"}) }

func startAt(t *testing.T, home Home, network Network) *fixture {
	f := &fixture{T: t, toy: &toy{}, home: home}
	f.feed.Update(func(s *protocol.Status) { s.SessionID, s.Title = "one", "title" })
	var err error
	f.server, err = Listen(t.Context(), home, f.toy, nil, slog.New(slog.DiscardHandler))
	must(t, err)
	f.stop = sync.OnceFunc(func() {
		f.server.Close()
		f.server.Release()
	})
	t.Cleanup(f.stop)
	network.Engine = f.toy
	if network.Credentials == (Credentials{}) {
		network.Credentials.Token = testToken
	}
	must(t, f.server.ListenNetwork(network))
	return f
}

func (f *fixture) remote() Remote {
	return Remote{URL: f.server.Status().URL, Credentials: Credentials{Token: testToken}}
}

func try(t *testing.T, remote Remote, options protocol.Options) (protocol.Conn, error) {
	client, err := NewClient(remote)
	if err != nil {
		return nil, err
	}
	conn, err := client.Connect(t.Context(), options)
	if err == nil {
		t.Cleanup(func() { conn.Close() })
	}
	return conn, err
}

// connect returns an interactive connection over the network, past its first reset.
func (f *fixture) connect() protocol.Conn {
	conn, err := try(f.T, f.remote(), protocol.Options{Interactive: true})
	must(f.T, err)
	if first := next(f.T, conn)[0]; first.Kind != protocol.EventReset {
		f.Fatalf("the first event is %+v", first)
	}
	return conn
}

func (f *fixture) relays() (all []*relay) {
	d := f.server.doors[1]
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, r := range d.relays {
		if r != nil {
			all = append(all, r)
		}
	}
	return all
}

func (f *fixture) cut() {
	for _, r := range f.relays() {
		r.cut()
	}
}

const patience = time.Minute

func next(t *testing.T, conn protocol.Conn) []protocol.Event {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	events, err := conn.Next(ctx)
	must(t, err)
	return events
}

func do(t *testing.T, conn protocol.Conn, name, text string) protocol.Reply {
	t.Helper()
	reply, err := conn.Do(t.Context(), protocol.Command{Name: name, Text: text})
	must(t, err)
	return reply
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, kind, text string) {
	t.Helper()
	if got := withKind(err); got == nil || got.Kind != kind || !strings.Contains(got.Message, text) {
		t.Errorf("got the error %#v, want one of kind %s with %q", got, kind, text)
	}
}
