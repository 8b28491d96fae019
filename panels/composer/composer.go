package composer

import "strings"

// The operations that a Composer adds to those of an Editor.
const (
	Earlier Op = "earlier"
	Later   Op = "later"
	// SearchHistory starts a search, or goes on to an older match.
	SearchHistory Op = "search-history"
	// Complete takes the menu's marked entry.
	Complete Op = "complete"
	// Accept ends a search on its match, or takes a menu entry that the user
	// moved the marker to. When it reports false, Enter means send.
	Accept Op = "accept"
	// Dismiss leaves a search or closes the menu.
	Dismiss Op = "dismiss"
)

// Composer is the input line. The zero value is an empty one.
type Composer struct {
	editor     Editor
	history    history
	search     *search
	completion completion
}

// Text returns what is in the input line.
func (c *Composer) Text() string { return c.editor.text }

// Empty reports whether the input line is empty.
func (c *Composer) Empty() bool { return c.editor.Empty() }

// View is Editor.View.
func (c *Composer) View(width, height int) View { return c.editor.View(width, height) }

// Type is Editor.Type. During a search it extends the query.
func (c *Composer) Type(text string) error { return c.enter((*Editor).Type, text) }

// Paste is Editor.Paste. During a search it extends the query.
func (c *Composer) Paste(text string) error { return c.enter((*Editor).Paste, text) }

// SetText is Editor.SetText.
func (c *Composer) SetText(text string) error {
	c.search = nil
	defer c.closeMenu()
	return c.editor.SetText(text)
}

func (c *Composer) enter(insert func(*Editor, string) error, text string) error {
	if c.search != nil {
		err := insert(&c.search.query, text)
		c.findFrom(c.history.back)
		return err
	}
	defer c.updateMenu()
	return insert(&c.editor, text)
}

// Do is Editor.Do, with the operations above. While a menu is open, Up and
// Down move its marker. On a recalled entry, Clear goes back to the draft.
func (c *Composer) Do(op Op) bool {
	if c.search != nil && c.doInSearch(op) {
		return true
	}
	switch op {
	case Earlier:
		return c.recall(c.history.back + 1)
	case Later:
		return c.recall(c.history.back - 1)
	case Clear:
		if c.recall(0) {
			return true
		}
	case SearchHistory:
		c.startSearch()
		return true
	}
	if c.doInMenu(op) {
		return true
	}
	before := c.editor.text
	done := c.editor.Do(op)
	switch {
	case c.editor.text != before:
		c.updateMenu()
	case done:
		// A menu that opened as the caret passed by would take the arrows.
		c.closeMenu()
	}
	return done
}

// Submit returns the text, adds it to the history and empties the input line.
// If the text was recalled from the history, the draft that it covered comes
// back instead. Blank text gives "".
func (c *Composer) Submit() string {
	text := c.editor.text
	c.search = nil
	c.editor = Editor{killed: c.editor.killed}
	c.recall(0)
	c.history.covered = nil
	c.closeMenu()
	if strings.TrimSpace(text) == "" {
		return ""
	}
	c.Remember(text)
	return text
}
