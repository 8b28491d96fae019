// Package gateway_test uses the real program as a gateway and as its clients.
package gateway_test

import (
	"context"
	"slices"
	"testing"

	"freegent/app/gateway"
	"freegent/app/protocol"
	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

// newProject has a model that echoes, once the script has run out.
func newProject(t *testing.T, script ...mock.Reply) *harness.Project {
	t.Parallel()
	p := harness.New(t, script...)
	p.Model.Always(mock.Func(func(request mock.Request) mock.Reply { return mock.Text("Re: " + request.Last().Text) }))
	return p
}

// listen starts a gateway on loopback, with the project's model.
func listen(p *harness.Project, args ...string) *harness.Gateway {
	return p.StartGateway(slices.Concat([]string{"--listen", "127.0.0.1:0"}, p.Flags, args)...)
}

// remoteScreen is the screen of a user who has no model, no settings and no copy of the project.
func remoteScreen(t *testing.T, url, token string, args ...string) *harness.Terminal {
	t.Helper()
	command := harness.New(t).Freegent(append([]string{"tui", "--url", url, "--token", token}, args...)...)
	screen := harness.StartTerminal(t, command, harness.Options{})
	screen.WaitUntilReady()
	return screen
}

func connect(t testing.TB, url, token string, options protocol.Options) (protocol.Conn, error) {
	client, err := gateway.NewClient(gateway.Remote{URL: url, Credentials: gateway.Credentials{Token: token}})
	must(t, err)
	conn, err := client.Connect(t.Context(), options)
	if err == nil {
		t.Cleanup(func() { conn.Close() })
	}
	return conn, err
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// view folds events as a screen does.
type view struct {
	items         []protocol.Item
	status        protocol.Status
	resets, turns int
	outages       int
}

func (v *view) apply(event protocol.Event) {
	id := event.ID
	if event.Item != nil {
		id = event.Item.ID
	}
	at := slices.IndexFunc(v.items, func(item protocol.Item) bool { return item.ID == id })
	switch event.Kind {
	case protocol.EventReset:
		v.items, v.resets = slices.Clone(event.Items), v.resets+1
	case protocol.EventItem:
		if at < 0 {
			v.items = append(v.items, *event.Item)
		} else {
			v.items[at] = *event.Item
		}
	case protocol.EventDelta:
		v.items[at].Text += event.Text
	case protocol.EventRemove:
		v.items = slices.Delete(v.items, at, at+1)
	case protocol.EventTurnEnd:
		v.turns++
	}
	if event.Status != nil {
		if v.status = *event.Status; v.status.Offline {
			v.outages++
		}
	}
}

// follow applies a connection's events until done holds. It may be called from any goroutine.
func (v *view) follow(t testing.TB, conn protocol.Conn, done func() bool, watchers ...func(protocol.Event)) {
	t.Helper()
	for !done() {
		ctx, cancel := context.WithTimeout(t.Context(), harness.Timeout)
		events, err := conn.Next(ctx)
		if cancel(); err != nil {
			t.Errorf("after %d turns: %v", v.turns, err)
			return
		}
		for _, event := range events {
			for _, watch := range watchers {
				watch(event)
			}
			v.apply(event)
		}
	}
}

// tui opens `freegent tui` with the project's model.
func tui(t *testing.T, p *harness.Project, args ...string) *harness.Terminal {
	t.Helper()
	screen := harness.StartTerminal(t, p.Freegent(slices.Concat([]string{"tui"}, p.Flags, args)...), harness.Options{})
	screen.WaitUntilReady()
	return screen
}
