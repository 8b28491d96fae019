package feed

import (
	"fmt"
	"strings"
	"testing"

	"freegent/app/protocol"
)

func TestAResetCarriesEveryMessageButOnlyTheLatestOutput(t *testing.T) {
	var feed Feed
	half := strings.Repeat("x", maxResetOutput/8)
	card := &protocol.ToolCard{Name: "edit", Diff: half, Added: 3}
	for n := range 6 {
		feed.Show(protocol.Item{ID: fmt.Sprint("card", n), Kind: protocol.ItemTool, Text: half, Tool: card})
		feed.Show(protocol.Item{ID: fmt.Sprint("reply", n), Kind: protocol.ItemAssistant, Text: half})
	}
	outbox := NewOutbox()
	feed.Subscribe(outbox)
	events, err := outbox.Next(t.Context())
	if err != nil || len(events[0].Items) != 12 {
		t.Fatalf("got %d events and %v", len(events), err)
	}
	for _, item := range events[0].Items {
		if item.ID == "card0" || item.ID == "card1" {
			if !strings.Contains(item.Text, "/export") || item.Tool.Diff != "" || item.Tool.Added != 3 {
				t.Errorf("%s has %.80q and a diff of %d bytes", item.ID, item.Text, len(item.Tool.Diff))
			}
		} else if item.Text != half || item.Tool != nil && item.Tool.Diff != half {
			t.Errorf("%s was shortened", item.ID)
		}
	}
	if card.Diff != half {
		t.Error("the journal's own card was changed")
	}
}
