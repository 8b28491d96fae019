package panels

import (
	"sync"
	"time"

	"freegent/app/protocol"
	"freegent/panels/transcript"
)

// session is what a window shows of the engine, and all that a panel may use.
type session struct {
	*link
	status protocol.Status
	log    *transcript.Log
	// models is the last list that the Model panel had.
	models []protocol.ModelInfo
	// decoding is held, off the screen's goroutine, while a thumbnail is made.
	decoding sync.Mutex
	// replied hears of each reply to a command that the user gave.
	replied func(protocol.Reply)
}

// run sends a command in its turn, and shows what comes back under its name.
func (s *session) run(command protocol.Command) {
	s.ordered(command, func(reply protocol.Reply, err error) {
		if _, isSlash := protocol.FindSlash(command.Name); isSlash && (err != nil || reply.Text+reply.Diff != "") {
			s.note(protocol.ItemNotice, "> "+asTyped(command))
		}
		s.show(reply, err)
	})
}

// show puts a reply, or the error in its place, in this client's log alone.
func (s *session) show(reply protocol.Reply, err error) {
	if reply.Markdown {
		s.note(protocol.ItemAssistant, reply.Text)
	} else {
		s.note(protocol.ItemNotice, reply.Text)
	}
	s.note(protocol.ItemDiff, reply.Diff)
	if err != nil {
		s.note(protocol.ItemError, err.Error())
	}
	s.replied(reply)
}

func (s *session) note(kind protocol.ItemKind, text string) {
	if text != "" {
		s.log.Add(protocol.Item{Kind: kind, Text: text})
	}
}

// working reports whether a turn runs, or a command has yet to end.
func (s *session) working() bool { return s.status.Busy() || len(s.waiting) > 0 }

// answersByMessage reports whether a message would now be taken as an answer.
func (s *session) answersByMessage() bool {
	return s.status.Question != nil && s.status.Question.ByMessage
}

// slowCommand returns the command that has kept the user waiting, if any.
func (s *session) slowCommand() (waitingCommand, bool) {
	if len(s.waiting) == 0 || time.Since(s.waiting[0].since) < overtakeAfter {
		return waitingCommand{}, false
	}
	return s.waiting[0], true
}

// loader fetches what a panel shows, with at most one request under way.
type loader struct {
	loading, stale bool
	// loaded is set by the first reply, and err by the latest.
	loaded bool
	err    error
}

// load asks now, or again after the request that is under way.
func (l *loader) load(s *session, name, text string, use func(protocol.Reply)) {
	if l.loading {
		l.stale = true
		return
	}
	l.loading = true
	s.now(protocol.Command{Name: name, Text: text}, func(reply protocol.Reply, err error) {
		again := l.stale
		*l = loader{loaded: true, err: err}
		if err == nil {
			use(reply)
		}
		if again {
			l.load(s, name, text, use)
		}
	})
}
