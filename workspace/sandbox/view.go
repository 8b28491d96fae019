package sandbox

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"freegent/workspace/policy"
	"freegent/workspace/sandbox/helper"
)

// view also returns the guarded paths that do not exist, which no mount can guard.
func (s *Sandbox) view(bounds policy.Bounds, level helper.Level) (view *helper.View, absent []string) {
	view = &helper.View{Bounds: bounds, Landlock: s.options.Landlock}
	if level == helper.Seatbelt {
		return view, nil
	}
	if level == helper.Namespaces && view.Landlock < helper.LandlockSockets {
		sockets := slices.DeleteFunc(helper.UnixSockets(), func(path string) bool { return policy.WithinAny(path, bounds.Sockets) })
		for _, path := range sockets {
			if real, err := filepath.EvalSymlinks(path); err == nil {
				view.Hidden = append(slices.Clip(view.Hidden), real)
			}
		}
	}
	// A rule holds to a file and not to its name, and git replaces its config to change it.
	present := func(paths []string) (found, missing []string) {
		for _, path := range paths {
			if identity, ok := helper.Identify(path); ok {
				view.Stamp = view.Stamp*31 + identity
				found = append(found, path)
			} else {
				missing = append(missing, path)
			}
		}
		return found, missing
	}
	view.Hidden, _ = present(view.Hidden)
	view.Writable, _ = present(view.Writable)
	view.Shown, _ = present(view.Shown)
	view.Guarded, absent = present(view.Guarded)
	if level == helper.Partial {
		// There each entry of the home folder has a rule of its own.
		if home, err := os.Stat(bounds.Home); err == nil {
			view.Stamp += uint64(home.ModTime().UnixNano())
		}
	}
	return view, slices.DeleteFunc(absent, func(path string) bool { return !policy.WithinAny(path, view.Writable) || inRemovedRepository(path) })
}

// inRemovedRepository lets a command clone anew what the user has removed.
func inRemovedRepository(path string) bool {
	_, hasFolder := helper.Identify(filepath.Dir(path))
	return !hasFolder && strings.Contains(path+"/", "/.git/")
}

// setAside renames guarded paths that a command has made. It does not remove
// them, as the user may have made one at the same time. Over a job's long life
// that is likely, so then it leaves what needs the user's trust anyway.
func (s *Sandbox) setAside(absent, writable []string, job bool) {
	for _, path := range absent {
		if _, made := helper.Identify(path); !made || job && filepath.Base(path) == ".freegent" {
			continue
		}
		// The command may have made the way there a link.
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err != nil || !policy.WithinAny(dir, writable) {
			continue
		}
		aside := path + ".blocked-" + strings.ToLower(rand.Text()[:4])
		if err := os.Rename(path, aside); err != nil {
			s.notes.add(fmt.Sprintf("Commands may not create %s, and it could not be moved aside (%v). Tell the user.", path, err))
		} else {
			s.notes.add(fmt.Sprintf("Commands may not create %s, so it was renamed to %s. If it is wanted, ask the user.", path, filepath.Base(aside)))
		}
	}
}
