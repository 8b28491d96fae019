package composer

import (
	"slices"
	"strings"
)

// The undo log forgets its oldest changes past either bound.
const (
	maxUndoChanges = 1000
	maxUndoBytes   = 4 * MaxBytes
)

// changeKind says which neighbours a change is undone together with.
type changeKind int

const (
	alone changeKind = iota
	typed
	erased
)

// change is one replacement, with the caret's place before it.
type change struct {
	at                int
	removed, inserted string
	caret             int
	kind              changeKind
}

func (c change) size() int { return len(c.removed) + len(c.inserted) }

// absorb extends c by next, if next continues it.
func (c *change) absorb(next change) bool {
	if c.kind != next.kind {
		return false
	}
	startsWord := endsInSpace(c.inserted) && !endsInSpace(next.inserted)
	switch {
	case c.kind == typed && next.at == c.at+len(c.inserted) && !startsWord:
		c.inserted += next.inserted
	case c.kind == erased && next.at+len(next.removed) == c.at:
		c.at, c.removed = next.at, next.removed+c.removed
	default:
		return false
	}
	return true
}

func endsInSpace(text string) bool {
	return strings.HasSuffix(text, " ") || strings.HasSuffix(text, "\n")
}

type undoLog struct {
	done, undone []change
	// bytes is the size of all that is in done.
	bytes int
}

func (u *undoLog) record(c change) {
	if len(u.done) == 0 || len(u.undone) > 0 || !u.done[len(u.done)-1].absorb(c) {
		u.done = append(u.done, c)
	}
	u.undone = nil
	u.bytes += c.size()
	for len(u.done) > maxUndoChanges || u.bytes > maxUndoBytes {
		u.bytes -= u.done[0].size()
		u.done = slices.Delete(u.done, 0, 1)
	}
}

// shift moves the latest change of one list to the other.
func shift(from, to *[]change) (change, bool) {
	if len(*from) == 0 {
		return change{}, false
	}
	c := (*from)[len(*from)-1]
	*from, *to = (*from)[:len(*from)-1], append(*to, c)
	return c, true
}

func (e *Editor) undoChange() bool {
	c, ok := shift(&e.undo.done, &e.undo.undone)
	if ok {
		e.undo.bytes -= c.size()
		e.splice(c.at, c.at+len(c.inserted), c.removed)
		e.moveTo(c.caret)
	}
	return ok
}

func (e *Editor) redoChange() bool {
	c, ok := shift(&e.undo.undone, &e.undo.done)
	if ok {
		e.undo.bytes += c.size()
		e.splice(c.at, c.at+len(c.removed), c.inserted)
	}
	return ok
}
