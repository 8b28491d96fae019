package session

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

// Session is an open conversation. Its methods may be called from any
// goroutine. The entries and slices that they return are shared: read only.
type Session struct {
	header Header
	// path is empty for a session that is kept in memory alone.
	path    string
	damaged int
	images  images

	mu sync.Mutex
	state
	context *contextBuilder
	// journal is nil until the first message, so that an unused session leaves
	// nothing behind. Until then, lines wait in unwritten.
	journal   *journal
	unwritten []byte
	// newFile is set until the journal's name has been synced to its folder.
	newFile  bool
	closed   bool
	observer Observer
}

// Observer learns of changes in their order. It is called with the session
// locked, and so must not call the session.
type Observer interface {
	Appended(entry *Entry)
	Moved(branch []*Entry)
}

// Observe sets the one observer, and starts it off with the present branch.
func (s *Session) Observe(observer Observer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.observer = observer
	observer.Moved(s.currentBranch())
}

// ID names the session.
func (s *Session) ID() string { return s.header.ID }

// Created is when the session was started.
func (s *Session) Created() time.Time { return s.header.Created }

// Header returns the journal's first line.
func (s *Session) Header() Header { return s.header }

// Damaged counts the lines of the journal that could not be read.
func (s *Session) Damaged() int { return s.damaged }

// Append stores an entry, giving it its parent, its time and, unless it has a
// reserved one, its id. The entry then survives a crash of this process. On an
// error, nothing has changed.
func (s *Session) Append(entry Entry) (*Entry, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.append(&entry)
}

func (s *Session) append(entry *Entry) (*Entry, error) {
	if entry.ID == 0 {
		entry.ID = s.lastID + 1
	}
	if entry.Kind.inConversation() {
		entry.Parent = s.head
	}
	entry.Time = time.Now().UTC().Truncate(time.Millisecond)
	if err := s.write(entry); err != nil {
		return nil, fmt.Errorf("cannot store the session: %w; `freegent doctor` names the cure", err)
	}
	s.apply(entry)
	if entry.Kind == KindMove || entry.Kind == KindCompaction || entry.Kind == KindWorkflow {
		s.context = nil
	} else if s.context != nil {
		s.context.add(entry)
	}
	switch {
	case s.observer == nil:
	case entry.Kind == KindMove:
		s.observer.Moved(s.currentBranch())
	default:
		s.observer.Appended(entry)
	}
	return entry, nil
}

func (s *Session) write(entry *Entry) error {
	if s.closed {
		return errors.New("it is not open for writing")
	}
	if s.path == "" {
		return nil
	}
	lines, err := encodeLine(s.unwritten, entry)
	switch {
	case err != nil:
	case s.journal != nil:
		err = s.journal.write(lines)
	case entry.Kind == KindUser || entry.Kind == KindQueue || entry.Kind == KindShell || entry.Kind == KindSubtask || s.header.Isolated:
		if s.journal, err = createJournal(s.path, lines); err == nil {
			s.unwritten, s.newFile = nil, true
		}
	default:
		s.unwritten = lines
	}
	return err
}

// Reserve hands out the id for an entry that is shown before it is complete.
// show is called like an Observer, so that the transcript keeps the ids' order.
func (s *Session) Reserve(show func(id int)) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastID++
	show(s.lastID)
	return s.lastID
}

// Sync makes what has been appended survive a loss of power.
func (s *Session) Sync() error {
	s.mu.Lock()
	j, newFile := s.journal, s.newFile
	s.newFile = false
	s.mu.Unlock()
	if j == nil {
		return nil
	}
	err := j.file.Sync()
	if err == nil && newFile {
		err = syncFolder(filepath.Dir(s.path))
	}
	if err != nil {
		return fmt.Errorf("cannot store the session: %w; `freegent doctor` names the cure", err)
	}
	return nil
}

// Close releases the session to other processes.
func (s *Session) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	j := s.journal
	s.journal, s.closed = nil, true
	if j == nil {
		return nil
	}
	saveSummary(s.path, summary{Version, j.size, s.info()})
	return j.close()
}

// Entries returns every entry but the partial replies, in the journal's order.
func (s *Session) Entries() []*Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clip(s.entries)
}

// Head is the id of the branch's last entry, or 0.
func (s *Session) Head() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.head
}

// Branch returns the entries from the root to the head.
func (s *Session) Branch() []*Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.currentBranch()
}

// Latest returns the branch's last entry of a kind, or nil.
func (s *Session) Latest(kind Kind) *Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.currentBranch()
	return s.latest[kind]
}

// PathTo returns the entries from the root to the entry id of any branch.
func (s *Session) PathTo(id int) []*Entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pathTo(id)
}

// Queue returns the waiting messages, oldest first.
func (s *Session) Queue() []Queued {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.queue)
}

// Totals returns what the session has used.
func (s *Session) Totals() Totals {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.totals
}

// Choices returns what stays with the session.
func (s *Session) Choices() Choices {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.choices
}

// Choose stores what change makes of the choices.
func (s *Session) Choose(change func(*Choices)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	choices := s.choices
	if change(&choices); choices == s.choices {
		return nil
	}
	_, err := s.append(&Entry{Kind: KindChoices, Choices: &choices})
	return err
}

// Workspace is the folder that the session works in.
func (s *Session) Workspace() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.workspace()
}

func (s *Session) workspace() string {
	if s.choices.Workspace != "" {
		return s.choices.Workspace
	}
	return s.header.Workspace
}
