package session

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"freegent/workspace"
)

const (
	journalSuffix = ".jsonl"
	summarySuffix = ".summary"
	imagesSuffix  = ".images"
	copySuffix    = ".copy"
)

// ErrNotFound is returned for an id that no stored session has.
var ErrNotFound = errors.New("no such session")

// Store is the folder of all sessions, with a subfolder for each workspace.
// The zero Store keeps its sessions in memory.
type Store struct{ Folder string }

func (st Store) workspaceFolder(workspace string) string {
	sum := sha256.Sum256([]byte(workspace))
	return filepath.Join(st.Folder, hex.EncodeToString(sum[:8]))
}

func sibling(journalPath, suffix string) string {
	return strings.TrimSuffix(journalPath, journalSuffix) + suffix
}

func randomHex(size int) string {
	random := make([]byte, size)
	rand.Read(random)
	return hex.EncodeToString(random)
}

// New starts a session. It reaches the disk with its first message.
func (st Store) New(workspace string) *Session {
	return st.NewUnder(Header{Workspace: workspace})
}

// NewUnder is New for a session that has a Key or a Parent, or is Isolated. It is listed
// under the header's workspace. An isolated one is given a Workspace of its own,
// beside its journal, which the caller makes and fills.
func (st Store) NewUnder(header Header) *Session {
	header.Version, header.Created = Version, time.Now().UTC().Truncate(time.Millisecond)
	header.ID = header.Created.Format("20060102-") + randomHex(5)
	if header.Key != "" {
		header.ID = KeyID(header.Workspace, header.Key)
	}
	s := &Session{header: header}
	if st.Folder != "" {
		s.path = filepath.Join(st.workspaceFolder(header.Workspace), header.ID+journalSuffix)
		s.images.folder = sibling(s.path, imagesSuffix)
		if header.Isolated {
			s.header.Workspace = sibling(s.path, copySuffix)
		}
		s.unwritten, _ = encodeLine(nil, s.header) // Strings and the present time always encode.
	}
	return s
}

// KeyID is the id of a workspace's session with that key. Being derived, it
// needs no index, and two processes can't start two sessions under one key.
func KeyID(workspace, key string) string {
	sum := sha256.Sum256([]byte(workspace + "\x00" + key))
	return "key-" + hex.EncodeToString(sum[:8])
}

// find returns the journal of a session of any workspace.
func (st Store) find(id string) (string, error) {
	folders, err := os.ReadDir(st.Folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if !strings.ContainsAny(id, "/\x00") {
		for _, folder := range folders {
			path := filepath.Join(st.Folder, folder.Name(), id+journalSuffix)
			if _, err := os.Lstat(path); err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("%w: %q", ErrNotFound, id)
}

func load(path string, data []byte) (*Session, error) {
	read, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	s := &Session{header: read.header, path: path, damaged: read.damaged}
	s.header.ID = sibling(filepath.Base(path), "")
	s.images.folder = sibling(path, imagesSuffix)
	for _, entry := range read.entries {
		s.apply(entry)
	}
	return s, nil
}

// Open locks a session for writing, or returns ErrOpenElsewhere.
func (st Store) Open(id string) (*Session, error) {
	path, err := st.find(id)
	if err != nil {
		return nil, err
	}
	j, err := lockJournal(path, 0)
	if err != nil {
		return nil, err
	}
	var s *Session
	data, err := j.read()
	if err == nil {
		s, err = load(path, data)
	}
	if err != nil {
		j.close()
		return nil, err
	}
	s.journal = j
	return s, nil
}

// Lineage returns the ids from a session's topmost parent down to itself.
func (st Store) Lineage(id string) ([]string, error) {
	var ids []string
	for id != "" && !slices.Contains(ids, id) {
		path, err := st.find(id)
		if err != nil {
			return nil, err
		}
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		first, _ := bufio.NewReader(file).ReadBytes('\n')
		file.Close()
		// A session whose header is damaged stands alone.
		var header Header
		_ = decodeLine(first, &header)
		ids, id = slices.Insert(ids, 0, id), header.Parent
	}
	return ids, nil
}

// Read returns a session as it is now, for reading only, whoever has it open.
func (st Store) Read(id string) (*Session, error) {
	path, err := st.find(id)
	if err != nil {
		return nil, err
	}
	s, _, err := readOnly(path)
	return s, err
}

func readOnly(path string) (s *Session, data []byte, err error) {
	if data, err = os.ReadFile(path); err != nil {
		return nil, nil, err
	}
	if s, err = load(path, data); err != nil {
		return nil, nil, err
	}
	s.closed = true
	return s, data, nil
}

// Fork copies a session, whoever has it open, and opens the copy. Queued
// messages stay with the original, which is going to send them.
func (st Store) Fork(id string) (*Session, error) {
	path, err := st.find(id)
	if err != nil {
		return nil, err
	}
	original, data, err := readOnly(path)
	if err != nil {
		return nil, err
	}
	fork := st.NewUnder(Header{Workspace: original.workspace(), ForkOf: id})
	_, entries, _ := bytes.Cut(data[:bytes.LastIndexByte(data, '\n')+1], []byte("\n"))
	if err := os.MkdirAll(filepath.Dir(fork.path), 0o700); err != nil {
		return nil, err
	}
	if err := os.CopyFS(fork.images.folder, os.DirFS(original.images.folder)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	lines := append(fork.unwritten, entries...)
	for at, queued := range original.queue {
		if lines, err = encodeLine(lines, Entry{ID: original.lastID + 1 + at, Kind: KindUnqueue, Time: fork.header.Created, To: queued.ID}); err != nil {
			return nil, err
		}
	}
	if err := workspace.ReplaceFile(fork.path, lines, 0o600, true); err != nil {
		return nil, err
	}
	return st.Open(fork.ID())
}

// Relocate hands a session whose folder has moved to the folder's new place.
func (st Store) Relocate(s *Session, workspace string) error {
	if err := s.Choose(func(c *Choices) { c.Workspace = workspace }); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	path := filepath.Join(st.workspaceFolder(workspace), s.ID()+journalSuffix)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.Rename(s.path, path); err != nil {
		return err
	}
	os.Remove(sibling(s.path, summarySuffix))
	s.path = path
	if os.Rename(s.images.folder, sibling(path, imagesSuffix)) == nil {
		s.images.folder = sibling(path, imagesSuffix)
	}
	return nil
}

// Delete removes a session with its sub-tasks, or returns ErrOpenElsewhere.
func (st Store) Delete(id string) error {
	path, err := st.find(id)
	if err != nil {
		return err
	}
	j, err := lockJournal(path, 0)
	if err != nil {
		return err
	}
	defer j.close()
	if s, _, err := readOnly(path); err == nil {
		for _, subtask := range s.Subtasks() {
			if err := st.Delete(subtask.ID); err != nil && !errors.Is(err, ErrNotFound) {
				return err
			}
		}
	}
	for _, suffix := range []string{copySuffix, imagesSuffix, summarySuffix, journalSuffix} {
		if err := os.RemoveAll(sibling(path, suffix)); err != nil {
			return err
		}
	}
	return nil
}
