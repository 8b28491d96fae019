package composer

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Op names an operation that a key can be bound to.
type Op string

// The operations of an Editor.
const (
	Left      Op = "left"
	Right     Op = "right"
	Up        Op = "up"
	Down      Op = "down"
	WordLeft  Op = "word-left"
	WordRight Op = "word-right"
	LineStart Op = "line-start"
	LineEnd   Op = "line-end"
	TextStart Op = "text-start"
	TextEnd   Op = "text-end"

	Newline   Op = "newline"
	Backspace Op = "backspace"
	Delete    Op = "delete"
	Transpose Op = "transpose"
	// Clear empties the text. Undo brings it back.
	Clear Op = "clear"
	Undo  Op = "undo"
	Redo  Op = "redo"

	KillToStart   Op = "kill-to-start"
	KillToEnd     Op = "kill-to-end"
	KillWordLeft  Op = "kill-word-left"
	KillWordRight Op = "kill-word-right"
	// KillToSpace cuts back to white space, as Ctrl+W does in a shell.
	KillToSpace Op = "kill-to-space"
	Yank        Op = "yank"
)

// Do carries an operation out. It reports false if there was nothing to do,
// as for Up on the first row, so that the key can have another meaning there.
func (e *Editor) Do(op Op) bool {
	done := e.do(op)
	if done {
		e.last = op
	}
	return done
}

func (e *Editor) do(op Op) bool {
	switch op {
	case Left:
		return e.moveTo(e.previous(e.caret))
	case Right:
		return e.moveTo(e.next(e.caret))
	case Up:
		return e.moveRows(-1)
	case Down:
		return e.moveRows(1)
	case WordLeft:
		return e.moveTo(e.wordStart(isWordRune))
	case WordRight:
		return e.moveTo(e.wordEnd())
	case LineStart:
		return e.moveTo(e.lineStart())
	case LineEnd:
		return e.moveTo(e.lineEnd())
	case TextStart:
		return e.moveTo(0)
	case TextEnd:
		return e.moveTo(len(e.text))

	case Newline:
		return e.mode == Lines && e.Type("\n") == nil
	case Backspace:
		return e.change(e.previous(e.caret), e.caret, "", erased)
	case Delete:
		return e.change(e.caret, e.next(e.caret), "", alone)
	case Transpose:
		return e.transpose()
	case Clear:
		return e.change(0, len(e.text), "", alone)
	case Undo:
		return e.undoChange()
	case Redo:
		return e.redoChange()

	// At the edge of a line these two take the line break, so that repeating
	// them goes on through a draft of several lines.
	case KillToStart:
		return e.kill(min(e.lineStart(), e.previous(e.caret)), e.caret)
	case KillToEnd:
		return e.kill(e.caret, max(e.lineEnd(), e.next(e.caret)))
	case KillWordLeft:
		return e.kill(e.wordStart(isWordRune), e.caret)
	case KillWordRight:
		return e.kill(e.caret, e.wordEnd())
	case KillToSpace:
		return e.kill(e.wordStart(func(r rune) bool { return !unicode.IsSpace(r) }), e.caret)
	case Yank:
		return e.killed != "" && e.insert(e.caret, e.caret, e.killed, alone) == nil
	}
	return false
}

// kill cuts text[from:to]. Kills in a row gather, so that one Yank restores them.
func (e *Editor) kill(from, to int) bool {
	if from == to {
		return false
	}
	cut := e.text[from:to]
	switch {
	case !strings.HasPrefix(string(e.last), "kill-"):
		e.killed = strings.Clone(cut)
	case from < e.caret:
		e.killed = cut + e.killed
	default:
		e.killed += cut
	}
	return e.change(from, to, "", alone)
}

// transpose swaps the graphemes around the caret, or at a line's end the last two.
func (e *Editor) transpose() bool {
	middle := e.caret
	if middle == e.lineEnd() {
		middle = e.previous(middle)
	}
	if middle <= e.lineStart() {
		return false
	}
	from, to := e.previous(middle), e.next(middle)
	return e.change(from, to, e.text[middle:to]+e.text[from:middle], alone)
}

func (e *Editor) lineStart() int { return strings.LastIndexByte(e.text[:e.caret], '\n') + 1 }

func (e *Editor) lineEnd() int {
	if end := strings.IndexByte(e.text[e.caret:], '\n'); end >= 0 {
		return e.caret + end
	}
	return len(e.text)
}

// wordStart finds the start of the word before the caret. Masked text is one
// word, or the caret's stops would give its shape away.
func (e *Editor) wordStart(inWord func(rune) bool) int {
	before := strings.TrimRightFunc(e.text[:e.caret], func(r rune) bool { return !inWord(r) })
	if e.mode == Masked || before == "" {
		return 0
	}
	return e.previous(len(strings.TrimRightFunc(before, inWord)) + 1)
}

func (e *Editor) wordEnd() int {
	after := strings.TrimLeftFunc(e.text[e.caret:], func(r rune) bool { return !isWordRune(r) })
	if e.mode == Masked || after == "" {
		return len(e.text)
	}
	return e.next(e.previous(len(e.text) - len(strings.TrimLeftFunc(after, isWordRune))))
}

func isWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}
