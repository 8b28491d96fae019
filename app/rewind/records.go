package rewind

import (
	"encoding/json"
	"errors"
	"net/url"
	"slices"
	"syscall"

	"freegent/app/session"
	"freegent/snapshot"
)

// filesRecord is the Data of a KindFiles entry. A tool call appends one with
// Begin before it changes anything, and one without when it has ended.
type filesRecord struct {
	Begin snapshot.Tree `json:"begin,omitempty"`
	// Paths are the only ones that Begin holds. None means that it holds all.
	Paths paths `json:"paths,omitempty"`
	// Head is git's, at a turn's first call.
	Head string `json:"head,omitempty"`

	// From and To are empty if nothing changed.
	From snapshot.Tree `json:"from,omitempty"`
	To   snapshot.Tree `json:"to,omitempty"`
	// Doubt says why the change may be somebody else's: all of it, or the paths Doubtful.
	Doubt    string `json:"doubt,omitempty"`
	Doubtful paths  `json:"doubtful,omitempty"`
	// MovedIn are the files that came from a place that is not captured.
	MovedIn paths `json:"movedIn,omitempty"`
	// Uncovered says why a command ran without checkpoints.
	Uncovered string `json:"uncovered,omitempty"`
}

// restoreRecord is the Data of a KindMove or KindRestore entry.
type restoreRecord struct {
	Action string `json:"action,omitempty"`
	// Head is the chat's head before, and Chat where it goes, if it moves.
	Head int  `json:"head,omitempty"`
	Chat *int `json:"chat,omitempty"`
	// From and To are the files concerned, before and after.
	From snapshot.Tree `json:"from,omitempty"`
	To   snapshot.Tree `json:"to,omitempty"`
	// Undid and Redid are the KindFiles entries that it took back and put back.
	Undid []int `json:"undid,omitempty"`
	Redid []int `json:"redid,omitempty"`
	// Clashes are the paths that it left for want of an answer.
	Clashes paths `json:"clashes,omitempty"`

	// Done says that the files of the restore before have all been written.
	Done bool `json:"done,omitempty"`
	// Adopted is the workspace whose store has taken in the earlier checkpoints.
	Adopted string `json:"adopted,omitempty"`
}

// move returns the entry that takes the chat where the restore wants it.
func (r restoreRecord) move() session.Entry {
	if r.Chat == nil {
		return session.Entry{Kind: session.KindRestore}
	}
	return session.Entry{Kind: session.KindMove, To: *r.Chat}
}

const (
	actionRewind = "rewind"
	// actionForce settles the clashes of the restore before, and is redone with it.
	actionForce = "force"
	actionRedo  = "redo"
)

// paths are escaped in the journal, because a name need not be UTF-8.
type paths []string

func (p paths) MarshalJSON() ([]byte, error) {
	escaped := make([]string, len(p))
	for i, path := range p {
		escaped[i] = (&url.URL{Path: path}).EscapedPath()
	}
	return json.Marshal(escaped)
}

func (p *paths) UnmarshalJSON(data []byte) (err error) {
	err = json.Unmarshal(data, (*[]string)(p))
	for i := 0; i < len(*p) && err == nil; i++ {
		(*p)[i], err = url.PathUnescape((*p)[i])
	}
	return err
}

func decode[T any](data json.RawMessage) (record T) {
	if len(data) <= len("{}") || json.Unmarshal(data, &record) != nil {
		var unreadable T
		return unreadable
	}
	return record
}

func filesOf(entry *session.Entry) filesRecord {
	if entry.Kind != session.KindFiles {
		return filesRecord{}
	}
	return decode[filesRecord](entry.Data)
}

func restoreOf(entry *session.Entry) restoreRecord {
	if entry.Kind != session.KindMove && entry.Kind != session.KindRestore {
		return restoreRecord{}
	}
	return decode[restoreRecord](entry.Data)
}

func (h *History) appendEntry(entry session.Entry, record any) (_ *session.Entry, err error) {
	if entry.Data, err = json.Marshal(record); err != nil {
		return nil, err
	}
	return h.session.Append(entry)
}

func (h *History) append(entry session.Entry, record any) error {
	_, err := h.appendEntry(entry, record)
	return err
}

func (r filesRecord) change() snapshot.Change {
	change := snapshot.Change{From: r.From, To: r.To, MovedIn: r.MovedIn}
	if r.Doubt != "" {
		change.Doubt = func(path string) string {
			if _, listed := slices.BinarySearch(r.Doubtful, path); listed || len(r.Doubtful) == 0 {
				return r.Doubt
			}
			return ""
		}
	}
	return change
}

// changesIn returns what the entries' tool calls changed, in their order.
func changesIn(entries []*session.Entry) (changes []snapshot.Change) {
	for _, entry := range entries {
		if record := filesOf(entry); record.From != record.To {
			changes = append(changes, record.change())
		}
	}
	return changes
}

func isDiskFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT)
}
