package tools

import (
	"bytes"
	"errors"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	unreadable = "\ufffd"
	// sniffSize is how far a file is searched for the NUL that makes it binary.
	sniffSize = 8000
)

var errBinary = errors.New("is a binary file. Use a shell command that knows its format")

// decoder takes off a byte order mark, and leaves bytes that are not UTF-8 as they are.
func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

func isBinary(start []byte) bool {
	return bytes.IndexByte(start[:min(len(start), sniffSize)], 0) >= 0
}

// encodeLike undoes decoder for a new version of a file.
func encodeLike(original []byte, text string) ([]byte, error) {
	switch {
	case bytes.HasPrefix(original, []byte("\ufeff")):
		return []byte("\ufeff" + text), nil
	case bytes.HasPrefix(original, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	case bytes.HasPrefix(original, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes([]byte(text))
	}
	return []byte(text), nil
}

// view is a text as the model sees it, with LF for CRLF and U+FFFD for each
// byte that is not UTF-8. It carries changes back to the bytes behind it.
type view struct {
	text, raw string
	// shifts has an entry after each place where the two differ.
	shifts []shift
	isUTF8 bool
}

type shift struct{ text, raw int }

// replacement puts text in place of a range of a view's text.
type replacement struct {
	start, end int
	text       string
}

func newView(raw string) view {
	v := view{text: raw, raw: raw, isUTF8: utf8.ValidString(raw)}
	if v.isUTF8 && !strings.Contains(raw, "\r\n") {
		return v
	}
	var text strings.Builder
	text.Grow(len(raw))
	from := 0
	for at, r := range raw {
		seen, size := "\n", 2
		if r == utf8.RuneError && !strings.HasPrefix(raw[at:], unreadable) {
			seen, size = unreadable, 1
		} else if r != '\r' || !strings.HasPrefix(raw[at:], "\r\n") {
			continue
		}
		text.WriteString(raw[from:at])
		text.WriteString(seen)
		from = at + size
		v.shifts = append(v.shifts, shift{text.Len(), from})
	}
	text.WriteString(raw[from:])
	v.text = text.String()
	return v
}

func (v view) rawOffset(at int) int {
	i := sort.Search(len(v.shifts), func(i int) bool { return v.shifts[i].text > at })
	if i == 0 {
		return at
	}
	return v.shifts[i-1].raw + at - v.shifts[i-1].text
}

// apply returns the raw text with replacements, which are in order, made. A
// line that a replacement leaves as it was keeps its bytes, and new lines end
// as their neighbours do.
func (v view) apply(replacements []replacement) (string, error) {
	var changed strings.Builder
	changed.Grow(len(v.raw))
	from := 0
	ends := lineEnds{raw: v.raw, next: -1}
	for _, r := range replacements {
		edits := []udiff.Edit{{End: r.end - r.start, New: r.text}}
		if len(v.shifts) > 0 {
			edits = udiff.Lines(v.text[r.start:r.end], r.text)
		}
		for _, edit := range edits {
			start, end := v.rawOffset(r.start+edit.Start), v.rawOffset(r.start+edit.End)
			text, err := v.withUnreadableBytes(edit.New, v.raw[start:end])
			if err != nil {
				return "", err
			}
			if strings.Contains(text, "\n") && ends.isCRLF(start) {
				text = strings.ReplaceAll(text, "\n", "\r\n")
			}
			changed.WriteString(v.raw[from:start])
			changed.WriteString(text)
			from = end
		}
	}
	changed.WriteString(v.raw[from:])
	return changed.String(), nil
}

// lineEnds tells how the line at an offset ends, for offsets that never go back.
type lineEnds struct {
	raw  string
	next int
	crlf bool
}

func (e *lineEnds) isCRLF(at int) bool {
	if at > e.next {
		end := at + strings.IndexByte(e.raw[at:], '\n')
		if e.next = end; end < at { // the last line has no end: go by the one before
			e.next, end = len(e.raw), strings.LastIndexByte(e.raw, '\n')
		}
		e.crlf = end > 0 && e.raw[end-1] == '\r'
	}
	return e.crlf
}

// withUnreadableBytes gives each U+FFFD in text the byte that it stood for in replaced.
func (v view) withUnreadableBytes(text, replaced string) (string, error) {
	if v.isUTF8 || !strings.Contains(text, unreadable) {
		return text, nil
	}
	parts := strings.Split(text, unreadable)
	var restored strings.Builder
	found := 0
	for at, r := range replaced {
		if r != utf8.RuneError {
			continue
		}
		if found++; found < len(parts) {
			_, size := utf8.DecodeRuneInString(replaced[at:])
			restored.WriteString(parts[found-1] + replaced[at:at+size])
		}
	}
	if found != len(parts)-1 {
		return "", errors.New("is not UTF-8: each " + unreadable + " in it stands for a byte that you can't see, and can't be copied or moved. Make smaller edits around them")
	}
	return restored.String() + parts[found], nil
}

func withLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }
