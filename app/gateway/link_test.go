package gateway

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"freegent/app/protocol"
)

func TestEventsArePendingWhenDoReturns(t *testing.T) {
	conn := start(t).connect()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for i := range 300 {
		do(t, conn, protocol.Send, strconv.Itoa(i))
		if events, err := conn.Next(ended); len(events) != 1 || events[0].Item.Text != strconv.Itoa(i) {
			t.Fatalf("after command %d: %+v, %v", i, events, err)
		}
	}
	conn.Close()
	if _, err := conn.Next(t.Context()); !errors.Is(err, io.EOF) {
		t.Errorf("after Close: %v", err)
	}
}

func TestZeroesAndOddTextSurvive(t *testing.T) {
	f := start(t)
	conn := f.connect()
	item := protocol.Item{ID: "1", Text: "<\x00\x1b\u2028世界", Tool: &protocol.ToolCard{Name: "shell", ExitCode: new(0)}}
	f.feed.Show(item)
	if got := next(t, conn)[0].Item; !reflect.DeepEqual(*got, item) {
		t.Errorf("got %+v", got)
	}
	f.feed.Show(protocol.Item{ID: "2", Text: "caf\xe9"})
	if got := next(t, conn)[0].Item.Text; got != "caf\ufffd" {
		t.Errorf("got %q", got)
	}
}

func TestErrorsKeepTheirKind(t *testing.T) {
	f := start(t)
	_, err := f.connect().Do(t.Context(), protocol.Command{Name: "fail", Text: protocol.ErrorBusy})
	wantError(t, err, protocol.ErrorBusy, "context\ncause")
	_, err = try(t, f.remote(), protocol.Options{Role: "unknown"})
	wantError(t, err, protocol.ErrorUsage, "no such role")
}

func TestABlockedCommandHoldsNoOtherUpAndIsCancelledAcrossACut(t *testing.T) {
	f := start(t)
	conn := f.connect()
	ctx, cancel := context.WithCancel(t.Context())
	returned := make(chan error)
	go func() {
		_, err := conn.Do(ctx, protocol.Command{Name: "block", Text: "a"})
		returned <- err
	}()
	eventually(t, "the command to start", func() bool { return f.history() == "block a" })
	do(t, conn, "echo", "b")
	f.cut()
	cancel()
	if err := <-returned; !errors.Is(err, context.Canceled) {
		t.Errorf("Do returned %v", err)
	}
	eventually(t, "the engine to see it", func() bool { return f.history() == "block a,echo b,cancelled a" })
}

func TestManyCommandsAtOnceWaitForRoom(t *testing.T) {
	conn := start(t).connect()
	var all sync.WaitGroup
	for i := range 5 * maxRunning {
		all.Go(func() {
			if reply, err := conn.Do(t.Context(), protocol.Command{Name: "echo", Text: strconv.Itoa(i)}); reply.Text != strconv.Itoa(i) {
				t.Errorf("command %d: %q, %v", i, reply.Text, err)
			}
		})
	}
	all.Wait()
}

func TestCutsLoseAndRepeatNothing(t *testing.T) {
	f := start(t)
	conn, random := f.connect(), rand.New(rand.NewPCG(1, 2))
	var want []string
	for i := range 300 {
		// Some take several pieces, with a character across each border.
		text := strconv.Itoa(i) + strings.Repeat("世", random.IntN(4)/3*random.IntN(maxPiece))
		want = append(want, text)
		cut := time.AfterFunc(time.Duration(random.IntN(600))*time.Microsecond, f.cut)
		if reply := do(t, conn, protocol.Send, text); reply.Text != text {
			t.Fatalf("command %d got another's reply", i)
		}
		cut.Stop()
	}
	var got []string
	for _, event := range next(t, conn) {
		if event.Kind == protocol.EventItem {
			got = append(got, event.Item.Text)
		} else if event.Kind != protocol.EventStatus {
			t.Errorf("a cut caused the event %s", event.Kind)
		}
	}
	if !slices.Equal(got, want) || f.history() != "send "+strings.Join(want, ",send ") {
		t.Errorf("got %d items from %d commands, want each of %d once and in order", len(got), strings.Count(f.history(), "send"), len(want))
	}
}

func TestALargeResetAndTheLongestMessage(t *testing.T) {
	f := start(t)
	conn := f.connect()
	longest := strings.Repeat("\x01", protocol.MaxMessage)
	do(t, conn, "other", longest)
	_, err := conn.Do(t.Context(), protocol.Command{Name: protocol.Send, Text: longest + longest})
	wantError(t, err, protocol.ErrorUsage, "over 4 MiB")

	items := slices.Repeat([]protocol.Item{{ID: "x", Text: strings.Repeat("é", 5000)}}, 500)
	f.feed.Reset(items)
	if got := next(t, conn)[0].Items; !reflect.DeepEqual(got, items) {
		t.Errorf("got %d items", len(got))
	}
}

func TestAClientThatDoesNotReadCostsLittleAndCatchesUp(t *testing.T) {
	f := start(t)
	slow, quick := f.connect(), f.connect()
	f.feed.Show(protocol.Item{ID: "out", Kind: protocol.ItemTool, Live: true})
	for range 1000 {
		f.feed.Extend("out", strings.Repeat("x", 20<<10))
		next(t, quick)
	}
	f.feed.Show(protocol.Item{ID: "out", Text: "done"})
	held := 0
	for done := false; !done; {
		for _, event := range next(t, slow) {
			held, done = held+len(event.Text), event.Item != nil && event.Item.Text == "done"
		}
	}
	if held > 3*window {
		t.Errorf("%d bytes of a flood of 20 MB were kept for it", held)
	}
}

func TestARestartedGatewayIsAskedForTheSameSession(t *testing.T) {
	f := start(t)
	conn, address := f.connect(), strings.TrimPrefix(f.remote().URL, "ws://")
	failed := make(chan error)
	go func() {
		_, err := conn.Do(t.Context(), protocol.Command{Name: "block"})
		failed <- err
	}()
	eventually(t, "the command to start", func() bool { return f.history() != "" })
	f.stop()
	if status := next(t, conn)[0].Status; !status.Offline {
		t.Errorf("the client was not told: %+v", status)
	}

	f = startAt(t, f.home, Network{Address: address})
	wantError(t, <-failed, protocol.ErrorFailed, "check whether this took effect")
	do(t, conn, "echo", "again")
	events := next(t, conn)
	if last := events[len(events)-1]; last.Kind != protocol.EventReset || last.Status.Offline {
		t.Errorf("the last event is %+v", last)
	}
	if f.lastOptions().Resume != "one" || f.history() != "echo again" {
		t.Errorf("it opened %q and ran %q", f.lastOptions().Resume, f.history())
	}

	f.stop()
	startAt(t, f.home, Network{Address: address, Credentials: Credentials{Token: "another"}})
	var err error
	for err == nil {
		_, err = conn.Next(t.Context())
	}
	wantError(t, err, protocol.ErrorUsage, "missing or wrong")
}

func TestAScriptFailsAtACutAndIsReleased(t *testing.T) {
	f := start(t)
	conn, err := try(t, f.remote(), protocol.Options{})
	must(t, err)
	next(t, conn)
	f.cut()
	_, err = conn.Next(t.Context())
	wantError(t, err, protocol.ErrorFailed, "--resume one")
	eventually(t, "its release", func() bool { return f.clients() == 0 })
}

func TestCloseReleasesTheSession(t *testing.T) {
	f := start(t)
	f.connect().Close()
	eventually(t, "its release", func() bool { return f.clients() == 0 && f.server.Status().Clients == 0 })
}
