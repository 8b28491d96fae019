package client

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"
)

// inputsVersion marks each stored draft and entry of the history.
const inputsVersion = 1

// saveDelay gathers a burst of keys into one write, and keeps the write out of
// the way of the key's echo. It is the most typing that a crash loses.
const saveDelay = 100 * time.Millisecond

// record is a draft or an entry of the history, as stored.
type record struct {
	Version int    `json:"version"`
	Text    string `json:"text"`
}

// Stored is what earlier runs in a workspace left.
type Stored struct {
	// History is oldest first.
	History []string
	Draft   string
}

// Inputs keeps one workspace's input history and this process's draft on disk.
// SaveDraft and Add never wait for the disk. A nil *Inputs keeps nothing.
type Inputs struct {
	history historyFile
	draft   *draftFile

	changed, closing, closed chan struct{}
	// err is the first failure to write, and is the writer's until it ends.
	err error

	mu      sync.Mutex
	text    string
	entries []string
}

// OpenInputs reads what is stored for a workspace under stateDir. It takes over
// the latest draft that no running process holds.
func OpenInputs(stateDir, workspace string) (*Inputs, Stored, error) {
	if !filepath.IsAbs(stateDir) {
		return nil, Stored{}, errors.New("drafts and the input history are not kept, as there is no folder for them")
	}
	sum := sha256.Sum256([]byte(workspace))
	folder := filepath.Join(stateDir, "input", hex.EncodeToString(sum[:8]))
	fail := func(err error) (*Inputs, Stored, error) {
		return nil, Stored{}, fmt.Errorf("drafts and the input history are not kept: %w", err)
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return fail(err)
	}
	history := historyFile(filepath.Join(folder, "history.jsonl"))
	entries, err := history.read()
	if err != nil {
		return fail(err)
	}
	draft, err := claimDraft(folder)
	if err != nil {
		return fail(err)
	}
	stored := Stored{entries, draft.saved}
	in := &Inputs{
		history: history, draft: draft, text: draft.saved,
		changed: make(chan struct{}, 1), closing: make(chan struct{}), closed: make(chan struct{}),
	}
	go in.keepWriting()
	return in, stored, nil
}

// SaveDraft stores the input line's text. Call it after every key: unchanged text costs nothing.
func (in *Inputs) SaveDraft(text string) {
	if in == nil {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if text != in.text {
		in.text = text
		wake(in.changed)
	}
}

// Add appends to the history.
func (in *Inputs) Add(text string) {
	if in == nil || text == "" {
		return
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	in.entries = append(in.entries, text)
	wake(in.changed)
}

// Close writes what is pending, leaves the draft for the next start, and
// returns the first failure to write. Call it once.
func (in *Inputs) Close() error {
	if in == nil {
		return nil
	}
	close(in.closing)
	<-in.closed
	in.write()
	if err := errors.Join(in.err, in.draft.lock.Close()); err != nil {
		return fmt.Errorf("saving the draft and the input history: %w", err)
	}
	return nil
}

func (in *Inputs) keepWriting() {
	defer close(in.closed)
	for {
		select {
		case <-in.changed:
		case <-in.closing:
			return
		}
		select {
		case <-time.After(saveDelay):
			in.write()
		case <-in.closing:
			return
		}
	}
}

// write stores the history first, so that a sent draft is always in one of the two.
func (in *Inputs) write() {
	in.mu.Lock()
	text, entries := in.text, in.entries
	in.entries = nil
	in.mu.Unlock()
	in.err = cmp.Or(in.err, in.history.add(entries), in.draft.save(text))
}
