package snapshot

import (
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
)

// Change is what happened between two trees.
type Change struct {
	From, To Tree
	// Doubt, if set, says why the change to a path may be somebody else's, or "".
	Doubt func(path string) string
	// MovedIn lists, in order, the files that To got from a place that is not captured.
	MovedIn []string
	// Only, if set, narrows the change to the paths that it accepts.
	Only func(path string) bool
}

// Undo returns the changes that take the given ones back.
func Undo(changes []Change) []Change {
	undo := make([]Change, 0, len(changes))
	for _, c := range slices.Backward(changes) {
		undo = append(undo, Change{From: c.To, To: c.From, Only: c.Only, Doubt: func(path string) string {
			if _, found := slices.BinarySearch(c.MovedIn, path); found {
				return reasonMovedIn
			} else if c.Doubt != nil {
				return c.Doubt(path)
			}
			return ""
		}})
	}
	return undo
}

// Narrow returns the changes as far as they concern the given paths.
func Narrow(changes []Change, paths ...string) []Change {
	wanted := make(map[string]bool, len(paths))
	for _, path := range paths {
		wanted[path] = true
	}
	changes = slices.Clone(changes)
	for i := range changes {
		changes[i].Only = func(path string) bool { return wanted[path] }
	}
	return changes
}

// edit is a change to one path.
type edit struct {
	from, to entry
	doubt    string
}

// history is what several changes did to one path. Edits that follow on from
// each other are joined, so a second one means that somebody else came between.
type history struct {
	path  string
	edits []edit
}

// histories returns them sorted by path, and so a folder before what it holds.
func (s *Store) histories(changes []Change) ([]history, error) {
	release, err := s.Hold()
	if err != nil {
		return nil, err
	}
	defer release()
	byPath := map[string][]edit{}
	var trail renames
	for _, c := range changes {
		from, to := entry{kind: folder, hash: plumbing.NewHash(string(c.From))}, entry{kind: folder, hash: plumbing.NewHash(string(c.To))}
		err := s.compare("", from, to, func(path string, e edit) {
			if c.Only != nil && !c.Only(path) {
				return
			}
			if c.Doubt != nil {
				e.doubt = c.Doubt(path)
			}
			if len(changes) > 1 {
				trail.note(path, e)
			}
			edits := byPath[path]
			if last := len(edits) - 1; last >= 0 && edits[last].to.same(e.from) {
				if e.from = edits[last].from; e.doubt == "" {
					e.doubt = edits[last].doubt
				}
				edits = edits[:last]
			}
			if !e.from.same(e.to) {
				edits = append(edits, e)
			}
			byPath[path] = edits
		})
		if err != nil {
			return nil, s.distrust(err)
		}
		trail.endChange()
	}
	for _, path := range trail.movedIn {
		if edits := byPath[path]; len(edits) > 0 {
			edits[0].doubt = reasonMovedIn
		}
	}
	var histories []history
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		if len(byPath[path]) > 0 {
			histories = append(histories, history{path, byPath[path]})
		}
	}
	return histories, nil
}

// compare reports what differs below two entries. Where one side was skipped
// nothing is known of what is below, so nothing counts as made or removed.
func (s *Store) compare(prefix string, from, to entry, report func(path string, e edit)) (err error) {
	if from.kind == to.kind && from.hash == to.hash || from.kind == skippedFolder || to.kind == skippedFolder {
		return nil
	}
	var before, after map[string]entry
	if from.kind == folder {
		if before, err = s.readTree(from.hash); err != nil {
			return err
		}
	}
	if to.kind == folder {
		if after, err = s.readTree(to.hash); err != nil {
			return err
		}
	}
	for name := range after {
		if _, ok := before[name]; !ok {
			if before == nil {
				before = map[string]entry{}
			}
			before[name] = entry{}
		}
	}
	for name, old := range before {
		if old == after[name] {
			continue
		}
		if !old.same(after[name]) {
			report(prefix+name, edit{from: old, to: after[name]})
		}
		if err := s.compare(prefix+name+"/", old, after[name], report); err != nil {
			return err
		}
	}
	return nil
}
