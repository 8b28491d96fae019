package snapshot

import (
	"cmp"
	"slices"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sys/unix"
)

// Census says which files were captured at some time, whatever their names.
type Census struct {
	// Time is by the clock that file systems stamp with.
	Time time.Time
	// Transfers is set if the command after it may move files between mounts. That
	// makes new files, which have only their time of modification from the old.
	Transfers bool
	inodes    []uint64
}

// Census describes the latest checkpoint.
func (s *Store) Census() Census {
	s.scanning.Lock()
	defer s.scanning.Unlock()
	census := Census{Time: fileClock()}
	if root := s.scanner.root; root != nil {
		census.inodes = root.listing.appendInodes(make([]uint64, 0, root.listing.files))
	}
	return census
}

func (l *listing) appendInodes(inodes []uint64) []uint64 {
	for i := range l.nodes {
		if n := &l.nodes[i]; n.listing != nil {
			inodes = n.listing.appendInodes(inodes)
		} else if n.isBlob() {
			inodes = append(inodes, n.stamp.inode)
		}
	}
	return inodes
}

// MovedIn lists, in order, the files of a change that has just ended which are
// older than the census before it, and yet not in it. They came from a place
// that is not captured, so to take the change back removes their only copy.
//
// A census with only a Time, as after a crash, makes it go by content instead.
func (s *Store) MovedIn(change Change, before Census) (paths []string, err error) {
	histories, err := s.histories([]Change{change})
	if err != nil {
		return nil, err
	}
	known := map[plumbing.Hash]bool{}
	for _, h := range histories {
		known[h.edits[0].from.hash] = true
	}
	old := map[uint64]string{}
	for _, h := range histories {
		e := h.edits[0]
		// What is skipped is left or moved back anyway, unless it has replaced a file.
		atRisk := e.to.isBlob() && !e.from.isSkipped() || e.to.kind == skippedFile && e.from.isBlob()
		if !atRisk || e.to.isBlob() && known[e.to.hash] || before.inodes == nil && e.from.isBlob() {
			continue
		}
		_ = s.inParent(h.path, false, func(parent int, name string) error {
			var stat unix.Stat_t
			if unix.Fstatat(parent, name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil || stat.Nlink > 1 {
				return nil
			}
			birth, began := born(parent, name, &stat), before.Time.UnixNano()
			switch transferred := before.Transfers && stat.Mtim.Nano() < began; {
			case birth >= began && transferred:
				paths = append(paths, h.path)
			case birth != 0 && birth < began, transferred:
				old[stat.Ino] = h.path
			}
			return nil
		})
	}
	for i := 0; i < len(before.inodes) && len(old) > 0; i++ {
		delete(old, before.inodes[i])
	}
	for _, path := range old {
		paths = append(paths, path)
	}
	slices.Sort(paths)
	return paths, nil
}

// renames follows files back through changes that are being undone, so that
// one which was moved in is known under the name that it has now.
type renames struct {
	// movedIn holds those names, and latest the latest name for each earlier one.
	movedIn []string
	latest  map[string]string
	// left and came are the paths that lost and got a content in the present change.
	left map[plumbing.Hash]string
	came map[string]plumbing.Hash
}

func (r *renames) note(path string, e edit) {
	if r.latest == nil {
		r.latest, r.left, r.came = map[string]string{}, map[plumbing.Hash]string{}, map[string]plumbing.Hash{}
	}
	latest := cmp.Or(r.latest[path], path)
	if e.doubt == reasonMovedIn {
		r.movedIn = append(r.movedIn, latest)
	}
	if e.from.isBlob() && e.from.hash != e.to.hash {
		r.left[e.from.hash] = latest
	}
	if e.to.isBlob() {
		r.came[path] = e.to.hash
	}
}

func (r *renames) endChange() {
	for path, content := range r.came {
		if latest, renamed := r.left[content]; renamed {
			r.latest[path] = latest
		}
	}
	clear(r.left)
	clear(r.came)
}
