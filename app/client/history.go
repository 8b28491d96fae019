package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/gofrs/flock"

	"freegent/workspace"
)

const (
	// maxHistoryBytes is the size at which the file is cut back to its later half.
	maxHistoryBytes = 1 << 20
	// maxEntryBytes keeps one large paste from pushing everything else out.
	maxEntryBytes = 200 << 10
	// historyLockWait bounds the wait for a process that was suspended while it wrote.
	historyLockWait = 2 * time.Second
)

// historyFile is the path of a JSON Lines file that all of a workspace's processes append to.
type historyFile string

// read passes over repeats, and over lines that are torn or of a later version.
func (h historyFile) read() ([]string, error) {
	content, err := os.ReadFile(string(h))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var entries []string
	for line := range bytes.Lines(content) {
		var entry record
		if json.Unmarshal(line, &entry) != nil || entry.Version != inputsVersion {
			continue
		}
		if len(entries) == 0 || entries[len(entries)-1] != entry.Text {
			entries = append(entries, entry.Text)
		}
	}
	return entries, nil
}

func (h historyFile) add(entries []string) error {
	// The break goes before each line, so that a torn one spoils no other.
	var lines []byte
	for _, text := range entries {
		if line := encode(text); len(line) <= maxEntryBytes {
			lines = append(append(lines, '\n'), line...)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), historyLockWait)
	defer cancel()
	lock := flock.New(string(h) + ".lock")
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()

	file, err := os.OpenFile(string(h), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	info, statErr := file.Stat()
	if err := errors.Join(err, statErr, file.Close()); err != nil || info.Size() <= maxHistoryBytes {
		return err
	}
	return h.dropOlderHalf()
}

func (h historyFile) dropOlderHalf() error {
	content, err := os.ReadFile(string(h))
	if err != nil {
		return err
	}
	_, kept, _ := bytes.Cut(content[max(len(content)-maxHistoryBytes/2, 0):], []byte("\n"))
	return workspace.ReplaceFile(string(h), kept, 0o600, false)
}
