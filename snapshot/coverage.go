package snapshot

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/index"
	"golang.org/x/sys/unix"

	"freegent/workspace"
)

// skipsFolder decides by a folder's name and place. What git tracks files in
// is somebody's source, even if it is ignored or named like a build's output.
func (s *Store) skipsFolder(parent, name string, rules func() workspace.Ignore) bool {
	path := parent + "/" + name
	if s.copied[path] {
		return false
	}
	return isForeign(name) || s.excludes(path) || (isOutput(name) || rules().Ignores(path, true)) && !s.scanner.tracked.holdsAny(path)
}

func (s *Store) excludes(path string) bool {
	return path == s.folder || slices.Contains(s.Exclude, path)
}

// isForeign names the folders that another program manages.
func isForeign(name string) bool {
	switch name {
	case "node_modules", ".venv", ".hg", ".svn", ".jj":
		return true
	}
	return false
}

// isOutput names the usual folders of builds and caches.
func isOutput(name string) bool {
	switch name {
	case "build", "dist", "target", ".next", "__pycache__", ".tox", ".gradle", ".cache", ".mypy_cache", ".pytest_cache", ".ruff_cache":
		return true
	}
	return false
}

// isCache recognises a virtual environment or a cache by the file that marks it.
func isCache(l *listing) bool { return l.holds("pyvenv.cfg") || l.holds("CACHEDIR.TAG") }

// trackedFolders answers from git's index, and remembers while that stays the same.
type trackedFolders struct {
	mu      sync.Mutex
	answers map[string]trackedAnswer
	// data is the index that was read last, whose stamp is read.
	data []byte
	read stamp
}

type trackedAnswer struct {
	indexPath string
	index     stamp
	tracked   bool
}

func stampAt(path string) stamp {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return stamp{}
	}
	return stampOf(&stat)
}

func (t *trackedFolders) holdsAny(path string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if known, ok := t.answers[path]; ok && stampAt(known.indexPath) == known.index {
		return known.tracked
	}
	repository, ok := workspace.FindRepository(filepath.Dir(path))
	if !ok {
		return false
	}
	answer := trackedAnswer{indexPath: filepath.Join(repository.GitDir, "index")}
	if answer.index = stampAt(answer.indexPath); answer.index != t.read {
		data, err := os.ReadFile(answer.indexPath)
		if err != nil {
			return !errors.Is(err, fs.ErrNotExist)
		}
		t.data, t.read = data, answer.index
	}
	relative, _ := filepath.Rel(repository.Root, path)
	answer.tracked = t.data != nil && indexHolds(t.data, relative)
	if t.answers == nil {
		t.answers = map[string]trackedAnswer{}
	}
	t.answers[path] = answer
	return answer.tracked
}

// indexHolds says yes when in doubt, so that too much is captured and never too little.
func indexHolds(data []byte, folder string) bool {
	if len(data) > 8 && data[7] < 4 {
		// Up to version 3 each path is spelt out after its length, which spares
		// decoding a large index.
		for at := 0; ; at++ {
			found := bytes.Index(data[at:], []byte(folder+"/"))
			if found < 0 {
				return false
			}
			at += found
			length := min(bytes.IndexByte(data[at:], 0), 0xfff)
			for _, flags := range []int{at - 2, at - 4} { // an entry may have extended flags
				if flags >= 0 && int(data[flags]&15)<<8|int(data[flags+1]) == length {
					return true
				}
			}
		}
	}
	var decoded index.Index
	return index.NewDecoder(bytes.NewReader(data)).Decode(&decoded) != nil ||
		slices.ContainsFunc(decoded.Entries, func(e *index.Entry) bool { return strings.HasPrefix(e.Name, folder+"/") })
}
