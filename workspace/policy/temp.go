package policy

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// temp is the session's private folder. It holds two that tools may write:
// TMPDIR, and the one that commands see as /tmp where the sandbox can do that.
type temp struct {
	base string
	// shown are the entries of the real /tmp that show through the private one.
	shown []string
}

const (
	tempName = "/t" // Short, since a socket's path has about 100 bytes.
	tmpName  = "/tmp"
)

// TempDir returns the session's private temp folder, and makes it on first use.
func (p *Policy) TempDir() (string, error) {
	base, err := p.tempBase()
	if err != nil {
		return "", err
	}
	return base + tempName, nil
}

func (p *Policy) tempBase() (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	// A cleaner of old files may take it from a long session.
	if p.temp.base != "" && exists(p.temp.base+tempName) && exists(p.temp.base+tmpName) {
		return p.temp.base, nil
	}
	parent := p.Getenv("TMPDIR")
	if !filepath.IsAbs(parent) || !exists(parent) {
		parent = "/tmp"
	}
	base := filepath.Join(realPath(parent), "freegent-"+strings.ToLower(rand.Text()[:8]))
	for _, dir := range []string{base, base + tempName, base + tmpName} {
		if err := os.Mkdir(dir, 0o700); err != nil {
			return "", fmt.Errorf("cannot make a temp folder (set TMPDIR to a writable one): %w", err)
		}
	}
	p.temp.shown = slices.DeleteFunc(p.temp.shown, func(path string) bool { return path == p.temp.base })
	p.temp.base = base
	return base, nil
}

// tempDirs is empty until the folder has been made.
func (p *Policy) tempDirs() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.temp.base == "" {
		return nil
	}
	return []string{p.temp.base + tempName, p.temp.base + tmpName}
}

func (p *Policy) inTemp(path string) bool { return WithinAny(path, p.tempDirs()) }

// showTmp reports whether path, under /tmp, means the user's real file, and
// from then on shows that entry of /tmp to commands. What tools made in their
// own /tmp comes first.
func (p *Policy) showTmp(path string) bool {
	rest, ok := strings.CutPrefix(path, "/tmp/")
	name, _, _ := strings.Cut(rest, "/")
	if !ok || name == "" || name == "." || name == ".." {
		return false
	}
	entry := "/tmp/" + name
	p.mu.Lock()
	defer p.mu.Unlock()
	if slices.Contains(p.temp.shown, entry) {
		return true
	}
	if !exists(entry) || p.temp.base != "" && exists(p.temp.base+entry) {
		return false
	}
	p.temp.shown = append(p.temp.shown, entry)
	return true
}

// redirectTmp moves an entry of /tmp to where commands have it.
func (p *Policy) redirectTmp(path string) (string, error) {
	if filepath.Dir(path) != "/tmp" || Within(p.root, path) || p.showTmp(path) || !p.hasOwnTmp() {
		return path, nil
	}
	base, err := p.tempBase()
	return base + path, err
}

func (p *Policy) hasOwnTmp() bool {
	if p.ownTmp == nil || p.mode == Off || Within("/tmp", p.root) || p.Granted(Request{Kind: Path, Target: "/tmp"}) {
		return false
	}
	return p.ownTmp()
}

// Close removes the temp folder.
func (p *Policy) Close() error {
	p.mu.Lock()
	base := p.temp.base
	p.temp = temp{}
	p.mu.Unlock()
	return RemoveTemp(base)
}

// RemoveTemp also removes folders that were made read-only, as Go's module cache is.
func RemoveTemp(base string) error {
	err := os.RemoveAll(base)
	if !errors.Is(err, fs.ErrPermission) {
		return err
	}
	_ = filepath.WalkDir(base, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // The removal below reports what is left.
		}
		return nil
	})
	return os.RemoveAll(base)
}
