package tools

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"

	"freegent/workspace"
)

// find walks a folder, and returns the sorted paths, relative to it, that keep
// accepts. Folders end in a slash. It goes no deeper than depth, if that is set.
func (t fileTools) find(ctx context.Context, folder string, depth int, keep func(path string, kind fs.FileMode) bool) ([]string, error) {
	root, start := t.paths.Root(), t.name(folder)
	if filepath.IsAbs(start) {
		root, start = folder, "."
	}
	prefix := withSlash(folder)
	var mu sync.Mutex
	var found []string
	err := workspace.Walk(ctx, root, start, func(entry workspace.Entry) error {
		relative := entry.Path
		if start != "." {
			relative = relative[len(start)+1:]
		}
		wanted, isFolder := keep(relative, entry.Type), entry.Type.IsDir()
		if (wanted || isFolder) && t.paths.Hidden(prefix+relative) {
			return fs.SkipDir
		}
		deepest := isFolder && depth > 0 && strings.Count(relative, "/")+1 >= depth
		if wanted {
			if isFolder {
				relative += "/"
			}
			mu.Lock()
			found = append(found, relative)
			mu.Unlock()
		}
		if deepest {
			return fs.SkipDir
		}
		return nil
	})
	slices.Sort(found)
	return found, err
}

func withSlash(folder string) string { return strings.TrimSuffix(folder, "/") + "/" }

// namePrefix turns a path that is relative to folder into its name.
func (t fileTools) namePrefix(folder string) string {
	return strings.TrimPrefix(withSlash(t.name(folder)), "./")
}

// globMatcher matches a pattern without a slash against names at any depth.
func globMatcher(pattern string) (func(path string) bool, error) {
	if !doublestar.ValidatePattern(pattern) {
		return nil, fmt.Errorf("%q is not a valid glob: close each [ and {, or put \\ before it. An example: src/**/*.{ts,tsx}", pattern)
	}
	byName := !strings.Contains(pattern, "/")
	pattern = strings.TrimPrefix(pattern, "./")
	return func(relative string) bool {
		if byName {
			relative = path.Base(relative)
		}
		return doublestar.MatchUnvalidated(pattern, relative)
	}, nil
}

// similarFiles guesses what was meant by a path in the workspace that does not exist.
func (t fileTools) similarFiles(ctx context.Context, missing string) []string {
	const maxLookedAt, maxGuesses = 20_000, 3
	if filepath.IsAbs(t.name(missing)) {
		return nil
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var lookedAt atomic.Int64
	name := t.name(missing)
	sameName := func(other string) bool {
		other = strings.TrimSuffix(other, "/")
		return strings.EqualFold(path.Base(other), path.Base(name)) || stem(path.Base(name)) != "" && strings.EqualFold(stem(other), stem(name))
	}
	similar, _ := t.find(ctx, t.paths.Root(), 0, func(other string, _ fs.FileMode) bool {
		if lookedAt.Add(1) == maxLookedAt {
			stop()
		}
		return sameName(other) || isNeighbour(name, other)
	})
	if slices.ContainsFunc(similar, sameName) {
		similar = slices.DeleteFunc(similar, func(other string) bool { return !sameName(other) })
	}
	return similar[:min(len(similar), maxGuesses)]
}

func stem(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// isNeighbour reports two names in one folder of which one begins the other, as util.go and utils.go.
func isNeighbour(a, b string) bool {
	if path.Dir(a) != path.Dir(b) {
		return false
	}
	a, b = stem(path.Base(a)), stem(path.Base(b))
	shared := min(len(a), len(b))
	return shared >= 3 && strings.EqualFold(a[:shared], b[:shared])
}

// searchPlace resolves the file or folder that a search starts from.
func (t fileTools) searchPlace(ctx context.Context, given string) (place string, isFolder bool, err error) {
	if place, err = t.paths.CheckRead(ctx, filepath.Clean(given)); err != nil {
		return "", false, err
	}
	info, err := os.Lstat(place)
	if err == nil && !info.IsDir() {
		err = mustBeRegular(info)
	}
	if err != nil {
		return "", false, t.explain(ctx, place, err)
	}
	return place, info.IsDir(), nil
}
