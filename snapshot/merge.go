package snapshot

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// mergeText applies both sides' changes to base, and fails where they touch the
// same lines or insert at the same place. udiff.Merge would accept some of those.
func mergeText(base, ours, theirs []byte) ([]byte, bool) {
	if isBinary(base) || isBinary(ours) || isBinary(theirs) {
		return nil, false
	}
	text := string(base)
	edits := append(udiff.Lines(text, string(ours)), udiff.Lines(text, string(theirs))...)
	slices.SortStableFunc(edits, func(a, b udiff.Edit) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	edits = slices.Compact(edits)
	for i := 1; i < len(edits); i++ {
		previous, next := edits[i-1], edits[i]
		unfinishedLine := previous.New != "" && !strings.HasSuffix(previous.New, "\n")
		if next.Start < previous.End || previous.Start == next.End || unfinishedLine {
			return nil, false
		}
	}
	merged, err := udiff.ApplyBytes(base, edits)
	return merged, err == nil
}

// mergeValue takes whichever side changed, and fails if both did in different ways.
func mergeValue[T comparable](base, ours, theirs T) (T, bool) {
	if ours == base {
		return theirs, true
	}
	return ours, theirs == base || theirs == ours
}
