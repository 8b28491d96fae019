// Package composer is the input line without a terminal: an Editor holds text
// and a caret, and a Composer adds history, search and completion to one.
// Nothing here does any I/O, and nothing is safe for concurrent use.
package composer

import (
	"fmt"
	"strings"

	"freegent/app/protocol"
	"freegent/panels/style"
)

// MaxBytes is the size of the largest draft.
const MaxBytes = protocol.MaxMessage

// TooLargeError refuses text that would take the draft past MaxBytes.
type TooLargeError struct{ Bytes int }

func (e TooLargeError) Error() string {
	return fmt.Sprintf("that would make a draft of %.1f MiB, and the limit is %d MiB: save it as a file and name it with @",
		float64(e.Bytes)/(1<<20), MaxBytes>>20)
}

// Mode says what kind of field an Editor is.
type Mode int

// The modes of an Editor.
const (
	// Lines takes any number of lines.
	Lines Mode = iota
	// OneLine turns line breaks into spaces.
	OneLine
	// Masked is for keys: it shows dots, and drops line breaks and the white
	// space around a paste.
	Masked
)

// Editor is text with a caret, which always stands between two graphemes.
// The zero value is an empty editor of several lines.
type Editor struct {
	mode  Mode
	text  string
	caret int

	layout layout
	undo   undoLog
	// killed is what Yank inserts.
	killed string
	// last is the operation before this one: runs of kills and of vertical
	// moves each act as one.
	last Op
	// goal is the column that a run of vertical moves aims for.
	goal int
}

// NewEditor returns an empty editor.
func NewEditor(mode Mode) *Editor { return &Editor{mode: mode} }

// Text returns the whole text, whatever its size, without copying it.
func (e *Editor) Text() string { return e.text }

// Empty reports whether there is no text.
func (e *Editor) Empty() bool { return e.text == "" }

// Type inserts typed characters. A word and the space after it undo as one.
func (e *Editor) Type(text string) error { return e.insert(e.caret, e.caret, text, typed) }

// Paste inserts text as one operation. If it does not fit, nothing changes.
func (e *Editor) Paste(text string) error {
	switch e.mode {
	case Masked:
		text = strings.TrimSpace(text)
	case OneLine:
		text = strings.Trim(text, "\r\n")
	}
	return e.insert(e.caret, e.caret, text, alone)
}

// SetText replaces the whole text, as one operation that can be undone.
func (e *Editor) SetText(text string) error { return e.insert(0, len(e.text), text, alone) }

// Reset empties the editor and forgets all that it held.
func (e *Editor) Reset() { *e = Editor{mode: e.mode} }

// insert puts outside text in place of text[from:to].
func (e *Editor) insert(from, to int, text string, kind changeKind) error {
	text = e.mode.normalise(text)
	if size := len(e.text) - (to - from) + len(text); size > MaxBytes {
		return TooLargeError{size}
	}
	e.last = ""
	e.change(from, to, text, kind)
	return nil
}

func (m Mode) normalise(text string) string {
	text = strings.ToValidUTF8(text, "\uFFFD")
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	switch m {
	case OneLine:
		return strings.ReplaceAll(text, "\n", " ")
	case Masked:
		return strings.ReplaceAll(text, "\n", "")
	}
	return text
}

// change is splice, recorded so that it can be undone.
func (e *Editor) change(from, to int, text string, kind changeKind) bool {
	if from == to && text == "" {
		return false
	}
	e.undo.record(change{at: from, removed: strings.Clone(e.text[from:to]), inserted: text, caret: e.caret, kind: kind})
	e.splice(from, to, text)
	return true
}

// splice replaces text[from:to], and leaves the caret after the new text.
func (e *Editor) splice(from, to int, text string) {
	e.text = e.text[:from] + text + e.text[to:]
	e.layout.forget(from)
	e.moveTo(from + len(text))
}

// moveTo puts the caret at offset, or after the grapheme that holds it: an
// edit can join its neighbours into one.
func (e *Editor) moveTo(offset int) bool {
	if offset > 0 && offset < len(e.text) {
		offset = e.next(e.previous(offset))
	}
	moved := offset != e.caret
	e.caret = offset
	return moved
}

// previous returns the start of the grapheme that holds the byte before offset.
func (e *Editor) previous(offset int) int {
	if offset == 0 {
		return 0
	}
	// Graphemes can only be found forwards, and a row starts with one.
	start := e.layout.starts[e.rowAt(offset-1)]
	for next := e.next(start); next < offset; next = e.next(start) {
		start = next
	}
	return start
}

// next returns the end of the grapheme that starts at offset.
func (e *Editor) next(offset int) int {
	cluster, _, _ := style.Next(e.text[offset:])
	return offset + len(cluster)
}
