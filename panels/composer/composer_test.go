package composer

import (
	"testing"

	"freegent/app/protocol"
)

// play takes an Op, or a string to type.
func play(t *testing.T, c *Composer, steps ...any) {
	for _, step := range steps {
		if op, ok := step.(Op); ok {
			c.Do(op)
			continue
		}
		for _, r := range step.(string) {
			must(t, c.Type(string(r)))
		}
	}
}

func TestHistorySearchAndCommands(t *testing.T) {
	for name, test := range map[string]struct {
		steps []any
		want  string
	}{
		"earlier":                   {[]any{Earlier, Earlier}, "run Tests"},
		"stops at the oldest":       {[]any{Earlier, Earlier, Earlier, Earlier, Earlier}, "fix the tests"},
		"keeps the draft":           {[]any{"draft", Left, Earlier, Later, "x"}, "drafxt"},
		"keeps edits of an entry":   {[]any{Earlier, "!", Earlier, Later}, "commit!"},
		"clear uncovers the draft":  {[]any{"draft", Earlier, Clear}, "draft"},
		"search":                    {[]any{SearchHistory, "test"}, "run Tests"},
		"search passes repeats":     {[]any{SearchHistory, "test", SearchHistory}, "fix the tests"},
		"search with a capital":     {[]any{SearchHistory, "Test", SearchHistory}, "run Tests"},
		"search after backspace":    {[]any{SearchHistory, "ix", Backspace}, "commit"},
		"search given up":           {[]any{"draft", SearchHistory, "fix", Dismiss}, "draft"},
		"search ended by a move":    {[]any{SearchHistory, "fix", LineStart, "x"}, "xfix the tests"},
		"command":                   {[]any{"/rew", Complete}, "/rewind "},
		"command in capitals":       {[]any{"/REW", Complete}, "/rewind "},
		"fuzzy command":             {[]any{"/rwd", Complete}, "/rewind "},
		"exact name first":          {[]any{"/set", Complete}, "/set "},
		"alias":                     {[]any{"/abo", Complete}, "/stop "},
		"chosen with the marker":    {[]any{"/re", Down, Accept}, "/redo "},
		"enter alone takes nothing": {[]any{"/re", Accept}, "/re"},
		"tab reopens the menu":      {[]any{"/rew", Dismiss, Complete}, "/rewind "},
		"a path is no command":      {[]any{"/usr/re", Complete}, "/usr/re"},
		"nor is a later word":       {[]any{"a /re", Complete}, "a /re"},
	} {
		var c Composer
		c.LoadHistory([]string{"fix the tests", "run Tests", "run Tests", "commit"})
		if play(t, &c, test.steps...); c.Text() != test.want {
			t.Errorf("%s: got %q, want %q", name, c.Text(), test.want)
		}
	}
}

func TestSubmittingARecalledEntryBringsTheDraftBack(t *testing.T) {
	var c Composer
	c.Remember("/diff")
	play(t, &c, "draft", Earlier)
	if _, open := c.Menu(); open {
		t.Error("recalling a command opened the menu")
	}
	if sent := c.Submit(); sent != "/diff" || c.Text() != "draft" {
		t.Errorf("sent %q, and left %q", sent, c.Text())
	}
	if c.Submit(); !c.Empty() || c.Do(Undo) {
		t.Errorf("left %q", c.Text())
	}
}

func TestAnEditedEntryAndTheDraftUnderItAreBothKept(t *testing.T) {
	var c Composer
	c.Remember("entry")
	if play(t, &c, "draft", Earlier, "!"); c.Draft() != "draft\nentry!" {
		t.Errorf("got %q", c.Draft())
	}
}

func TestMovingPastAFileOpensNoMenu(t *testing.T) {
	var c Composer
	play(t, &c, "@a\nxx", Up)
	if query, ok := c.FileQuery(); ok {
		t.Errorf("asks for %q", query)
	}
}

func TestFileCompletion(t *testing.T) {
	for _, test := range []struct {
		typed, query string
		file         protocol.FileInfo
		want         string
	}{
		{"see @par", "par", protocol.FileInfo{Path: "src/parser.go"}, "see @src/parser.go "},
		{"@ab", "ab", protocol.FileInfo{Path: "a b.png"}, `@"a b.png" `},
		{`x @"a b`, "a b", protocol.FileInfo{Path: "a b.png"}, `x @"a b.png" `},
		{`@"a b" @c`, "c", protocol.FileInfo{Path: "c.go"}, `@"a b" @c.go `},
		{"one\n@", "", protocol.FileInfo{Path: "src", Folder: true}, "one\n@src/"},
	} {
		var c Composer
		// Tab comes before the answer, as it does from a quick typist.
		play(t, &c, test.typed, Complete)
		if query, ok := c.FileQuery(); !ok || query != test.query {
			t.Errorf("%q: the query is %q, %t", test.typed, query, ok)
		}
		c.OfferFiles("older query", []protocol.FileInfo{{Path: "wrong"}})
		c.OfferFiles(test.query, []protocol.FileInfo{test.file})
		if c.Text() != test.want {
			t.Errorf("%q: got %q, want %q", test.typed, c.Text(), test.want)
		}
	}
	for _, typed := range []string{"ada@example.com", `@"a b"`, "@a b"} {
		var c Composer
		play(t, &c, typed)
		if query, ok := c.FileQuery(); ok {
			t.Errorf("%q asks for %q", typed, query)
		}
	}
}
