package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const tempPattern = ".freegent-*.tmp"

// ReplaceFile gives path the content data and exactly the mode perm in one
// step: after a crash or on a full disk, it is the old file or the new one.
// A link at path is replaced, not followed. With durable, the content reaches
// the disk first, which also guards against a power cut and costs a sync.
func ReplaceFile(path string, data []byte, perm fs.FileMode, durable bool) error {
	file, err := os.CreateTemp(filepath.Dir(path), tempPattern)
	if err != nil {
		return blame(path, err)
	}
	_, err = file.Write(data)
	if err == nil {
		err = file.Chmod(perm)
	}
	if err == nil && durable {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		os.Remove(file.Name())
		return blame(path, err)
	}
	return nil
}

// RemoveLeftovers removes what a ReplaceFile of path left beside it, when its
// process died at about the given time.
func RemoveLeftovers(path string, died time.Time) {
	entries, _ := readFolder(filepath.Dir(path))
	for _, entry := range entries {
		if match, _ := filepath.Match(tempPattern, entry.Name()); match {
			if info, err := entry.Info(); err == nil && info.ModTime().Before(died) {
				os.Remove(filepath.Join(filepath.Dir(path), entry.Name()))
			}
		}
	}
}

// blame names the file that the caller knows, in place of the temporary one.
func blame(path string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fs.PathError{Op: "write", Path: path, Err: err}
}
