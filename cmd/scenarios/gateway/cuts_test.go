package gateway_test

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"freegent/app"
	"freegent/app/protocol"
	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

// The line is cut at a random byte: inside a handshake, a command, a reply or a frame's header.
func TestTwoClientsOutlast200Cuts(t *testing.T) {
	const cuts = 200
	p := newProject(t)
	reply := func(message string) string { return strings.Repeat("Re: "+message+" 世界. ", 12) }
	p.Model.Always(mock.Func(func(request mock.Request) mock.Reply {
		if last := request.Last(); last.Role == "user" {
			return mock.Text(reply(last.Text)).Call("glob", mock.Args{"pattern": last.Text}).Pace(10, 100*time.Microsecond)
		}
		return mock.Text("Done.")
	}))
	g := listen(p)
	random, connections := rand.New(rand.NewPCG(8, 8)), 0
	cutting := harness.NewLine(t, g.URL, func(toGateway bool) int64 {
		if connections++; connections <= 4 {
			return 6000 // The first ones are to open.
		} else if toGateway {
			return 330 + random.Int64N(300)
		}
		return 150 + random.Int64N(7000)
	})

	var views [2]view
	var conns [2]protocol.Conn
	for i := range conns {
		var err error
		conns[i], err = connect(t, cutting.URL, g.Token, protocol.Options{SessionKey: "shared", Interactive: true, Participant: fmt.Sprint("user", i)})
		must(t, err)
		views[i].follow(t, conns[i], func() bool { return views[i].resets > 0 })
	}

	// An item's deltas must add up too, or its final form would hide a loss.
	checkDeltas := func(v *view) func(protocol.Event) {
		return func(event protocol.Event) {
			if item := event.Item; item != nil && item.Kind == protocol.ItemAssistant && !item.Live {
				if at := slices.IndexFunc(v.items, func(i protocol.Item) bool { return i.ID == item.ID }); at >= 0 && v.items[at].Text != item.Text {
					t.Errorf("%q was streamed as %q", item.Text, v.items[at].Text)
				}
			}
		}
	}
	var sent []string
	for views[0].outages+views[1].outages < cuts && !t.Failed() {
		var both sync.WaitGroup
		turns := len(sent) + 2
		for i := range conns {
			message := fmt.Sprint("m", len(sent))
			sent = append(sent, message)
			both.Go(func() {
				if _, err := conns[i].Do(t.Context(), protocol.Command{Name: protocol.Send, Text: message}); err != nil {
					t.Error(err)
				}
				views[i].follow(t, conns[i], func() bool { return views[i].turns == turns }, checkDeltas(&views[i]))
			})
		}
		both.Wait()
	}
	p.Run("gateway", "stop").WantExit(0)

	engine := app.New(slog.New(slog.DiscardHandler))
	defer engine.Close()
	stored, err := engine.Connect(t.Context(), protocol.Options{
		Workspace: p.Dir, Environment: p.Env, Resume: views[0].status.SessionID, APIURL: p.Model.URL, Model: mock.DefaultModel, Sandbox: "off",
	})
	must(t, err)
	var journal view
	journal.follow(t, stored, func() bool { return journal.resets > 0 })
	lasting := func(items []protocol.Item) []protocol.Item {
		return slices.DeleteFunc(items, func(item protocol.Item) bool { return item.Passing })
	}
	want := lasting(journal.items)
	for i, v := range views {
		if got := lasting(v.items); !reflect.DeepEqual(got, want) || v.resets != 1 || v.turns != len(sent) {
			t.Errorf("client %d has %d items after %d resets and %d turns; the journal has %d items", i, len(got), v.resets, v.turns, len(want))
		}
	}
	requests := p.Model.Requests()
	run := requests[len(requests)-1].Texts("user")
	if slices.Sort(run); !slices.Equal(run, slices.Sorted(slices.Values(sent))) || len(requests) != 2*len(sent) {
		t.Errorf("%d messages were sent, and %d requests ran %q", len(sent), len(requests), run)
	}
	t.Logf("%d cuts in %d turns", views[0].outages+views[1].outages, len(sent))
}

func TestAScreenSeesWhatItMissedIncludingARewind(t *testing.T) {
	p := newProject(t)
	g := listen(p)
	flaky := harness.NewLine(t, g.URL, harness.Unlimited)
	away := remoteScreen(t, flaky.URL, g.Token, "--participant", "grace")
	away.Ask("first", "Re: first")
	away.Ask("second", "Re: second")
	near := remoteScreen(t, g.URL, g.Token, "--resume")
	near.WaitFor("grace", "Re: second")

	flaky.SetDown(true)
	away.WaitFor("reconnecting")
	away.Submit("typed meanwhile")
	near.Submit("/rewind")
	near.WaitForNo("Re: second")
	near.Ask("third", "Re: third")

	flaky.SetDown(false)
	away.WaitFor("Re: first", "Re: third", "Re: typed meanwhile")
	away.WaitForNo("Re: second", "reconnecting")
	near.WaitFor("Re: typed meanwhile")
}

func TestAScreenOutlastsARestartOfTheGateway(t *testing.T) {
	p := newProject(t)
	g := listen(p)
	screen := remoteScreen(t, g.URL, g.Token)
	screen.Ask("before", "Re: before")
	p.Run("gateway", "stop").WantExit(0)
	screen.WaitFor("reconnecting")
	listen(p, "--listen", strings.TrimPrefix(g.URL, "ws://"), "--token", g.Token)
	screen.Ask("after", "Re: before", "Re: after")
	if got := p.Request(2).Texts("user"); !slices.Equal(got, []string{"before", "after"}) {
		t.Errorf("the model was sent %q", got)
	}
}

func TestAScriptsTurnIsNotRunAgainAfterACut(t *testing.T) {
	gate := mock.NewGate()
	p := newProject(t, mock.Hold(gate).Call("write", mock.Args{"path": "done.txt", "content": "1"}))
	g := listen(p)
	flaky := harness.NewLine(t, g.URL, harness.Unlimited)
	script := harness.StartProcess(t, harness.New(t).Freegent("agent", "--url", flaky.URL, "--token", g.Token, "-m", "once"))
	harness.Await(t, "the request", gate.Reached())
	flaky.SetDown(true)
	flaky.SetDown(false)
	script.Wait().WantExit(1).WantStderr("lost the connection", "not sent again")
	gate.Release()
	p.WaitForFile("done.txt")
	if got := p.Request(2); got.Last().Role != "tool" || len(got.Texts("user")) != 1 {
		t.Errorf("the second request is %+v", got.Messages)
	}
}
