package composer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sahilm/fuzzy"

	"freegent/app/protocol"
)

// maxWord bounds the look back for the word to complete.
const maxWord = 1024

// Menu lists what the word at the caret can be completed to.
type Menu struct {
	Entries []Entry
	Marked  int
}

// Entry is one completion. A file's Label is its name as it is on disk, which
// needs cleaning before it is drawn.
type Entry struct {
	Label, Help string
	// text replaces the word.
	text string
}

// word is the /command or @file that ends at the caret.
type word struct {
	// sign is '/' or '@', and 0 where there is nothing to complete.
	sign  byte
	start int
	query string
}

type completion struct {
	word word
	menu Menu
	// chosen is set once the user has moved the marker.
	chosen bool
	// stale is set while the files for the word's query have yet to come, and
	// wanted if Complete was asked for meanwhile.
	stale, wanted bool
}

// Menu returns the open menu, if there is one.
func (c *Composer) Menu() (Menu, bool) {
	return c.completion.menu, len(c.completion.menu.Entries) > 0
}

// FileQuery returns the text after an @ at the caret, until OfferFiles has
// been given the files that match it.
func (c *Composer) FileQuery() (string, bool) {
	return c.completion.word.query, c.completion.stale
}

// OfferFiles answers FileQuery, best first. An answer to an older query is ignored.
func (c *Composer) OfferFiles(query string, files []protocol.FileInfo) {
	state := &c.completion
	if !state.stale || query != state.word.query {
		return
	}
	state.stale, state.chosen, state.menu = false, false, Menu{}
	for _, file := range files {
		state.menu.Entries = append(state.menu.Entries, fileEntry(file))
	}
	if state.wanted {
		state.wanted = false
		c.doInMenu(Complete)
	}
}

func (c *Composer) closeMenu() { c.completion = completion{} }

// updateMenu follows an edit.
func (c *Composer) updateMenu() {
	old, now := c.completion, c.editor.wordAtCaret()
	if now == old.word {
		return
	}
	c.completion = completion{word: now, stale: now.sign == '@'}
	switch {
	case now.sign == '/':
		c.completion.menu.Entries = slashEntries(now.query)
	case now.sign == '@' && old.word.sign == '@' && now.start == old.word.start:
		// The old list stays until the new one comes, so that it does not flicker.
		c.completion.menu.Entries = old.menu.Entries
	}
}

func (c *Composer) doInMenu(op Op) bool {
	state := &c.completion
	if op == Complete && state.word.sign == 0 {
		c.updateMenu()
	}
	if op == Complete && state.stale && !state.chosen {
		state.wanted = true
		return true
	}
	count := len(state.menu.Entries)
	switch {
	case count == 0:
		return false
	case op == Up:
		state.menu.Marked, state.chosen = (state.menu.Marked+count-1)%count, true
	case op == Down:
		state.menu.Marked, state.chosen = (state.menu.Marked+1)%count, true
	case op == Dismiss:
		c.closeMenu()
	case op == Complete || op == Accept && state.chosen:
		return c.take(state.menu.Entries[state.menu.Marked])
	default:
		return false
	}
	return true
}

// take puts an entry in place of the word.
func (c *Composer) take(entry Entry) bool {
	e := &c.editor
	end := e.caret
	if strings.HasSuffix(entry.text, " ") && strings.HasPrefix(e.text[end:], " ") {
		end++
	}
	err := e.insert(c.completion.word.start, end, entry.text, alone)
	c.closeMenu()
	c.updateMenu()
	return err == nil
}

func (e *Editor) wordAtCaret() word {
	if after := e.text[e.caret:]; after != "" && !strings.ContainsRune(" \t\n", rune(after[0])) {
		return word{}
	}
	from := max(e.caret-maxWord, 0)
	before := e.text[from:e.caret]
	if name, ok := strings.CutPrefix(before, "/"); ok && from == 0 && !strings.ContainsAny(name, "/ \t\n") {
		return word{'/', 0, name}
	}

	// An open quote lets the name hold spaces.
	start, query := strings.LastIndex(before, `@"`), ""
	if start >= 0 && !strings.ContainsAny(before[start+2:], "\"\n") {
		query = before[start+2:]
	} else {
		start = strings.LastIndexAny(before, " \t\n") + 1
		var ok bool
		if query, ok = strings.CutPrefix(before[start:], "@"); !ok || strings.Contains(query, `"`) {
			return word{}
		}
	}
	if start += from; start > 0 && !strings.ContainsRune(" \t\n", rune(e.text[start-1])) {
		return word{}
	}
	return word{'@', start, query}
}

// slashEntries ranks the exact name first, then the names that start with the
// query in the table's order, then fuzzy matches.
func slashEntries(query string) []Entry {
	query = strings.ToLower(query)
	var names []string
	for _, slash := range protocol.Slashes {
		names = append(append(names, slash.Name), slash.Aliases...)
	}
	ranked := []string{query}
	for _, name := range names {
		if strings.HasPrefix(name, query) {
			ranked = append(ranked, name)
		}
	}
	for _, match := range fuzzy.Find(query, names) {
		ranked = append(ranked, match.Str)
	}

	var entries []Entry
	for _, name := range ranked {
		slash, ok := protocol.FindSlash(name)
		entry := Entry{strings.TrimSpace("/" + slash.Name + " " + slash.Args), slash.Help, "/" + slash.Name + " "}
		if ok && !slices.Contains(entries, entry) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// fileEntry leaves a folder open, so that completion goes on inside it.
func fileEntry(file protocol.FileInfo) Entry {
	quote := ""
	if strings.ContainsFunc(file.Path, unicode.IsSpace) {
		quote = `"`
	}
	if file.Folder {
		return Entry{Label: file.Path + "/", text: "@" + quote + file.Path + "/"}
	}
	return Entry{Label: file.Path, text: "@" + quote + file.Path + quote + " "}
}
