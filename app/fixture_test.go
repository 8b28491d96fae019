package app

import (
	"context"
	"log/slog"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"

	"freegent/app/protocol"
	"freegent/providers/mockmodel"
	"freegent/workspace/sandbox"
)

const patience = time.Minute

// TestMain also shows that no goroutine outlives Engine.Close.
func TestMain(m *testing.M) {
	sandbox.Main()
	goleak.VerifyTestMain(m)
}

// rig is an engine with a folder and a model.
type rig struct {
	*testing.T
	engine  *Engine
	model   *mockmodel.Server
	options protocol.Options
}

func newRig(t *testing.T, script ...mockmodel.Reply) *rig {
	r := &rig{T: t, engine: New(slog.New(slog.DiscardHandler)), model: mockmodel.Start(t, script...)}
	r.options = protocol.Options{
		Workspace: t.TempDir(), APIURL: r.model.URL, Model: mockmodel.DefaultModel, Sandbox: "off",
		Environment: []string{"HOME=" + t.TempDir(), "TMPDIR=" + t.TempDir(), "FREEGENT_LOCAL_SERVERS=none"},
	}
	t.Cleanup(r.engine.Close)
	return r
}

// viewer is a client that folds its events.
type viewer struct {
	*rig
	*conn
	items []protocol.Item
	ended []protocol.TurnResult
}

func (r *rig) connect(resume string) *viewer {
	r.Helper()
	options := r.options
	options.Resume = resume
	connected, err := r.engine.Connect(r.Context(), options)
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { connected.Close() })
	return &viewer{rig: r, conn: connected.(*conn)}
}

func (v *viewer) do(name, text string) protocol.Reply {
	v.Helper()
	reply, err := v.Do(v.Context(), protocol.Command{Name: name, Text: text})
	if err != nil {
		v.Fatalf("%s %s: %v", name, text, err)
	}
	return reply
}

func (v *viewer) fetch(ctx context.Context) error {
	events, err := v.Next(ctx)
	for _, event := range events {
		switch event.Kind {
		case protocol.EventReset:
			v.items = slices.Clone(event.Items)
		case protocol.EventItem:
			if at := slices.IndexFunc(v.items, func(item protocol.Item) bool { return item.ID == event.Item.ID }); at >= 0 {
				v.items[at] = *event.Item
			} else {
				v.items = append(v.items, *event.Item)
			}
		case protocol.EventRemove:
			v.items = slices.DeleteFunc(v.items, func(item protocol.Item) bool { return item.ID == event.ID })
		case protocol.EventTurnEnd:
			v.ended = append(v.ended, *event.Turn)
		}
	}
	return err
}

func (v *viewer) awaitTurn() protocol.TurnResult {
	v.Helper()
	ctx, cancel := context.WithTimeout(v.Context(), patience)
	defer cancel()
	for len(v.ended) == 0 {
		if err := v.fetch(ctx); err != nil {
			v.Fatal(err)
		}
	}
	result := v.ended[0]
	v.ended = v.ended[1:]
	return result
}

func (v *viewer) ask(text string) protocol.TurnResult {
	v.Helper()
	v.do(protocol.Send, text)
	return v.awaitTurn()
}
