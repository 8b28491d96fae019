package snapshot

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sys/unix"

	"freegent/snapshot/objects"
)

// sight is a path as it is on disk now.
type sight struct {
	entry
	// identity is what a checkpoint would hold if it skipped the path.
	identity entry
	stat     unix.Stat_t
}

func (s sight) is(e entry) bool { return s.same(e) || e.isSkipped() && s.identity == e }

func touchesGit(relative string) bool {
	return strings.Contains("/"+strings.ToLower(relative)+"/", "/.git/")
}

// look reads one path, and stores its content if there is a batch.
func (s *Store) look(relative string, batch *objects.Batch) (seen sight, err error) {
	var data []byte
	err = s.inParent(relative, false, func(parent int, name string) error {
		if err := unix.Fstatat(parent, name, &seen.stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return err
		}
		seen.entry, seen.identity = entry{kind: kindOf(&seen.stat), perm: permOf(&seen.stat)}, skipped(parent, name, &seen.stat)
		if seen.isBlob() && !touchesGit(relative) {
			defer permit(parent, name, 0o400)()
			if data, err = readBlob(parent, name, seen.kind, stampOf(&seen.stat), objects.MaxSize, nil); err == nil {
				return nil
			}
		}
		if seen.kind != folder {
			seen.entry = seen.identity
		}
		return nil
	})
	switch {
	case notThere(err):
		return sight{}, nil
	case err != nil:
		return sight{entry: entry{kind: skippedFile}}, nil
	case !seen.isBlob():
	case batch == nil:
		seen.hash = objects.Hash(plumbing.BlobObject, data)
	default:
		seen.hash, err = putBlob(batch, data)
	}
	return seen, err
}

// lookAll reads the paths and the folders above them.
func (s *Store) lookAll(paths []string, batch *objects.Batch) (map[string]sight, error) {
	seen := make(map[string]sight, len(paths))
	for _, relative := range paths {
		for ; relative != "."; relative = path.Dir(relative) {
			if _, done := seen[relative]; done {
				break
			}
			var err error
			if seen[relative], err = s.look(relative, batch); err != nil {
				return nil, err
			}
		}
	}
	return seen, nil
}

// Capture stores only the given paths, which are clean and relative, whatever
// their size and wherever they are. Two captures of the same paths make a Change.
func (s *Store) Capture(paths []string) (Tree, error) {
	for _, relative := range paths {
		if !fs.ValidPath(strings.ToValidUTF8(relative, "_")) {
			return "", fmt.Errorf("%q is not a path in the workspace", relative)
		}
	}
	release, err := s.Hold()
	if err != nil {
		return "", err
	}
	defer release()
	batch := s.objects.NewBatch(false)
	defer batch.Close()
	seen, err := s.lookAll(paths, batch)
	if err != nil {
		return "", err
	}
	entries := make(map[string]entry, len(seen))
	for relative, now := range seen {
		entries[relative] = now.entry
	}
	tree, err := putSparse(batch, entries)
	if err != nil {
		return "", err
	}
	return tree, batch.Commit()
}

// putSparse stores a tree of just these paths. The folders above each are among them.
func putSparse(batch *objects.Batch, entries map[string]entry) (Tree, error) {
	children := map[string][]namedEntry{}
	for relative, e := range entries {
		if e.kind != absent {
			children[path.Dir(relative)] = append(children[path.Dir(relative)], namedEntry{path.Base(relative), e})
		}
	}
	var put func(dir string) (plumbing.Hash, error)
	put = func(dir string) (id plumbing.Hash, err error) {
		for i, child := range children[dir] {
			if child.kind == folder {
				if children[dir][i].hash, err = put(path.Join(dir, child.name)); err != nil {
					return id, err
				}
			}
		}
		return putTree(batch, children[dir], plumbing.ZeroHash)
	}
	id, err := put(".")
	return Tree(id.String()), err
}

// Touched lists the paths that a change wrote or made and whose inode has
// changed since the given time.
func (s *Store) Touched(change Change, since time.Time) (paths []string, err error) {
	histories, err := s.histories([]Change{change})
	for _, h := range histories {
		_ = s.inParent(h.path, false, func(parent int, name string) error {
			var stat unix.Stat_t
			if unix.Fstatat(parent, name, &stat, unix.AT_SYMLINK_NOFOLLOW) == nil && kindOf(&stat) != folder && stat.Ctim.Nano() > since.UnixNano() {
				paths = append(paths, h.path)
			}
			return nil
		})
	}
	return paths, err
}
