package snapshot

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sys/unix"

	"freegent/snapshot/objects"
)

// ErrBusy is returned for a store that somebody holds.
var ErrBusy = errors.New("the checkpoints are in use by a running freegent")

// Claim is a set of trees that are kept or dropped together, such as a turn's.
type Claim struct {
	Trees []Tree
	// Always keeps them whatever the size.
	Always bool
}

// Size is the room that the objects take on disk.
func (s *Store) Size() int64 { return s.objects.Size() }

// Prune drops all that no claim needs. Of the claims, which come newest first,
// it keeps those that fit in budget bytes of content beyond the folder's latest
// state. It calls claims once nobody can add one. If there are none at all, not
// even empty ones, it removes the store.
func (s *Store) Prune(ctx context.Context, budget int64, claims func() ([]Claim, error)) error {
	s.holding.Lock()
	defer s.holding.Unlock()
	if s.holds > 0 {
		return ErrBusy
	}
	if err := s.acquire(unix.LOCK_EX | unix.LOCK_NB); errors.Is(err, unix.EWOULDBLOCK) {
		return ErrBusy
	} else if err != nil {
		return err
	}
	defer func() { _ = flock(s.lock, unix.LOCK_UN) }()
	wanted, err := claims()
	if err != nil {
		return err
	}
	needed := s.pinned()
	if change, ok := s.pending(); ok {
		needed = append(needed, change.From, change.To)
	}
	if len(wanted)+len(needed) == 0 {
		return s.remove()
	}
	keep := reachable{store: s, kept: map[plumbing.Hash]plumbing.ObjectType{objects.Hash(plumbing.BlobObject, nil): plumbing.BlobObject}}
	if cached, _ := s.loadCache(); cached != nil {
		needed = append(needed, Tree(cached.hash.String()))
	}
	keep.add(needed, -1)
	for _, claim := range wanted {
		if claim.Always {
			keep.add(claim.Trees, -1)
		}
	}
	for _, claim := range wanted {
		if budget -= keep.add(claim.Trees, budget); budget < 0 {
			break
		}
	}
	if err := s.newEpoch(); err != nil {
		return err
	}
	leftovers, _ := os.ReadDir(s.folder)
	for _, leftover := range leftovers {
		if filepath.Ext(leftover.Name()) == ".tmp" {
			os.Remove(s.path(leftover.Name()))
		}
	}
	return s.objects.Retain(ctx, keep.kept)
}

// remove renames the store first, so that nobody finds half of it.
func (s *Store) remove() error {
	doomed := s.folder + ".removed"
	if err := errors.Join(os.RemoveAll(doomed), os.Rename(s.folder, doomed), os.Remove(filepath.Join(doomed, "lock"))); err != nil {
		return err
	}
	return os.RemoveAll(doomed)
}

// Adopt takes in the objects of the store in another folder, as when a workspace has moved.
func (s *Store) Adopt(folder string) error {
	release, err := s.Hold()
	if err != nil {
		return err
	}
	defer release()
	return s.objects.Adopt(objects.Open(filepath.Join(folder, "objects")))
}

type reachable struct {
	store *Store
	kept  map[plumbing.Hash]plumbing.ObjectType
}

// add keeps all that the trees need if that fits in budget, or if budget is
// negative. It returns the size, which it measures only against a budget.
func (r *reachable) add(trees []Tree, budget int64) (size int64) {
	found := map[plumbing.Hash]plumbing.ObjectType{}
	var visit func(e entry)
	visit = func(e entry) {
		switch {
		case e.isSkipped(), r.kept[e.hash] != 0, found[e.hash] != 0, budget >= 0 && size > budget:
		case e.kind == folder:
			found[e.hash] = plumbing.TreeObject
			entries, _ := r.store.readTree(e.hash) // what is damaged is lost already
			size += int64(len(entries)) * 40
			for _, below := range entries {
				visit(below)
			}
		default:
			if found[e.hash] = plumbing.BlobObject; budget >= 0 {
				data, _ := r.store.content(e)
				size += int64(len(data))
			}
		}
	}
	for _, tree := range trees {
		visit(entry{kind: folder, hash: plumbing.NewHash(string(tree))})
	}
	if budget < 0 || size <= budget {
		maps.Copy(r.kept, found)
	}
	return size
}
