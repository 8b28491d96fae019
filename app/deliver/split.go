package deliver

import (
	"iter"
	"slices"
	"strings"

	"github.com/rivo/uniseg"
)

// block is a paragraph with the blank lines after it, or a fenced piece of code.
type block struct {
	// opening is the line that starts code, and fence the marks that end it. Both are empty for prose.
	opening, fence string
	body           string
	// closing is empty for code that runs to the end of the text.
	closing string
}

func (b block) text() string { return b.opening + b.body + b.closing }

// fenceOf returns the run of three or more marks that a line starts with, and the rest of it.
func fenceOf(line string) (fence, rest string) {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return "", line
	}
	rest = strings.TrimLeft(line, line[:1])
	return line[:len(line)-len(rest)], rest
}

// blocks cuts text into pieces that add up to it.
func blocks(text string) (all []block) {
	var open block
	start, at, afterBlank := 0, 0, false
	finish := func(closing string) {
		if open.body, open.closing = text[start:at], closing; open != (block{}) {
			all = append(all, open)
		}
		open, start = block{}, at+len(closing)
	}
	for line := range strings.Lines(text) {
		fence, rest := fenceOf(line)
		blank := fence == "" && rest == ""
		switch {
		case open.fence != "":
			if strings.HasPrefix(fence, open.fence) && rest == "" {
				finish(line)
			}
		case fence != "" && !strings.Contains(rest, "`"):
			finish("")
			open, start = block{opening: line, fence: fence}, at+len(line)
		case afterBlank && !blank:
			finish("")
		}
		at, afterBlank = at+len(line), blank
	}
	finish("")
	return all
}

// splitter cuts a reply into messages of at most limit units.
type splitter struct {
	limit int
	size  func(rune) int
}

func (s splitter) measure(text string) (units int) {
	for _, r := range text {
		units += s.size(r)
	}
	return units
}

// split breaks between blocks where it can. Code that is too long for one
// message is closed at the end of each, and opened again in the next.
func (s splitter) split(text string) (parts []string) {
	if s.limit == 0 {
		return []string{text}
	}
	var pieces []string
	for _, b := range blocks(text) {
		closing := "\n" + b.fence + "\n"
		room := s.limit - s.measure(b.opening+closing)
		if b.fence == "" || room < s.limit/2 || s.measure(b.text()) <= s.limit {
			pieces = s.cut(pieces, b.text(), s.limit, byLine)
			continue
		}
		for _, code := range s.pack(s.cut(nil, b.body, room, byLine), room) {
			pieces = append(pieces, b.opening+strings.TrimSuffix(code, "\n")+closing)
		}
	}
	for _, part := range s.pack(pieces, s.limit) {
		// The services refuse a blank message.
		if part = strings.TrimRight(strings.TrimLeft(part, "\r\n"), " \t\r\n"); strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// The places to cut at, best first.
const (
	byLine = iota
	byWord
	byGrapheme
	byRune
)

// cut appends text to pieces, in pieces that each fit into room.
func (s splitter) cut(pieces []string, text string, room, by int) []string {
	if by > byRune || s.measure(text) <= room {
		return append(pieces, text)
	}
	for unit := range units(text, by) {
		pieces = s.cut(pieces, unit, room, by+1)
	}
	return pieces
}

func units(text string, by int) iter.Seq[string] {
	switch by {
	case byLine:
		return strings.Lines(text)
	case byRune:
		return slices.Values(strings.Split(text, ""))
	}
	return func(yield func(string) bool) {
		// A word ends with a space that no accent sits on.
		start, at, state := 0, 0, -1
		for at < len(text) {
			var grapheme string
			grapheme, _, _, state = uniseg.FirstGraphemeClusterInString(text[at:], state)
			if at += len(grapheme); by == byGrapheme || grapheme == " " || at == len(text) {
				if !yield(text[start:at]) {
					return
				}
				start = at
			}
		}
	}
}

// pack joins neighbouring pieces for as long as they fit into room.
func (s splitter) pack(pieces []string, room int) (packed []string) {
	start, used := 0, 0
	for at, piece := range pieces {
		size := s.measure(piece)
		if used+size > room {
			packed, start, used = append(packed, strings.Join(pieces[start:at], "")), at, 0
		}
		used += size
	}
	return append(packed, strings.Join(pieces[start:], ""))
}
