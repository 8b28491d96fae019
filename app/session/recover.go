package session

import (
	"slices"
	"strings"

	"freegent/app/protocol"
	"freegent/providers/wire"
)

func interruptedResult(call Part) *Result {
	return &Result{
		CallID:    call.CallID,
		Text:      wire.FailurePrefix + "the call was interrupted, and may have run in part or not at all. Check before repeating it.",
		ShowsText: true,
		Card:      protocol.ToolCard{Name: call.Tool, Failed: true},
	}
}

// Interrupted reports whether the branch ends inside a turn.
func (s *Session) Interrupted() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.insideTurn()
}

func (s *Session) insideTurn() bool {
	for _, entry := range slices.Backward(s.currentBranch()) {
		if entry.Kind == KindTurnEnd || entry.Kind == KindUser {
			return entry.Kind == KindUser
		}
	}
	return false
}

// Recover closes a turn that a crash or a full disk left open. What was
// streamed becomes a reply, and every call gets a result, whose card shows
// subject's view of the call.
func (s *Session) Recover(subject func(tool, args string) string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.insideTurn() {
		return nil
	}
	var entries []*Entry
	for _, call := range s.contextBuilder().unanswered() {
		result := interruptedResult(call)
		result.Card.Subject = subject(call.Tool, call.Text)
		entries = append(entries, &Entry{Kind: KindResult, Result: result})
	}
	if len(s.partial) > 0 {
		entries = append(entries, &Entry{Kind: KindReply, Reply: TextReply(strings.Join(s.partial, ""))})
	}
	entries = append(entries,
		&Entry{Kind: KindNotice, Level: protocol.ItemWarning, Text: "This turn was interrupted. Send a message to go on, or /rewind to take it back."},
		&Entry{Kind: KindTurnEnd, TurnEnd: &TurnEnd{}})
	for _, entry := range entries {
		if _, err := s.append(entry); err != nil {
			return err
		}
	}
	return nil
}
