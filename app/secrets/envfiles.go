package secrets

import (
	"hash/maphash"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxEnvFileSize = 1 << 20
	// maxFolders bounds the search in a huge workspace, such as a home folder.
	// It goes level by level, and .env files lie near the top.
	maxFolders = 5000
	// searchPause is how many times its own duration a search is trusted for.
	searchPause = 50
	// quickEntries is how many names a search lists while a tool call waits.
	quickEntries = 3000
	// fullSearchDelay keeps the rest of it clear of the turn's first checkpoint.
	fullSearchDelay = 500 * time.Millisecond
)

// envFiles tracks a workspace's .env files.
type envFiles struct {
	root string

	mu                         sync.Mutex
	seed                       maphash.Seed
	paths                      []string          // in the order found, which decides who gets which mask
	contents                   map[string]uint64 // a hash of each
	nextSearch, nextFullSearch time.Time
}

// Refresh reads the .env files that it knows again, and searches for new ones.
// Unless thorough is set, it searches only as often as takes 2% of the time,
// and leaves most of a large workspace to be searched a moment later.
func (m *Masker) Refresh(thorough bool) {
	f := &m.files
	if f.root == "" {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.track(filepath.Join(f.root, ".env"))
	if start := time.Now(); thorough || !start.Before(f.nextSearch) {
		maxEntries := quickEntries
		if thorough {
			maxEntries = math.MaxInt
		}
		paths, complete := findEnvFiles(f.root, maxEntries)
		for _, path := range paths {
			f.track(path)
		}
		f.nextSearch = start.Add(searchPause * time.Since(start))
		if !complete && !start.Before(f.nextFullSearch) {
			f.nextFullSearch = start.Add(time.Minute)
			time.AfterFunc(fullSearchDelay, m.searchInFull)
		}
	}
	for _, path := range f.paths {
		m.add(f.changed(path))
	}
}

// searchInFull holds no lock while it searches, so no tool call waits for it.
func (m *Masker) searchInFull() {
	paths, _ := findEnvFiles(m.files.root, math.MaxInt)
	for _, path := range paths {
		m.Learn(path)
	}
}

// Learn takes in the secrets of a file that is about to be shown, if it is a .env file.
func (m *Masker) Learn(path string) {
	if !isEnvFile(filepath.Base(path)) {
		return
	}
	m.files.mu.Lock()
	defer m.files.mu.Unlock()
	m.files.track(path)
	m.add(m.files.changed(path))
}

func isEnvFile(name string) bool {
	name = strings.ToLower(name)
	return (strings.HasPrefix(name, ".env.") || strings.HasPrefix(name, ".env-") || strings.HasPrefix(name, ".env_") ||
		strings.HasSuffix(name, ".env") || name == ".envrc" || name == ".dev.vars") &&
		!hasAny(name, "example sample template .dist", strings.Contains)
}

func (f *envFiles) track(path string) {
	if f.contents == nil {
		f.contents, f.seed = map[string]uint64{}, maphash.MakeSeed()
	}
	if _, known := f.contents[path]; !known {
		f.contents[path] = 0
		f.paths = append(f.paths, path)
	}
}

// findEnvFiles pays no heed to ignore files, which are where .env files are
// listed. Once it has listed maxEntries it is no longer complete, and only
// tries the usual names in the folders that it has come across.
func findEnvFiles(root string, maxEntries int) (paths []string, complete bool) {
	folders := []string{root}
	for i := 0; i < len(folders); i++ {
		if maxEntries <= 0 {
			return append(paths, usualEnvFiles(folders[i:])...), false
		}
		entries, _ := os.ReadDir(folders[i])
		maxEntries -= len(entries)
		for _, entry := range entries {
			switch name := entry.Name(); {
			case !entry.IsDir():
				if isEnvFile(name) {
					paths = append(paths, filepath.Join(folders[i], name))
				}
			case len(folders) < maxFolders && !isOneOf(name, ".git node_modules .venv venv __pycache__ .cache target vendor"):
				folders = append(folders, filepath.Join(folders[i], name))
			}
		}
	}
	return paths, true
}

func usualEnvFiles(folders []string) (paths []string) {
	for _, folder := range folders {
		for _, path := range []string{folder + "/.env", folder + "/.env.local"} {
			if syscall.Access(path, 0) == nil {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// changed returns a file's secrets, unless it is as it was last time. It goes
// by content: a new key is as long as the old one, and may come within a tick.
func (f *envFiles) changed(path string) []secret {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := io.ReadAll(io.LimitReader(file, maxEnvFileSize))
	sum := maphash.Bytes(f.seed, content)
	if f.contents[path] == sum {
		return nil
	}
	f.contents[path] = sum
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return secretsIn(string(text))
}
