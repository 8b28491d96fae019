package snapshot

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// separateSpellings is for file systems that ignore letter case. After a rename
// from "a" to "A" both seem to exist there, and removing "A" would remove the only one.
func (p *Plan) separateSpellings() {
	type spelling struct {
		lower string
		inode uint64
	}
	count := map[spelling]int{}
	key := func(relative string) spelling {
		return spelling{strings.ToLower(relative), p.paths[relative].have.stat.Ino}
	}
	for relative := range p.paths {
		count[key(relative)]++
	}
	for relative, st := range p.paths {
		if count[key(relative)] > 1 && len(st.edits) > 0 && st.edits[0].from.kind == absent && (st.have.isFolder() || st.have.stat.Nlink == 1) {
			st.have, st.want = sight{}, entry{}
		}
	}
}

// followMoves looks after what was moved without being captured, such as the
// node_modules of a renamed folder. It can't be restored, but it can be moved back.
func (p *Plan) followMoves(paths []string) {
	missing := map[entry]string{}
	for _, relative := range paths {
		if st := p.paths[relative]; st.target().isSkipped() && st.have.kind == absent {
			missing[st.target()] = relative
		}
	}
	for _, relative := range paths {
		st := p.paths[relative]
		home, found := missing[st.have.identity]
		switch {
		case !found || st.target().kind != absent || touchesGit(home) || touchesGit(relative) || st.edits[0].doubt != "":
		case st.edits[0].from.isSkipped():
			delete(missing, st.have.identity)
			st.have.entry, st.want, st.left = st.have.identity, entry{}, nil
			p.paths[home].want, p.paths[home].left = st.have.identity, nil
		case st.have.isFolder():
			// It is captured under its new name, but removing it would remove the only copy.
			for other, below := range p.paths {
				if strings.HasPrefix(other, relative+"/") {
					below.want, below.left = below.have.entry, nil
				}
			}
			st.leave(Left{Reason: "is " + Quote(home) + " under a new name, and that was not captured"})
		}
	}
}

// fitFolders keeps each folder that something stays in, makes each one that
// something goes into, and gives up on paths that lead through anything else.
func (p *Plan) fitFolders() {
	paths := slices.Sorted(maps.Keys(p.paths))
	needed := map[string]bool{}
	for _, relative := range slices.Backward(paths) {
		switch st := p.paths[relative]; {
		case st.want.isFolder():
		case st.have.kind == folder && (needed[relative] || p.holdsOthers(relative)):
			switch {
			case st.want.kind != absent:
				st.leave(Left{Reason: "is now a folder that holds other files", Failed: true})
			case st.edits[0].from.isSkipped():
				st.leave(Left{Reason: reasonNotCaptured})
			default:
				st.want = st.have.entry
			}
		case st.want.kind == absent && needed[relative]:
			st.want = entry{kind: folder, perm: 0o755}
		}
		if p.paths[relative].want.kind != absent {
			needed[path.Dir(relative)] = true
		}
	}
	for _, relative := range paths {
		st, parent := p.paths[relative], p.paths[path.Dir(relative)]
		if parent != nil && parent.want.kind != folder && st.want.kind != absent && st.changes() {
			st.leave(Left{Reason: Quote(path.Dir(relative)) + " is no longer a folder", Failed: true})
		}
	}
	// Nothing may leave a place unless it can arrive.
	arriving := map[entry]bool{}
	for _, st := range p.paths {
		arriving[st.want] = arriving[st.want] || st.want.isSkipped() && st.have.kind == absent
	}
	for relative, st := range p.paths {
		if st.have.isSkipped() && st.want.kind == absent && !arriving[st.have.entry] {
			st.leave(Left{Reason: reasonNotCaptured})
			for above := path.Dir(relative); above != "."; above = path.Dir(above) {
				p.paths[above].want = p.paths[above].have.entry
			}
		}
	}
}

// holdsOthers reports whether a folder holds anything that the plan does not know.
func (p *Plan) holdsOthers(relative string) bool {
	var names []string
	err := p.store.inParent(relative+"/.", false, func(fd int, _ string) (err error) {
		names, err = readNames(fd)
		return err
	})
	return err != nil ||
		slices.ContainsFunc(names, func(name string) bool { return p.paths[relative+"/"+name] == nil })
}
