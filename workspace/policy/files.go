package policy

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

var errReadOnly = errors.New("this session is read-only, so nothing may be changed. Describe the change instead")

// CheckRead returns the absolute, resolved file that path names, if it may be
// read. A relative path starts at the workspace.
func (p *Policy) CheckRead(_ context.Context, path string) (string, error) {
	resolved, err := p.resolve(path)
	if err != nil {
		return "", err
	}
	if p.Hidden(resolved) {
		return "", hiddenError(path)
	}
	return resolved, nil
}

// CheckWrite is CheckRead for a file to be written, which need not exist. It
// asks the user about a file outside the bounds.
func (p *Policy) CheckWrite(ctx context.Context, path string) (string, error) {
	resolved, err := p.resolve(path)
	if err != nil {
		return "", err
	}
	// A yes would look harmless to the user, and put the change where no merge or rewind knows of it.
	if !p.Unbounded() && !p.ReadOnly() && p.origin != p.root && Within(resolved, p.origin) && !Within(resolved, p.root) && !p.inTemp(resolved) {
		return "", fmt.Errorf("%s is in the project that your folder is a copy of, and can't be changed from here. Change your own files, by paths relative to your folder", resolved)
	}
	if err := p.allowWrite(ctx, resolved, ""); err != nil {
		return "", err
	}
	return resolved, nil
}

func (p *Policy) allowWrite(ctx context.Context, resolved, command string) error {
	switch {
	case p.Hidden(resolved):
		return hiddenError(resolved)
	case p.Unbounded() || p.inTemp(resolved):
		return nil
	case p.ReadOnly():
		return errReadOnly
	case p.guarded(resolved):
		return fmt.Errorf("%s is protected, as git's hooks and config and .freegent/ decide what runs outside the sandbox. Ask the user to make this change", resolved)
	case !p.broad() && (Within(resolved, p.root) || WithinAny(resolved, p.gitLayout().dirs) || p.inCache(resolved)):
		return nil
	}
	return p.Allow(ctx, Request{Kind: Path, Target: resolved, Command: command})
}

// Hidden reports whether the absolute, resolved path holds credentials. It
// does not touch the disk, so a walk may call it for every entry.
func (p *Policy) Hidden(path string) bool {
	// File tools run in the process that holds the keys.
	if rest, ok := strings.CutPrefix(path, "/proc/"); ok && rest != "" && '0' <= rest[0] && rest[0] <= '9' {
		return true
	}
	if p.Unbounded() {
		return false
	}
	for _, dir := range p.hidden() {
		// A workspace inside a hidden folder shows through it.
		if Within(path, dir) && (len(p.root) <= len(dir) || !Within(path, p.root)) {
			return true
		}
	}
	return false
}

func hiddenError(path string) error {
	return fmt.Errorf("%s may hold credentials, and is closed to tools. Go on without it, or ask the user", path)
}

// guarded also knows repositories by name, which the sandbox's mounts cannot.
// Letter case is ignored, as some file systems do.
func (p *Policy) guarded(path string) bool {
	if WithinAny(path, p.guards()) {
		return true
	}
	inside := strings.ToLower(strings.TrimPrefix(path, p.root)) + "/"
	if strings.Contains(inside, "/.freegent/") || strings.HasSuffix(inside, "/.git/") {
		return true
	}
	_, inGit, _ := strings.Cut(inside, "/.git/")
	first, _, _ := strings.Cut(inGit, "/")
	if first == "modules" || first == "worktrees" {
		if strings.Contains(inGit, "/hooks/") {
			return true
		}
		first = filepath.Base(inGit)
	}
	return first == "hooks" || first == "config" || first == "config.worktree" || first == "commondir"
}

// guards are the paths that stay read-only inside writable ones. One that is a
// link is listed with its target.
func (p *Policy) guards() []string {
	own := filepath.Join(p.root, ".freegent")
	return append(withTarget(own), p.gitLayout().guards...)
}

func withTarget(path string) []string {
	if target := realPath(path); target != path {
		return []string{path, target}
	}
	return []string{path}
}
