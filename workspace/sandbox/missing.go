package sandbox

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// missingPaths saves looking for each of many paths before every command, when
// most do not exist: one cannot appear without a change to a folder that does.
type missingPaths struct {
	// nearest gives a missing path's nearest folder that exists.
	nearest map[string]string
	folders map[string]folderState
}

type folderState struct {
	inode   uint64
	changed int64
}

func stateOf(folder string) (folderState, bool) {
	var status unix.Stat_t
	err := unix.Stat(folder, &status)
	return folderState{status.Ino, status.Ctim.Nano()}, err == nil
}

// settled reports whether a further change is sure to get a later time.
func (f folderState) settled() bool {
	tick := 30 * time.Millisecond
	if f.changed%int64(10*time.Millisecond) == 0 {
		tick = 2 * time.Second
	}
	return time.Since(time.Unix(0, f.changed)) > tick
}

// without returns paths less those that are known not to exist.
func (m *missingPaths) without(paths []string) []string {
	if m.nearest == nil {
		m.nearest, m.folders = map[string]string{}, map[string]folderState{}
	}
	for folder, was := range m.folders {
		if now, _ := stateOf(folder); now != was {
			delete(m.folders, folder)
			maps.DeleteFunc(m.nearest, func(_, nearest string) bool { return nearest == folder })
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return m.nearest[path] != "" || m.learn(path) })
}

// learn reports whether path is missing, and will be until its nearest folder changes.
func (m *missingPaths) learn(path string) bool {
	var status unix.Stat_t
	gone := func(path string) bool { return errors.Is(unix.Lstat(path, &status), unix.ENOENT) }
	if !gone(path) {
		return false
	}
	for entry := path; entry != "/"; entry = filepath.Dir(entry) {
		folder := filepath.Dir(entry)
		state, exists := m.folders[folder]
		if !exists {
			if state, exists = stateOf(folder); !exists {
				continue
			}
		}
		// Looked for again, since it may have come just before the folder was looked at.
		if !state.settled() || !gone(entry) {
			return false
		}
		m.folders[folder], m.nearest[path] = state, folder
		return true
	}
	return false
}
