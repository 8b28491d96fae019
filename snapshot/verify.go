package snapshot

import (
	"context"
	"os"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing"
)

// Damage is what Verify found.
type Damage struct {
	// Lost counts the objects that are missing, or not what their hash says.
	Lost int
	// Mendable is set unless Mend has already left exactly this many.
	Mendable bool
}

// Verify reads all that the trees and the folder's latest state need. Call it
// only for a store that exists, or it makes one.
func (s *Store) Verify(ctx context.Context, trees func() ([]Tree, error)) (Damage, error) {
	release, err := s.Hold()
	if err != nil {
		return Damage{}, err
	}
	defer release()
	needed, err := trees()
	if err != nil {
		return Damage{}, err
	}
	if cached, _ := s.loadCache(); cached != nil {
		needed = append(needed, Tree(cached.hash.String()))
	}
	lost, seen := 0, map[plumbing.Hash]bool{}
	var visit func(e entry)
	visit = func(e entry) {
		if e.isSkipped() || seen[e.hash] || ctx.Err() != nil {
			return
		}
		seen[e.hash] = true
		var entries map[string]entry
		var err error
		if e.kind == folder {
			entries, err = s.readTree(e.hash)
		} else {
			_, err = s.content(e)
		}
		if err != nil {
			lost++
		}
		for _, below := range entries {
			visit(below)
		}
	}
	for _, tree := range needed {
		visit(entry{kind: folder, hash: plumbing.NewHash(string(tree))})
	}
	known, _ := os.ReadFile(s.path("mended"))
	_, unlaid := os.Stat(s.path("objects/pack"))
	return Damage{lost, unlaid != nil || lost > 0 && string(known) != strconv.Itoa(lost)}, ctx.Err()
}

// Mend stores the folder anew, which brings back each lost object whose content
// is still there. It removes nothing but the stat cache.
func (s *Store) Mend(ctx context.Context, trees func() ([]Tree, error)) (Damage, error) {
	release, err := s.Hold()
	if err != nil {
		return Damage{}, err
	}
	defer release()
	if err := os.MkdirAll(s.path("objects/pack"), 0o700); err != nil {
		return Damage{}, err
	}
	_ = s.distrust(ErrDamaged)
	if _, err := s.Checkpoint(ctx, Thorough); err != nil {
		return Damage{}, err
	}
	left, err := s.Verify(ctx, trees)
	if err != nil {
		return left, err
	}
	return Damage{Lost: left.Lost}, os.WriteFile(s.path("mended"), strconv.AppendInt(nil, int64(left.Lost), 10), 0o600)
}
