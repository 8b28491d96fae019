package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"freegent/workspace"
)

// draftFile is one of a folder's numbered drafts. Each process locks its own,
// so a draft whose lock is free was left behind. Lock files are never removed:
// two processes could then each lock a file of the same name.
type draftFile struct {
	path  string
	lock  *flock.Flock
	saved string
}

// claimDraft takes the latest draft that was left behind, else an unused number.
func claimDraft(folder string) (*draftFile, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) != ".draft" })
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return modified(b).Compare(modified(a)) })
	for next := 0; ; next++ {
		name := fmt.Sprintf("%d.draft", next-len(entries)+1)
		if next < len(entries) {
			name = entries[next].Name()
		}
		if draft, err := tryDraft(filepath.Join(folder, name)); draft != nil || err != nil {
			return draft, err
		}
	}
}

func modified(entry fs.DirEntry) time.Time {
	info, err := entry.Info()
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// tryDraft returns nil for a draft that is in use, or that a later version wrote.
func tryDraft(path string) (*draftFile, error) {
	lock := flock.New(path + ".lock")
	if locked, err := lock.TryLock(); !locked {
		return nil, err
	}
	var stored record
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errors.Join(err, lock.Close())
	}
	// A file that a power cut left unreadable counts as empty.
	_ = json.Unmarshal(content, &stored)
	if stored.Version > inputsVersion {
		return nil, lock.Close()
	}
	return &draftFile{path, lock, stored.Text}, nil
}

func (d *draftFile) save(text string) (err error) {
	switch text {
	case d.saved:
	case "":
		err = os.RemoveAll(d.path)
	default:
		err = workspace.ReplaceFile(d.path, encode(text), 0o600, false)
	}
	if err == nil {
		d.saved = text
	}
	return err
}

func encode(text string) []byte {
	encoded, _ := json.Marshal(record{inputsVersion, text}) // a number and a string always encode
	return encoded
}
