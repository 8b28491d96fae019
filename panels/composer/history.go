package composer

import (
	"slices"
	"strings"
	"unicode"
)

// history is what was sent before. Its places count back from the draft, at 0.
type history struct {
	// entries are oldest first.
	entries []string
	// back is the place that the editor shows.
	back int
	// covered holds the places that were left with edits, and their undo logs.
	covered map[int]Editor
}

func (h *history) entry(back int) string { return h.entries[len(h.entries)-back] }

// LoadHistory adds stored entries, oldest first, before those of this run.
func (c *Composer) LoadHistory(entries []string) {
	c.history.entries = slices.Concat(entries, c.history.entries)
}

// Remember makes text the latest entry, one Earlier away from the draft.
func (c *Composer) Remember(text string) {
	h := &c.history
	if text == "" || len(h.entries) > 0 && h.entry(1) == text {
		return
	}
	h.entries = append(h.entries, text)

	// Every place but the draft is now one further back.
	further := func(back int) int { return back + min(back, 1) }
	covered := make(map[int]Editor, len(h.covered))
	for back, editor := range h.covered {
		covered[further(back)] = editor
	}
	h.back, h.covered = further(h.back), covered
	if c.search != nil {
		c.search.origin = further(c.search.origin)
	}
}

// Draft returns the text that a crash would lose: the draft, also while an
// entry of the history covers it, and then that entry too if it has been edited.
func (c *Composer) Draft() string {
	covered := c.history.covered[0].text
	switch {
	case !c.holdsOwnText():
		return covered
	case covered == "":
		return c.editor.text
	}
	return covered + "\n" + c.editor.text
}

// holdsOwnText reports whether the editor shows the draft or an edited entry.
func (c *Composer) holdsOwnText() bool {
	return c.history.back == 0 || len(c.editor.undo.done) > 0
}

// recall shows another place of the history.
func (c *Composer) recall(back int) bool {
	h := &c.history
	if back < 0 || back > len(h.entries) || back == h.back {
		return false
	}
	if c.holdsOwnText() {
		if h.covered == nil {
			h.covered = map[int]Editor{}
		}
		h.covered[h.back] = c.editor
	}
	editor, edited := h.covered[back]
	delete(h.covered, back)
	if !edited && back > 0 {
		editor.text = Lines.normalise(h.entry(back))
		editor.caret = len(editor.text)
	}
	editor.killed, editor.last = c.editor.killed, ""
	c.editor, h.back = editor, back
	c.closeMenu()
	return true
}

// search is a search back through the history. The editor shows its match.
type search struct {
	query Editor
	// origin is the place where it began.
	origin int
	failed bool
}

// Search describes a search of the history.
type Search struct {
	// Query is printable, and cut to its end if it is long.
	Query string
	// Failed is set when no entry, or no older one, matches.
	Failed bool
}

// Search returns the search under way, if there is one.
func (c *Composer) Search() (Search, bool) {
	if c.search == nil {
		return Search{}, false
	}
	return Search{c.search.query.View(defaultWidth, 1).Rows[0], c.search.failed}, true
}

func (c *Composer) startSearch() {
	c.search = &search{query: Editor{mode: OneLine}, origin: c.history.back}
	c.closeMenu()
}

// doInSearch reports whether the search took op. Any other ends it on its match.
func (c *Composer) doInSearch(op Op) bool {
	s := c.search
	switch op {
	case SearchHistory:
		back := c.history.back + 1
		for back <= len(c.history.entries) && c.history.entry(back) == c.editor.text {
			back++
		}
		c.findFrom(back)
	case Backspace, KillToStart, KillToSpace, KillWordLeft:
		s.query.Do(op)
		s.failed = false
		c.recall(s.origin)
		if !s.query.Empty() {
			c.findFrom(s.origin)
		}
	case Dismiss, Clear:
		c.search = nil
		c.recall(s.origin)
	case Accept, Complete:
		c.search = nil
	default:
		c.search = nil
		return false
	}
	return true
}

// findFrom shows the first entry from a place on that holds the query. Letter
// case counts only if the query has a capital.
func (c *Composer) findFrom(back int) {
	query := c.search.query.text
	exact := strings.ContainsFunc(query, unicode.IsUpper)
	for back = max(back, 1); back <= len(c.history.entries); back++ {
		entry := c.history.entry(back)
		if !exact {
			entry = strings.ToLower(entry)
		}
		if strings.Contains(entry, query) {
			c.search.failed = false
			c.recall(back)
			return
		}
	}
	c.search.failed = true
}
