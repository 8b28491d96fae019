// Package browse shows a workspace to its user: fuzzy search of its file
// names, and the start of a file.
package browse

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/sahilm/fuzzy"

	"freegent/app/protocol"
	"freegent/workspace"
)

const (
	maxMatches = 50
	maxIndexed = 200_000
	// indexLife spares the walk while one name is being typed.
	indexLife    = 3 * time.Second
	previewBytes = 64 << 10
)

// Finder searches the names in a workspace.
type Finder struct {
	Root string

	mu    sync.Mutex
	paths []string
	used  time.Time
}

// Find returns the best matches for query, or the shallowest entries for none.
func (f *Finder) Find(ctx context.Context, query string) ([]protocol.FileInfo, error) {
	paths, err := f.index(ctx, query == "")
	if err != nil {
		return nil, err
	}
	if query != "" {
		matches := fuzzy.FindNoSort(query, paths)
		slices.SortStableFunc(matches, func(a, b fuzzy.Match) int { return cmp.Compare(b.Score, a.Score) })
		paths = nil
		for _, match := range matches[:min(len(matches), maxMatches)] {
			paths = append(paths, match.Str)
		}
	}
	var files []protocol.FileInfo
	for _, path := range paths[:min(len(paths), maxMatches)] {
		path, folder := strings.CutSuffix(path, "/")
		files = append(files, protocol.FileInfo{Path: path, Folder: folder})
	}
	return files, nil
}

// index returns all paths, shallowest first. Those of folders end in a slash.
func (f *Finder) index(ctx context.Context, anew bool) ([]string, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !anew && time.Since(f.used) < indexLife {
		f.used = time.Now()
		return f.paths, nil
	}
	var mu sync.Mutex
	var byDepth [][]string
	count := 0
	err := workspace.Walk(ctx, f.Root, "", func(entry workspace.Entry) error {
		path, depth := entry.Path, strings.Count(entry.Path, "/")
		if entry.Type.IsDir() {
			path += "/"
		}
		mu.Lock()
		defer mu.Unlock()
		for len(byDepth) <= depth {
			byDepth = append(byDepth, nil)
		}
		byDepth[depth] = append(byDepth[depth], path)
		if count++; count >= maxIndexed {
			return fs.SkipAll
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, paths := range byDepth {
		slices.Sort(paths)
	}
	f.paths, f.used = slices.Concat(byDepth...), time.Now()
	return f.paths, nil
}

// Preview returns the first lines of a text file inside root.
func Preview(root, path string) (string, error) {
	folder, err := os.OpenRoot(root)
	if err != nil {
		return "", err
	}
	defer folder.Close()
	// Without O_NONBLOCK, opening a FIFO would wait for a writer.
	file, err := folder.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", cmp.Or(err, fmt.Errorf("%s is not a regular file", path))
	}
	start, err := io.ReadAll(io.LimitReader(file, previewBytes))
	if err != nil {
		return "", err
	}
	if bytes.IndexByte(start, 0) >= 0 {
		return "", fmt.Errorf("%s is a binary file", path)
	}
	// Whole lines only, since half a secret would not be masked.
	if end := bytes.LastIndexByte(start, '\n'); len(start) == previewBytes && end > 0 {
		start = append(start[:end+1], "…\n"...)
	}
	return string(start), nil
}
