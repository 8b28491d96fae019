package session

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"freegent/app/protocol"
)

// ItemID names the item of an entry, live or stored.
func ItemID(entryID int) string { return strconv.Itoa(entryID) }

// ReasoningID names the item that holds a reply's reasoning.
func ReasoningID(entryID int) string { return ItemID(entryID) + "r" }

// Transcript returns the items of a branch in the order that they first showed.
func Transcript(branch []*Entry) []protocol.Item {
	items := make([]protocol.Item, 0, len(branch))
	for _, entry := range slices.SortedFunc(slices.Values(branch), func(a, b *Entry) int { return cmp.Compare(a.ID, b.ID) }) {
		items = entry.AppendItems(items)
	}
	return items
}

// AppendItems appends what the user sees of the entry.
func (e *Entry) AppendItems(items []protocol.Item) []protocol.Item {
	item := protocol.Item{ID: ItemID(e.ID)}
	switch e.Kind {
	case KindUser:
		item.Kind, item.Text, item.Author, item.Images = protocol.ItemUser, e.Message.Text, e.Message.Author, e.Message.Images
	case KindReply:
		if reasoning := e.Reply.join(partReasoning); strings.TrimSpace(reasoning) != "" {
			items = append(items, protocol.Item{ID: ReasoningID(e.ID), Kind: protocol.ItemReasoning, Text: reasoning})
		}
		item.Kind, item.Text = protocol.ItemAssistant, e.Reply.Text()
		if strings.TrimSpace(item.Text) == "" {
			return items
		}
	case KindResult, KindShell:
		item.Kind, item.Text, item.Tool, item.Images = protocol.ItemTool, e.Result.Shown, &e.Result.Card, e.Result.Images
		if e.Result.ShowsText {
			item.Text = e.Result.Text
		}
	case KindNotice:
		item.Kind, item.Text = cmp.Or(e.Level, protocol.ItemNotice), e.Text
	case KindCompaction:
		item.Kind, item.Text = protocol.ItemNotice, "The history was summarised to free the context window."
	case KindTurnEnd:
		if item.Kind, item.Files = protocol.ItemChanges, e.TurnEnd.Files; len(item.Files) == 0 {
			return items
		}
	default:
		return items
	}
	return append(items, item)
}
