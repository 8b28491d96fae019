package session

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"

	"freegent/workspace"
)

// Condition is how one stored journal stands.
type Condition struct {
	ID, Path string
	// Damaged counts the lines that are skipped. Err is why none can be read.
	Damaged int
	Err     error
}

// Inspect reads every journal, also those too damaged to be listed.
func (st Store) Inspect() []Condition {
	names, _ := fs.Glob(os.DirFS(st.Folder), "*/*"+journalSuffix) // The pattern is well-formed.
	conditions := make([]Condition, len(names))
	for i, name := range names {
		path := filepath.Join(st.Folder, name)
		s, _, err := readOnly(path)
		if conditions[i] = (Condition{ID: sibling(filepath.Base(path), ""), Path: path, Err: err}); err == nil {
			conditions[i].Damaged = s.damaged
		}
	}
	return conditions
}

// Mend takes the damaged lines out of a journal, and returns the path of a copy
// that still has them. The session reads as it did before.
func (c Condition) Mend() (backup string, _ error) {
	j, err := lockJournal(c.Path, 0)
	if err != nil {
		return "", err
	}
	defer j.close()
	if backup, err = workspace.BackUp(c.Path); err != nil {
		return "", err
	}
	data, err := j.read()
	if err != nil {
		return "", err
	}
	var sound []byte
	for line := range bytes.Lines(data) {
		// Only the first line may be a header.
		if read, err := parse(line); err == nil && read.damaged == 0 && (sound == nil || len(read.entries) > 0) {
			sound = append(sound, line...)
		}
	}
	// In place, since the lock is on this very file.
	if _, err := j.file.WriteAt(sound, 0); err != nil {
		return "", err
	}
	if err := j.file.Truncate(int64(len(sound))); err != nil {
		return "", err
	}
	return backup, j.file.Sync()
}
