package rewind

import (
	"maps"
	"slices"

	"freegent/app/session"
	"freegent/snapshot"
)

// timeline is what the journal's entries up to some moment say about the files.
type timeline struct {
	// changes holds every tool call's change by its entry's id, and inEffect
	// those that no restore has taken back.
	changes  map[int]snapshot.Change
	inEffect map[int]bool
	// redoable are the rewinds that /redo can return from, the latest last. Each
	// is a rewind's record and those that forced its clashes.
	redoable [][]restoreRecord
	// latest is the last restore since a message, and redone what the last redo returned from.
	latest restoreRecord
	redone []restoreRecord
}

func foldTimeline(entries []*session.Entry) timeline {
	t := timeline{changes: map[int]snapshot.Change{}, inEffect: map[int]bool{}}
	for _, entry := range entries {
		if files := filesOf(entry); files.From != files.To {
			t.changes[entry.ID], t.inEffect[entry.ID] = files.change(), true
		}
		restore, top := restoreOf(entry), len(t.redoable)-1
		for _, id := range restore.Undid {
			delete(t.inEffect, id)
		}
		for _, id := range restore.Redid {
			t.inEffect[id] = true
		}
		switch {
		case entry.StartsTurn():
			t.redoable, t.latest = nil, restoreRecord{}
		case restore.Action == actionRewind:
			t.redoable = append(t.redoable, []restoreRecord{restore})
		case restore.Action == actionForce && t.latest.Action == actionRewind:
			t.redoable[top] = append(t.redoable[top], restore)
		case restore.Action == actionRedo && top >= 0:
			t.redoable, t.redone = t.redoable[:top], t.redoable[top]
		}
		if restore.Action != "" {
			t.latest = restore
		}
	}
	return t
}

// missingFrom returns the changes in effect here but not in other, oldest first.
func (t timeline) missingFrom(other timeline) []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.inEffect)), func(id int) bool { return other.inEffect[id] })
}

// route returns what takes undo back and then puts redo back.
func (t timeline) route(undo, redo []int) []snapshot.Change {
	lookUp := func(ids []int) (changes []snapshot.Change) {
		for _, id := range ids {
			if change, ok := t.changes[id]; ok {
				changes = append(changes, change)
			}
		}
		return changes
	}
	return append(snapshot.Undo(lookUp(undo)), lookUp(redo)...)
}

// turn is a message and the entries that followed it, up to the turn's end.
type turn struct {
	entries []*session.Entry
	// parent is the turn before it on its branch.
	parent *turn
}

func (t *turn) start() *session.Entry { return t.entries[0] }
func (t *turn) end() *session.Entry   { return t.entries[len(t.entries)-1] }

// allTurns returns the turns of every branch, oldest first.
func allTurns(entries []*session.Entry) (turns []*turn) {
	within := map[int]*turn{}
	for _, entry := range entries {
		current := within[entry.Parent]
		if entry.StartsTurn() {
			current = &turn{parent: current}
			turns = append(turns, current)
		}
		if within[entry.ID] = current; current != nil && (current.entries == nil || current.end().Kind != session.KindTurnEnd) {
			current.entries = append(current.entries, entry)
		}
	}
	return turns
}

func turnStarts(branch []*session.Entry) (starts []*session.Entry) {
	for _, entry := range branch {
		if entry.StartsTurn() {
			starts = append(starts, entry)
		}
	}
	return starts
}

func lastTurn(branch []*session.Entry) []*session.Entry {
	for at, entry := range slices.Backward(branch) {
		if entry.StartsTurn() {
			return branch[at:]
		}
	}
	return nil
}
