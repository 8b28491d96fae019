package session

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Version is the journal format that this program writes.
const Version = 1

// ErrOpenElsewhere is returned for a session that another writer holds.
var ErrOpenElsewhere = errors.New("the session is open in another freegent process")

// Header is the first line of a journal.
type Header struct {
	Version   int       `json:"version"`
	ID        string    `json:"session"`
	Workspace string    `json:"workspace"`
	Created   time.Time `json:"created"`
	// Key is the name under which a script finds the session again.
	Key string `json:"key,omitzero"`
	// Parent is the session whose sub-task this one is.
	Parent string `json:"parent,omitzero"`
	// Isolated is set if Workspace is a copy that belongs to the session.
	Isolated bool `json:"isolated,omitzero"`
	// ForkOf is the session that this one began as a copy of.
	ForkOf string `json:"forkOf,omitzero"`
}

func encodeLine(to []byte, value any) ([]byte, error) {
	// Tool output need not be UTF-8, and must not make an entry unstorable.
	line, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsonv1.OmitEmptyWithLegacySemantics(true))
	if err != nil {
		return to, err
	}
	return append(append(to, line...), '\n'), nil
}

func decodeLine(line []byte, into any) error {
	return json.Unmarshal(line, into, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
}

// contents is a journal as it was read.
type contents struct {
	header  Header
	entries []*Entry
	// damaged counts the unreadable lines, but for a torn last one.
	damaged int
}

// parse skips lines that it can't read, so that damage costs those lines alone.
func parse(data []byte) (contents, error) {
	var read contents
	first, rest, _ := bytes.Cut(data, []byte("\n"))
	if decodeLine(first, &read.header) != nil || read.header.Version == 0 {
		read.header, rest = Header{Version: Version}, data
	}
	if read.header.Version > Version {
		return read, fmt.Errorf("it has format version %d, and this freegent reads up to %d: upgrade freegent", read.header.Version, Version)
	}
	for line := range bytes.Lines(rest) {
		entry := new(Entry)
		switch {
		case decodeLine(line, entry) == nil && entry.ID > 0 && entry.whole():
			read.entries = append(read.entries, entry)
		case bytes.HasSuffix(line, []byte("\n")) && len(bytes.TrimSpace(line)) > 0:
			read.damaged++
		}
	}
	return read, nil
}

// journal is the locked file of an open session.
type journal struct {
	file *os.File
	size int64
}

func lockJournal(path string, flags int) (*journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|flags, 0o600)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		file.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, ErrOpenElsewhere
		}
		return nil, &fs.PathError{Op: "lock", Path: path, Err: err}
	}
	return &journal{file: file}, nil
}

func createJournal(path string, data []byte) (*journal, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	j, err := lockJournal(path, os.O_CREATE|os.O_EXCL)
	if err != nil {
		return nil, err
	}
	if err := j.write(data); err != nil {
		os.Remove(path)
		j.close()
		return nil, err
	}
	return j, nil
}

// read returns the whole journal, and leaves it ending in a whole line.
func (j *journal) read() ([]byte, error) {
	data, err := os.ReadFile(j.file.Name())
	if err != nil {
		return nil, err
	}
	j.size = int64(len(data))
	tail := data[bytes.LastIndexByte(data, '\n')+1:]
	switch {
	case len(tail) == 0:
		return data, nil
	case jsontext.Value(tail).IsValid():
		return data, j.write([]byte("\n"))
	}
	j.size -= int64(len(tail))
	return data[:j.size], j.file.Truncate(j.size)
}

// write adds all of data or, as on a full disk, none of it.
func (j *journal) write(data []byte) error {
	if _, err := j.file.WriteAt(data, j.size); err != nil {
		return errors.Join(err, j.file.Truncate(j.size))
	}
	j.size += int64(len(data))
	return nil
}

func (j *journal) close() error {
	// A child between fork and exec shares the descriptor, and would keep the lock.
	_ = syscall.Flock(int(j.file.Fd()), syscall.LOCK_UN)
	return j.file.Close()
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}
