package rewind

import (
	"fmt"
	"strconv"
	"strings"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/snapshot"
)

// How many bytes of files are read to count a turn's lines, and to show a diff.
const (
	countBudget = 1 << 20
	showBudget  = 16 << 20
)

func fileChanges(diffs []snapshot.FileDiff) (changes []protocol.FileChange) {
	for _, diff := range diffs {
		changes = append(changes, protocol.FileChange{Path: diff.Path, Added: diff.Added, Removed: diff.Removed})
	}
	return changes
}

// Points lists the turns of every branch, oldest first.
func (h *History) Points() (points []protocol.HistoryPoint) {
	onBranch := map[int]bool{}
	for _, start := range turnStarts(h.session.Branch()) {
		onBranch[start.ID] = true
	}
	for _, t := range allTurns(h.session.Entries()) {
		start := t.start()
		point := protocol.HistoryPoint{ID: strconv.Itoa(start.ID), Message: start.Message.Text, Time: start.Time, Abandoned: !onBranch[start.ID]}
		if t.parent != nil {
			point.Parent = strconv.Itoa(t.parent.start().ID)
		}
		if end := t.end().TurnEnd; end != nil && end.Files != nil {
			point.Files = end.Files
		} else {
			point.Files = h.namesIn(t.entries) // a crash cut it short, or it changed nothing
		}
		points = append(points, point)
	}
	return points
}

func (h *History) namesIn(entries []*session.Entry) []protocol.FileChange {
	diffs, _ := h.diff(changesIn(entries), 0)
	return fileChanges(diffs)
}

func (h *History) diff(changes []snapshot.Change, budget int) ([]snapshot.FileDiff, error) {
	if h.store == nil {
		return nil, nil
	}
	diffs, err := h.store.Diff(changes, budget)
	return diffs, explain(err)
}

func (h *History) findTurn(point string) (*turn, error) {
	for _, t := range allTurns(h.session.Entries()) {
		if strconv.Itoa(t.start().ID) == point {
			return t, nil
		}
	}
	return nil, protocol.Usagef("this session has no turn %q", point)
}

// Changed returns the paths of the files that the present branch has changed.
func (h *History) Changed() map[string]bool {
	changed, branch, start := map[string]bool{}, h.session.Branch(), 0
	for at, entry := range branch {
		var files []protocol.FileChange
		if entry.TurnEnd != nil {
			files = entry.TurnEnd.Files
		}
		if entry.TurnEnd != nil || at == len(branch)-1 {
			if files == nil {
				files = h.namesIn(branch[start : at+1])
			}
			start = at + 1
		}
		for _, file := range files {
			changed[file.Path] = true
		}
	}
	return changed
}

// TurnDiff is the diff of the last turn, which may still be running.
func (h *History) TurnDiff() (string, error) {
	return h.unified(changesIn(lastTurn(h.session.Branch())))
}

// SessionDiff is the diff of the present branch.
func (h *History) SessionDiff() (string, error) { return h.unified(changesIn(h.session.Branch())) }

// FileDiff is SessionDiff for one relative path.
func (h *History) FileDiff(path string) (string, error) {
	return h.unified(snapshot.Narrow(changesIn(h.session.Branch()), path))
}

// PointDiff is the diff of one of the Points.
func (h *History) PointDiff(point string) (string, error) {
	t, err := h.findTurn(point)
	if err != nil {
		return "", err
	}
	return h.unified(changesIn(t.entries))
}

func (h *History) unified(changes []snapshot.Change) (string, error) {
	diffs, err := h.diff(changes, showBudget)
	var text strings.Builder
	for at, diff := range diffs {
		if diff.Unified == "" {
			fmt.Fprintf(&text, "Too large to show: %s more.\n", protocol.Count(len(diffs)-at, "file"))
			break
		}
		text.WriteString(diff.Unified)
	}
	return text.String(), err
}
