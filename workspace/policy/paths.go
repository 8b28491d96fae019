package policy

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

const (
	maxLinks = 40
	// foldsCase is set where file systems usually ignore letter case.
	foldsCase = runtime.GOOS == "darwin"
)

// Within reports whether the clean, absolute path is dir or lies under it.
func Within(path, dir string) bool {
	if dir == "" || len(path) < len(dir) || !samePath(path[:len(dir)], dir) {
		return false
	}
	return len(path) == len(dir) || dir == "/" || path[len(dir)] == '/'
}

// WithinAny is Within for any of dirs.
func WithinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(path, dir) })
}

func samePath(a, b string) bool {
	return a == b || foldsCase && strings.EqualFold(a, b)
}

// absolute does not clean the path: ".." after a link is the target's parent.
func (p *Policy) absolute(path string) string {
	switch {
	case p.home != "" && (path == "~" || strings.HasPrefix(path, "~/")):
		return p.home + path[1:]
	case filepath.IsAbs(path):
		return path
	}
	return p.root + "/" + path
}

// resolve gives the file that a command would reach by path.
func (p *Policy) resolve(path string) (string, error) {
	if strings.ContainsRune(path, 0) {
		return "", fmt.Errorf("the path %q holds a NUL character", path)
	}
	resolved, err := followLinks(p.absolute(path), p.redirectTmp)
	if err != nil {
		return "", fmt.Errorf("cannot resolve %s: %w", path, err)
	}
	return resolved, nil
}

// realPath is followLinks for paths that the rules name.
func realPath(path string) string {
	resolved, err := followLinks(path, nil)
	if err != nil {
		return filepath.Clean(path)
	}
	return resolved
}

// followLinks differs from filepath.EvalSymlinks in that the path, or a link's
// target, need not exist. Each step passes through redirect, if there is one.
func followLinks(path string, redirect func(string) (string, error)) (string, error) {
	resolved, rest := "/", path
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		next := filepath.Join(resolved, name)
		if next == resolved {
			continue
		}
		if redirect != nil {
			var err error
			if next, err = redirect(next); err != nil {
				return "", err
			}
		}
		target, err := os.Readlink(next)
		if err != nil {
			resolved = next
			continue
		}
		if links++; links > maxLinks {
			return "", syscall.ELOOP
		}
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		rest = target + "/" + rest
	}
	return resolved, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
