package app

import (
	"strings"
	"sync"
	"time"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/providers/wire"
)

// partialDelay is the most of a streamed reply that a crash can lose.
const partialDelay = 500 * time.Millisecond

// stream shows a reply as it arrives, and keeps the journal abreast of it.
type stream struct {
	task *task

	// storing is taken before mu. It is held while the disk is written, so that no delta waits for that.
	storing sync.Mutex
	// said holds the reply's text up to unsaved. The journal has the first saved of its pieces.
	said  []string
	saved int

	mu sync.Mutex
	// id is reserved for the reply at its first delta.
	id                  int
	textID, reasoningID string
	began               time.Time
	unsaved             strings.Builder
	saving              *time.Timer
}

func (s *stream) begin() wire.Stream {
	s.end()
	// A gateway's clients may be no screens, and pace themselves.
	return wire.Stream{Text: s.addText, Reasoning: s.addReasoning, Restart: s.end, Eager: s.task.engine.Lasting}
}

// open shows a live item, and returns its id.
func (s *stream) open(kind protocol.ItemKind, name func(int) string, activity string) string {
	show := func(id int) { s.task.feed.Show(protocol.Item{ID: name(id), Kind: kind, Live: true}) }
	if s.id == 0 {
		s.id, s.began = s.task.journal.Reserve(show), time.Now()
	} else {
		show(s.id)
	}
	s.task.setActivity(activity)
	return name(s.id)
}

func (s *stream) addReasoning(delta string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reasoningID == "" {
		s.reasoningID = s.open(protocol.ItemReasoning, session.ReasoningID, "thinking")
	}
	s.task.feed.Extend(s.reasoningID, delta)
}

func (s *stream) addText(delta string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.textID == "" {
		s.textID = s.open(protocol.ItemAssistant, session.ItemID, "writing")
	}
	s.unsaved.WriteString(delta)
	s.task.feed.Extend(s.textID, delta)
	if s.saving == nil {
		s.saving = time.AfterFunc(partialDelay, s.save)
	}
}

func (s *stream) save() {
	s.storing.Lock()
	defer s.storing.Unlock()
	s.mu.Lock()
	due := s.saving != nil
	if due {
		s.saving, s.said = nil, append(s.said, s.unsaved.String())
		s.unsaved.Reset()
	}
	s.mu.Unlock()
	if text := strings.Join(s.said[s.saved:], ""); due && text != "" {
		// A failure shows when the whole reply is stored.
		if _, err := s.task.journal.Append(session.Entry{Kind: session.KindPartial, Text: text}); err == nil {
			s.saved = len(s.said)
		}
	}
}

// stopSaving takes both locks.
func (s *stream) stopSaving() (unlock func()) {
	s.storing.Lock()
	s.mu.Lock()
	if s.saving != nil {
		s.saving.Stop()
		s.saving = nil
	}
	return func() {
		s.mu.Unlock()
		s.storing.Unlock()
	}
}

// text ends the saving of a reply that was cut short, and returns what it said.
func (s *stream) text() string {
	defer s.stopSaving()()
	return strings.Join(s.said, "") + s.unsaved.String()
}

// finish ends the saving of a whole reply, and returns its tokens a second,
// or zero if it came too quickly to tell.
func (s *stream) finish(tokens int) float64 {
	defer s.stopSaving()()
	s.saved = 0
	if took := time.Since(s.began); s.id != 0 && took > 100*time.Millisecond {
		return float64(tokens) / took.Seconds()
	}
	return 0
}

// end withdraws whatever a stored reply has not replaced.
func (s *stream) end() {
	defer s.stopSaving()()
	if s.saved > 0 {
		// At worst, a crash before the next entry brings the withdrawn text back.
		_, _ = s.task.journal.Append(session.Entry{Kind: session.KindPartial})
	}
	s.task.feed.Withdraw(s.reasoningID)
	s.task.feed.Withdraw(s.textID)
	s.id, s.textID, s.reasoningID, s.saved = 0, "", "", 0
	s.said = nil
	s.unsaved.Reset()
}
