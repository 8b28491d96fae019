package feed

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"freegent/app/protocol"
)

// view is what a client makes of its events.
type view struct {
	outbox *Outbox
	items  []protocol.Item
	steps  int
	turns  int
}

func watch(f *Feed) *view {
	v := &view{outbox: NewOutbox()}
	f.Subscribe(v.outbox)
	return v
}

func (v *view) at(id string) int {
	return slices.IndexFunc(v.items, func(item protocol.Item) bool { return item.ID == id })
}

func (v *view) catchUp() (events int) {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	pending, _ := v.outbox.Next(ended)
	for _, event := range pending {
		v.fold(event)
	}
	return len(pending)
}

func (v *view) fold(event protocol.Event) {
	switch event.Kind {
	case protocol.EventReset:
		v.items, v.steps = slices.Clone(event.Items), event.Status.Steps
	case protocol.EventItem:
		if at := v.at(event.Item.ID); at >= 0 {
			v.items[at] = *event.Item
		} else {
			v.items = append(v.items, *event.Item)
		}
	case protocol.EventDelta:
		v.items[v.at(event.ID)].Text += event.Text
	case protocol.EventRemove:
		v.items = slices.Delete(v.items, v.at(event.ID), v.at(event.ID)+1)
	case protocol.EventStatus:
		v.steps = event.Status.Steps
	case protocol.EventTurnEnd:
		v.turns++
	}
}

func TestClientsSeeTheSameHoweverRarelyTheyLook(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f, want, lastID := &Feed{}, &view{}, 0
		clients := []*view{watch(f)}
		text := rapid.StringN(0, 5, -1)
		live := func(t *rapid.T) *protocol.Item {
			if len(want.items) == 0 {
				t.Skip()
			}
			item := &want.items[rapid.IntRange(0, len(want.items)-1).Draw(t, "item")]
			if !item.Live {
				t.Skip()
			}
			return item
		}
		t.Repeat(map[string]func(*rapid.T){
			"show": func(t *rapid.T) {
				lastID++
				item := protocol.Item{ID: fmt.Sprint(lastID), Text: text.Draw(t, "text"), Live: rapid.Bool().Draw(t, "live")}
				want.items = append(want.items, item)
				f.Show(item)
			},
			"extend": func(t *rapid.T) {
				item, more := live(t), text.Draw(t, "text")
				item.Text += more
				f.Extend(item.ID, more)
			},
			"finish": func(t *rapid.T) {
				item := live(t)
				item.Text, item.Live = text.Draw(t, "text"), false
				f.Show(*item)
				f.Extend(item.ID, "too late")
				f.Withdraw(item.ID)
			},
			"withdraw": func(t *rapid.T) {
				id := live(t).ID
				want.fold(protocol.Event{Kind: protocol.EventRemove, ID: id})
				f.Withdraw(id)
			},
			"rewind": func(t *rapid.T) {
				kept := want.items[:rapid.IntRange(0, len(want.items)).Draw(t, "kept")]
				want.items = slices.DeleteFunc(kept, func(item protocol.Item) bool { return item.Live })
				f.Reset(slices.Clone(want.items))
			},
			"status": func(*rapid.T) {
				want.steps++
				f.Update(func(s *protocol.Status) { s.Steps++ })
			},
			"end": func(*rapid.T) {
				want.turns++
				f.EndTurn(protocol.TurnResult{})
			},
			"join": func(*rapid.T) {
				late := watch(f)
				late.turns, clients = want.turns, append(clients, late)
			},
			"look": func(t *rapid.T) {
				v := rapid.SampledFrom(clients).Draw(t, "client")
				if v.catchUp(); !slices.EqualFunc(v.items, want.items, sameItem) || v.steps != want.steps || v.turns != want.turns {
					t.Fatalf("a client has %+v, not %+v", v, want)
				}
			},
		})
	})
}

func sameItem(a, b protocol.Item) bool { return a.ID == b.ID && a.Text == b.Text && a.Live == b.Live }

func TestAClientThatStallsCostsBoundedMemoryAndMissesNothing(t *testing.T) {
	f := &Feed{}
	v := watch(f)
	f.EndTurn(protocol.TurnResult{})
	for id := range maxBacklog + 100 {
		f.Show(protocol.Item{ID: fmt.Sprint(id)})
	}
	f.Show(protocol.Item{ID: "flood", Kind: protocol.ItemTool, Live: true})
	for range 1000 {
		f.Extend("flood", strings.Repeat("é€", 200))
	}
	f.Extend("flood", "the end")
	if events := v.catchUp(); events > 200 || len(v.items) != maxBacklog+101 || v.turns != 1 {
		t.Fatalf("%d events gave %d items and %d turns", events, len(v.items), v.turns)
	}
	if output := v.items[v.at("flood")].Text; len(output) > 2*maxLiveOutput || !utf8.ValidString(output) || !strings.HasSuffix(output, "the end") {
		t.Errorf("the output has %d bytes", len(output))
	}
}
