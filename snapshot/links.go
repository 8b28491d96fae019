package snapshot

import (
	"path/filepath"

	"golang.org/x/sys/unix"
)

// OtherNames returns the captured paths that are hard links to any of the given
// ones, and so change when those are written. Only if there can be any does it
// call refresh, which takes a checkpoint.
func (s *Store) OtherNames(paths []string, refresh func()) (names []string) {
	inodes := map[uint64]bool{}
	for _, path := range paths {
		var stat unix.Stat_t
		if unix.Lstat(filepath.Join(s.root, path), &stat) == nil && kindOf(&stat) == file && stat.Nlink > 1 {
			inodes[stat.Ino] = true
		}
	}
	if len(inodes) == 0 {
		return nil
	}
	refresh()
	s.scanning.Lock()
	defer s.scanning.Unlock()
	var search func(prefix string, l *listing)
	search = func(prefix string, l *listing) {
		for i := range l.nodes {
			if n := &l.nodes[i]; n.listing != nil {
				search(prefix+n.name+"/", n.listing)
			} else if n.kind == file && inodes[n.stamp.inode] {
				names = append(names, prefix+n.name)
			}
		}
	}
	if s.scanner.root != nil {
		search("", s.scanner.root.listing)
	}
	return names
}
