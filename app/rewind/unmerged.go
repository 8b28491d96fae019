package rewind

import (
	"context"

	"freegent/snapshot"
)

// Unmerged reports whether a copy has changed since base, and says yes when in doubt.
func (h *History) Unmerged(ctx context.Context, dir, base string) bool {
	if h.canCopy() != nil {
		return true
	}
	release, err := h.store.Hold()
	if err != nil {
		return true
	}
	defer release()
	change, uncaptured, err := h.store.CopyChange(ctx, dir, snapshot.Tree(base))
	return err != nil || change.From != change.To || len(uncaptured) > 0
}
