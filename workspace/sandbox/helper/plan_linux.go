package helper

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"freegent/workspace/policy"
)

// mountKind orders the mounts on one path: the last wins.
type mountKind int

const (
	readable mountKind = iota
	writable
	guarded
	hidden
	// blocked is hidden in a way that gives errors. In a project git would commit a file that looks empty.
	blocked
)

type mount struct {
	kind           mountKind
	source, target string
	// tree is the detached copy of source.
	tree int
}

// planMounts puts parents before their children.
func planMounts(view *View) []mount {
	var mounts []mount
	add := func(kind mountKind, paths ...string) {
		for _, path := range paths {
			if path != "/" {
				mounts = append(mounts, mount{kind: kind, source: path, target: path})
			}
		}
	}
	if view.Tmp != "" {
		mounts = append(mounts, mount{kind: writable, source: view.Tmp, target: "/tmp"})
	}
	add(readable, devices()...)
	add(readable, view.Shown...)
	if policy.Within(view.Root, "/dev") || policy.WithinAny(view.Root, view.Hidden) {
		add(readable, view.Root)
	}
	add(writable, view.Writable...)
	for _, path := range view.Guarded {
		// Others are read-only already, and a mount could uncover them.
		if policy.WithinAny(path, view.Writable) && (!policy.WithinAny(path, view.Hidden) || policy.Within(path, view.Root) && policy.WithinAny(view.Root, view.Hidden)) {
			mounts = append(mounts, mount{kind: guarded, source: cmp.Or(view.StandIns[path], path), target: path})
		}
	}
	for _, path := range view.Hidden {
		if info, err := os.Stat(path); err == nil && !info.IsDir() && inProject(view, path) {
			mounts = append(mounts, mount{kind: blocked, source: os.DevNull, target: path})
		} else {
			add(hidden, path)
		}
	}
	// A mount point cannot be renamed, so these pin the way to what is protected.
	// Work trees are left out: files have to move between them and their parents.
	for _, m := range slices.Clone(mounts) {
		for dir := filepath.Dir(m.target); m.kind >= guarded && dir != "/" && policy.WithinAny(dir, view.Writable); dir = filepath.Dir(dir) {
			if _, isTree := Identify(dir + "/.git"); !isTree && !policy.WithinAny(dir, view.Guarded) && !policy.WithinAny(dir, view.Hidden) {
				add(writable, dir)
			}
		}
	}
	slices.SortFunc(mounts, func(a, b mount) int { return cmp.Or(cmp.Compare(a.target, b.target), cmp.Compare(a.kind, b.kind)) })
	return slices.Compact(mounts)
}

func inProject(view *View, path string) bool {
	return policy.Within(path, view.Root) && !policy.Within(view.Home, view.Root)
}
