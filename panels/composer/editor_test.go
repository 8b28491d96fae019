package composer

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// editorWith makes an editor whose caret is at the | in text.
func editorWith(text string) *Editor {
	before, after, _ := strings.Cut(text, "|")
	return &Editor{text: before + after, caret: len(before)}
}

func (e *Editor) withCaret() string { return e.text[:e.caret] + "|" + e.text[e.caret:] }

func TestOperations(t *testing.T) {
	for _, test := range []struct {
		from string
		ops  []Op
		want string
	}{
		{"ae\u0301|", []Op{Left}, "a|e\u0301"},
		{"|👩‍👩‍👧x", []Op{Right}, "👩‍👩‍👧|x"},
		{"🇩🇪🇫🇷|", []Op{Backspace}, "🇩🇪|"},
		{"|日本", []Op{Delete}, "|本"},
		{"go test ./a_b|", []Op{WordLeft, WordLeft}, "go |test ./a_b"},
		{"| cafe\u0301, bar", []Op{WordRight}, " cafe\u0301|, bar"},
		{"one\ntw|o\nthree", []Op{LineStart}, "one\n|two\nthree"},
		{"one\ntw|o\nthree", []Op{LineEnd}, "one\ntwo|\nthree"},
		{"one\ntw|o", []Op{TextStart}, "|one\ntwo"},
		{"o|ne\ntwo", []Op{TextEnd, Newline}, "one\ntwo\n|"},
		{"abcd\nx\nabc|d", []Op{Up}, "abcd\nx|\nabcd"},
		{"abcd\nx\nabc|d", []Op{Up, Up}, "abc|d\nx\nabcd"},
		{"abc|d\n日本語", []Op{Down}, "abcd\n日|本語"},
		{"a|bc", []Op{Transpose}, "ba|c"},
		{"teh|\nx", []Op{Transpose}, "the|\nx"},
		{"a\nb|", []Op{Transpose}, "a\nb|"},
		{"see a/b.go |", []Op{KillToSpace}, "see |"},
		{"see a/b.go|", []Op{KillWordLeft}, "see a/b.|"},
		{"a| b c", []Op{KillWordRight}, "a| c"},
		{"a|b\nc", []Op{KillToEnd, KillToEnd}, "a|c"},
		{"a\nb|c", []Op{KillToStart, KillToStart}, "a|c"},
		{"one two| three", []Op{KillToSpace, KillToEnd, Yank, Yank}, "one two threetwo three|"},
		{"one two|", []Op{KillToSpace, Left, KillToStart, Yank}, "one| "},
		{"on|e", []Op{Clear, Undo}, "on|e"},
		{"one|", []Op{Backspace, Backspace, Undo}, "one|"},
		{"one|", []Op{Backspace, Undo, Redo}, "on|"},
	} {
		e := editorWith(test.from)
		for _, op := range test.ops {
			e.Do(op)
		}
		if got := e.withCaret(); got != test.want {
			t.Errorf("%q %v: got %q, want %q", test.from, test.ops, got, test.want)
		}
	}
}

func TestAKillOfNothingDoesNotJoinAnOlderOne(t *testing.T) {
	e := editorWith("old|")
	e.Do(KillToStart)
	must(t, e.Type("new"))
	for _, op := range []Op{KillToEnd, KillToStart, Yank} {
		e.Do(op)
	}
	if e.Text() != "new" {
		t.Errorf("got %q", e.Text())
	}
}

func TestUpAndDownLeaveTheKeyFreeAtTheEdges(t *testing.T) {
	if e := editorWith("one li|ne"); e.Do(Up) || e.Do(Down) {
		t.Error("moved in a single row")
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestUndoTakesBackAWordOrAPaste(t *testing.T) {
	var e Editor
	for _, r := range "fix the " {
		must(t, e.Type(string(r)))
	}
	must(t, e.Paste("a\r\nb\rc d"))
	for _, want := range []string{"fix the a\nb\nc d", "fix the ", "fix ", ""} {
		if e.Text() != want {
			t.Fatalf("got %q, want %q", e.Text(), want)
		}
		e.Do(Undo)
	}
}

func TestAPastePastTheLimitChangesNothing(t *testing.T) {
	e := editorWith("keep|")
	err := e.Paste(strings.Repeat("x", MaxBytes))
	if !errors.As(err, new(TooLargeError)) || e.withCaret() != "keep|" {
		t.Errorf("got %v and %d bytes", err, len(e.text))
	}
}

func TestFieldsOfOneLine(t *testing.T) {
	line := NewEditor(OneLine)
	must(t, line.Paste("a\r\nb\n"))
	if line.Do(Newline) || line.Text() != "a b" {
		t.Errorf("got %q", line.Text())
	}
	key := NewEditor(Masked)
	must(t, key.Paste(" sk-a\nb \r\n"))
	if view := key.View(20, 1); key.Text() != "sk-ab" || view.Rows[0] != "•••••" || view.CaretColumn != 5 {
		t.Errorf("got %q as %+v", key.Text(), view)
	}
}

func TestView(t *testing.T) {
	for _, test := range []struct {
		text          string
		width, height int
		rows          []string
		row, column   int
	}{
		{"|", 10, 3, []string{""}, 0, 0},
		{"fix the parser|", 10, 3, []string{"fix the ", "parser"}, 1, 6},
		{"abcd|", 5, 3, []string{"abcd"}, 0, 4},
		{"abcd |", 5, 3, []string{"abcd ", ""}, 1, 0},
		{"日本|語", 6, 3, []string{"日本", "語"}, 1, 0},
		{"1\n2\n3\n4|", 5, 2, []string{"3", "4"}, 1, 1},
		{"\ta\x1b[2J\u202e|", 20, 1, []string{"    a␛[2J◌"}, 0, 10},
		{"日|", 1, 1, []string{""}, 0, 0},
	} {
		view := editorWith(test.text).View(test.width, test.height)
		if !slices.Equal(view.Rows, test.rows) || view.CaretRow != test.row || view.CaretColumn != test.column {
			t.Errorf("%q: got %#v", test.text, view)
		}
	}
}

var largeDrafts = map[string]string{
	"lines":    strings.Repeat("for i := 0; i < n; i++ { total += value[i] }\n", 2300),
	"one-line": strings.Repeat("x", 100<<10),
	"cjk":      strings.Repeat("日本語", 11_400),
}

func BenchmarkPaste100KB(b *testing.B) {
	for name, text := range largeDrafts {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				var c Composer
				must(b, c.Paste(text))
				c.View(100, 8)
			}
		})
	}
}

func BenchmarkKeyAfter100KB(b *testing.B) {
	for name, text := range largeDrafts {
		b.Run(name, func(b *testing.B) {
			var c Composer
			must(b, c.Paste(text))
			for b.Loop() {
				must(b, c.Type("a"))
				c.View(100, 8)
				c.Do(Backspace)
			}
		})
	}
}
