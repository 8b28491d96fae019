// Package style is styled text for a terminal: spans and lines that say what
// their text means, themes that give each meaning a colour, layout by
// grapheme, and the sanitiser.
//
// Text from users, models, files and commands becomes a Line through Label,
// Lines, Exact or Output, and plain text through Clean. Everything else here
// takes it that a span holds only printable characters.
package style

import (
	"slices"
	"strings"
)

// Style is a foreground, a background and attributes. Combine at most one
// foreground and one background with |, as in Accent|Bold|OnMarked, and use
// Over where there may be two.
type Style uint64

// Foregrounds.
const (
	Plain Style = iota
	Muted       // secondary text: hints, times, line numbers
	Faint       // borders and rules
	Accent
	Success
	Warning
	Error
	User // the author of a message
	Heading
	Link
	Code
	Added
	Removed
	Keyword
	Type
	Function
	String
	Number
	Comment
	foregrounds
)

// Backgrounds. Where a theme has no colour for one, it uses reverse video for
// those that must be seen, and nothing for the others.
const (
	OnBar      Style = (iota + 1) << backgroundShift // the status bar
	OnMarked                                         // the row under a panel's marker
	OnSelected                                       // text selected with the mouse
	OnMatch
	OnCurrentMatch
	OnAdded
	OnRemoved
	OnAddedWord
	OnRemovedWord
	backgrounds = iota + 1
)

// Attributes.
const (
	Bold Style = 1 << (iota + 2*backgroundShift)
	Dim
	Italic
	Underline
	Strike
	Reverse
	// Margin marks gutters and padding, which copying and searching pass over.
	Margin
	// wrapped marks a span of a row that Wrap broke, and wrappedAtSpace one
	// where the break took the place of a space.
	wrapped
	wrappedAtSpace
)

// A colour is a meaning from above, or a program's own choice with one of these flags.
const (
	paletteColour   = 1 << 24
	rgbColour       = 1 << 25
	backgroundShift = 26
	foregroundMask  = Style(1)<<backgroundShift - 1
	backgroundMask  = foregroundMask << backgroundShift
)

// Over returns s with the colours that it lacks taken from base, and the
// attributes of both.
func (s Style) Over(base Style) Style {
	if s&foregroundMask != 0 {
		base &^= foregroundMask
	}
	if s&backgroundMask != 0 {
		base &^= backgroundMask
	}
	return s | base
}

// Span is a run of printable text in one style.
type Span struct {
	Text  string
	Style Style
}

// Line is one row of text. Lines are shared with caches, so no function here
// changes the one that it is given.
type Line []Span

// String returns the text without its styles.
func (l Line) String() string {
	if len(l) == 1 {
		return l[0].Text
	}
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.Text)
	}
	return text.String()
}

// Under returns the line with base showing wherever a span sets nothing else.
func (l Line) Under(base Style) Line {
	styled := make(Line, len(l))
	for i, span := range l {
		styled[i] = Span{span.Text, span.Style.Over(base)}
	}
	return styled
}

// Paint returns the line with top laid over the bytes from start to end of its String.
func (l Line) Paint(start, end int, top Style) Line {
	painted := make(Line, 0, len(l)+2)
	for _, span := range l {
		from := min(max(start, 0), len(span.Text))
		to := min(max(end, from), len(span.Text))
		painted = painted.add(span.Text[:from], span.Style)
		painted = painted.add(span.Text[from:to], top.Over(span.Style))
		painted = painted.add(span.Text[to:], span.Style)
		start, end = start-len(span.Text), end-len(span.Text)
	}
	return painted
}

// Break returns what stood between this row and the next before Wrap: a line
// break, a space or nothing.
func (l Line) Break() string {
	for _, span := range l {
		switch {
		case span.Style&wrappedAtSpace != 0:
			return " "
		case span.Style&wrapped != 0:
			return ""
		}
	}
	return "\n"
}

func (l Line) add(text string, style Style) Line {
	if text == "" {
		return l
	}
	return append(l, Span{text, style})
}

// Unwrapped returns the row as a line of its own, for one that is set beside others.
func (l Line) Unwrapped() Line {
	line := slices.Clone(l)
	for i := range line {
		line[i].Style &^= wrapped | wrappedAtSpace
	}
	return line
}
