package session

import (
	"slices"

	"freegent/app/protocol"
)

// Queued is a message that waits for its turn.
type Queued struct {
	ID int
	Message
}

// Totals add up a session, abandoned branches included: they were paid for.
type Totals struct {
	Steps  int
	Usage  protocol.Usage
	Millis int64
}

// state is what the entries fold into.
type state struct {
	entries []*Entry
	byID    map[int]*Entry
	// parents mends the tree where a damaged line has taken an entry away.
	parents map[int]int
	lastID  int
	head    int
	// branch is nil after a move, until it is next needed.
	branch []*Entry
	// latest holds the last entry of each kind on the branch.
	latest   map[Kind]*Entry
	subtasks []Subtask
	choices  Choices
	queue    []Queued
	totals   Totals
	partial  []string
}

func (s *state) apply(entry *Entry) {
	if s.byID == nil {
		s.byID, s.parents = map[int]*Entry{}, map[int]int{}
	}
	s.lastID = max(s.lastID, entry.ID)
	if entry.Kind == KindPartial {
		if s.partial = append(s.partial, entry.Text); entry.Text == "" {
			s.partial = nil
		}
		return
	}
	if s.byID[entry.ID] != nil {
		return
	}
	entry.tighten()
	s.entries = append(s.entries, entry)
	if entry.Kind.inConversation() {
		s.extend(entry)
	}
	switch entry.Kind {
	case KindUser:
		s.choices.Ended = ""
		s.dequeue(entry.Message.Dequeues...)
	case KindReply:
		s.partial = nil
		s.totals.Steps++
		s.totals.Usage = s.totals.Usage.Plus(entry.Reply.Usage)
	case KindCompaction:
		s.totals.Usage = s.totals.Usage.Plus(entry.Compaction.Usage)
	case KindAside:
		s.totals.Usage = s.totals.Usage.Plus(entry.Usage)
	case KindTurnEnd:
		s.partial = nil
		s.totals.Millis += entry.TurnEnd.Millis
	case KindMove:
		if entry.To == 0 || s.byID[entry.To] != nil {
			s.head, s.branch = entry.To, nil
		}
	case KindChoices:
		s.choices = *entry.Choices
	case KindQueue:
		s.enqueue(entry)
	case KindUnqueue:
		s.dequeue(entry.To)
	case KindSubtask:
		s.noteSubtask(*entry.Subtask)
	}
}

func (s *state) extend(entry *Entry) {
	switch {
	case entry.Parent != 0 && s.byID[entry.Parent] == nil:
		s.parents[entry.ID] = s.head
	case entry.Parent != s.head:
		s.branch = nil
	}
	if s.branch != nil {
		s.branch, s.latest[entry.Kind] = append(s.branch, entry), entry
	}
	s.byID[entry.ID], s.head = entry, entry.ID
}

func (s *state) enqueue(entry *Entry) {
	if entry.To == 0 {
		s.queue = append(s.queue, Queued{entry.ID, *entry.Message})
	} else if at := slices.IndexFunc(s.queue, func(q Queued) bool { return q.ID == entry.To }); at >= 0 {
		s.queue[at].Message = *entry.Message
	}
}

func (s *state) dequeue(ids ...int) {
	s.queue = slices.DeleteFunc(s.queue, func(q Queued) bool { return slices.Contains(ids, q.ID) })
}

func (s *state) pathTo(id int) []*Entry {
	path := []*Entry{}
	for entry := s.byID[id]; entry != nil; entry = s.byID[id] {
		path = append(path, entry)
		id = entry.Parent
		if mended, ok := s.parents[entry.ID]; ok {
			id = mended
		}
	}
	slices.Reverse(path)
	return path
}

func (s *state) currentBranch() []*Entry {
	if s.branch == nil {
		s.branch, s.latest = s.pathTo(s.head), map[Kind]*Entry{}
		for _, entry := range s.branch {
			s.latest[entry.Kind] = entry
		}
	}
	return slices.Clip(s.branch)
}
