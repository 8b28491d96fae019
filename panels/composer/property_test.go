package composer

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
	"pgregory.net/rapid"

	"freegent/app/protocol"
)

var editorOps = []Op{
	Left, Right, Up, Down, WordLeft, WordRight, LineStart, LineEnd, TextStart, TextEnd, Newline, Backspace, Delete,
	Transpose, Undo, Redo, KillToStart, KillToEnd, KillWordLeft, KillWordRight, KillToSpace, Yank, Clear,
}

// awkwardText joins into graphemes across edits, and is wide, invisible or invalid.
func awkwardText() *rapid.Generator[string] {
	pieces := rapid.SampledFrom([]string{
		"a", "word", " ", " ", "\n", "\r\n", "\t", "日", "\u0301", "\u200d", "👩", "🇩", "🇪", "\ufe0f", "❤",
		"\u0600", "\x1b", "\u009b", "\xff", "\u202e", "/", "@", `"`, "ᄀ", "ᅡ", "averyveryverylongword",
	})
	return rapid.Map(rapid.SliceOfN(pieces, 1, 12), func(parts []string) string { return strings.Join(parts, "") })
}

func checkEditor(t *rapid.T, e *Editor, width, height int) {
	if !utf8.ValidString(e.text) || strings.Contains(e.text, "\r") {
		t.Fatalf("the text is %q", e.text)
	}
	boundaries := []int{0}
	for graphemes := uniseg.NewGraphemes(e.text); graphemes.Next(); {
		_, end := graphemes.Positions()
		boundaries = append(boundaries, end)
	}
	if !slices.Contains(boundaries, e.caret) {
		t.Fatalf("the caret splits a grapheme: %q", e.withCaret())
	}

	view := e.View(width, height)
	if len(view.Rows) > height || view.CaretRow < 0 || view.CaretRow >= len(view.Rows) || view.CaretColumn >= width {
		t.Fatalf("%#v does not fit %d×%d", view, width, height)
	}
	for _, row := range view.Rows {
		if uniseg.StringWidth(row) > width || strings.ContainsFunc(row, unicode.IsControl) {
			t.Fatalf("row %q at width %d", row, width)
		}
	}
	fresh := Editor{text: e.text}
	all := fresh.View(width, len(e.text)+1).Rows
	if end := view.Above + len(view.Rows); !slices.Equal(view.Rows, all[view.Above:end]) || view.Below != (end < len(all)) {
		t.Fatalf("%#v is no part of the fresh layout %q", view, all)
	}
}

func TestAnyEditingKeepsTheEditorSoundAndCanBeUndone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var e Editor
		width, height := rapid.IntRange(1, 14).Draw(t, "width"), rapid.IntRange(1, 6).Draw(t, "height")
		do := func(t *rapid.T) { e.Do(rapid.SampledFrom(editorOps).Draw(t, "op")) }
		t.Repeat(map[string]func(*rapid.T){
			"type":   func(t *rapid.T) { _ = e.Type(awkwardText().Draw(t, "text")) },
			"paste":  func(t *rapid.T) { _ = e.Paste(awkwardText().Draw(t, "text")) },
			"do":     do,
			"do2":    do,
			"resize": func(t *rapid.T) { width = rapid.IntRange(1, 14).Draw(t, "width") },
			"":       func(t *rapid.T) { checkEditor(t, &e, width, height) },
		})
		text, undone := e.text, 0
		for ; e.Do(Undo); undone++ {
		}
		if !e.Empty() {
			t.Fatalf("undoing everything left %q", e.text)
		}
		for range undone {
			e.Do(Redo)
		}
		if e.text != text {
			t.Fatalf("redoing gave %q, want %q", e.text, text)
		}
	})
}

func TestAnyUseKeepsTheComposerSound(t *testing.T) {
	ops := slices.Concat([]Op{Earlier, Later, SearchHistory, Complete, Accept, Dismiss}, editorOps)
	rapid.Check(t, func(t *rapid.T) {
		var c Composer
		do := func(t *rapid.T) { c.Do(rapid.SampledFrom(ops).Draw(t, "op")) }
		t.Repeat(map[string]func(*rapid.T){
			"type":     func(t *rapid.T) { _ = c.Type(awkwardText().Draw(t, "text")) },
			"word":     func(t *rapid.T) { _ = c.Type(rapid.SampledFrom([]string{"/", " @"}).Draw(t, "sign")) },
			"do":       do,
			"do2":      do,
			"submit":   func(*rapid.T) { c.Submit() },
			"remember": func(t *rapid.T) { c.Remember(awkwardText().Draw(t, "text")) },
			"load":     func(t *rapid.T) { c.LoadHistory([]string{awkwardText().Draw(t, "text")}) },
			"files": func(t *rapid.T) {
				query, _ := c.FileQuery()
				c.OfferFiles(query, []protocol.FileInfo{{Path: awkwardText().Draw(t, "path"), Folder: rapid.Bool().Draw(t, "folder")}})
			},
			"": func(t *rapid.T) { checkEditor(t, &c.editor, 10, 3) },
		})
	})
}

func TestBrowsingTheHistoryNeverLosesTheDraft(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var c Composer
		c.LoadHistory(rapid.SliceOf(awkwardText()).Draw(t, "history"))
		_ = c.Type(awkwardText().Draw(t, "draft"))
		draft := c.Text()
		t.Repeat(map[string]func(*rapid.T){
			"do": func(t *rapid.T) {
				c.Do(rapid.SampledFrom([]Op{Earlier, Later, SearchHistory, Dismiss, Left}).Draw(t, "op"))
			},
			"remember": func(t *rapid.T) { c.Remember(awkwardText().Draw(t, "text")) },
			"": func(t *rapid.T) {
				if c.Draft() != draft {
					t.Fatalf("the draft is %q, want %q", c.Draft(), draft)
				}
			},
		})
		for c.Do(Later) {
		}
		if c.Text() != draft {
			t.Fatalf("came back to %q, want %q", c.Text(), draft)
		}
	})
}
