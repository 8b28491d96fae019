package rewind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/snapshot"
)

// Merged is what came of merging a copy back.
type Merged struct {
	Files []protocol.FileChange
	// Left names the files that were not merged, for people.
	Left string
	// Clashes tells the model what was not merged, with both sides. It is empty if all was.
	Clashes string
	// Base is for the next merge from the same copy. After a clash it is the
	// old one, so that what was left is offered again.
	Base string
}

func (h *History) canCopy() error {
	if h.store == nil {
		return errors.New("this run keeps no checkpoints")
	}
	return h.stores.refuses(h.store.workspace)
}

// Copy fills the empty folder dest with the workspace, as snapshot.Store.Copy
// describes, and returns the base for merging it back.
func (h *History) Copy(ctx context.Context, dest string) (base string, err error) {
	var tree snapshot.Tree
	if err = h.canCopy(); err == nil {
		tree, err = h.store.Copy(ctx, dest)
	}
	if err != nil {
		return "", fmt.Errorf("cannot copy the workspace: %w", explain(err))
	}
	return string(tree), nil
}

// Merge applies what has changed in a copy since base to the workspace, as a
// change of the present turn. A file that clashes is left as it is.
func (h *History) Merge(ctx context.Context, dir, base string) (Merged, error) {
	merged, err := h.merge(ctx, dir, base)
	if err != nil {
		return Merged{Base: base}, fmt.Errorf("cannot merge %s: %w", dir, explain(err))
	}
	return merged, nil
}

func (h *History) merge(ctx context.Context, dir, base string) (merged Merged, err error) {
	if err := h.canCopy(); err != nil {
		return merged, err
	}
	release, err := h.store.Hold()
	if err != nil {
		return merged, err
	}
	defer release()
	theirs, uncaptured, err := h.store.CopyChange(ctx, dir, snapshot.Tree(base))
	if err != nil {
		return merged, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if _, err := h.settle(); err != nil {
		return merged, err
	}
	if err := h.recordJobs(); err != nil {
		return merged, err
	}
	defer h.watchJobs("")
	plan, err := h.store.Plan([]snapshot.Change{theirs}, nil)
	if err != nil {
		return merged, err
	}
	change, err := plan.Save()
	if err == nil && change.From != change.To {
		// Recorded first: to undo a change that was never made does nothing.
		err = h.append(session.Entry{Kind: session.KindFiles}, filesRecord{From: change.From, To: change.To})
		h.changes.Add(1)
	}
	if err != nil {
		return merged, err
	}
	report, err := h.store.Apply(change)
	if err != nil {
		return merged, err
	}
	diffs, _ := h.store.Diff([]snapshot.Change{change}, countBudget)
	left := append(plan.Left(), report.Left...)
	merged = Merged{Files: fileChanges(diffs), Clashes: h.describeUnmerged(dir, theirs, left, uncaptured), Base: string(theirs.To)}
	unmerged := slices.Clone(uncaptured)
	for _, l := range left {
		unmerged = append(unmerged, l.Path)
	}
	merged.Left = strings.Join(abridge(unmerged), ", ")
	if len(left) > 0 {
		merged.Base = base
	}
	return merged, nil
}

func (h *History) describeUnmerged(dir string, theirs snapshot.Change, left []snapshot.Left, uncaptured []string) string {
	var text strings.Builder
	var paths []string
	for _, l := range left {
		fmt.Fprintf(&text, "Not merged, and left as it is in the workspace: %s\n", describeLeft(l))
		paths = append(paths, l.Path)
	}
	for _, path := range uncaptured {
		fmt.Fprintf(&text, "Not merged, being ignored or too large; it is in %s: %s\n", dir, snapshot.Quote(path))
	}
	if len(paths) == 0 {
		return text.String()
	}
	now, _ := h.store.Capture(paths)
	for _, side := range []struct {
		title string
		to    snapshot.Tree
	}{{"What the copy changed", theirs.To}, {"What the workspace changed meanwhile", now}} {
		if side.to != "" {
			diff, _ := h.unified(snapshot.Narrow([]snapshot.Change{{From: theirs.From, To: side.to}}, paths...))
			fmt.Fprintf(&text, "\n%s:\n%s", side.title, diff)
		}
	}
	return text.String()
}
