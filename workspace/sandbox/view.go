package sandbox

import (
	"os"
	"path/filepath"
	"slices"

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
	view.Hidden, _ = present(s.missing.without(view.Hidden))
	view.Writable, _ = present(view.Writable)
	view.Shown, _ = present(view.Shown)
	view.Guarded, absent = present(view.Guarded)
	if level == helper.Partial {
		// There each entry of the home folder has a rule of its own.
		if home, err := os.Stat(bounds.Home); err == nil {
			view.Stamp += uint64(home.ModTime().UnixNano())
		}
	}
	return view, absent
}
