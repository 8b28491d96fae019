// Package tomlscan finds where TOML statements lie, in linear time and without parsing them.
package tomlscan

import "strings"

// Span is the place of a [table] header or a key = value pair.
type Span struct {
	// Value is zero for a header. End follows the last whole line.
	Value, ValueEnd, End int
	// nesting is no less than how deep its keys and brackets go.
	nesting int
}

// maxNesting is far more than any file of ours needs. The library's time and memory
// grow with its square, and a repository's file is read before it is trusted.
const maxNesting = 64

// TooDeep returns the line of the first statement that is nested too deeply, or zero.
func TooDeep(text string) int {
	for start := 0; start < len(text); {
		s := At(text, start)
		if s.nesting > maxNesting {
			return 1 + strings.Count(text[:start], "\n")
		}
		start = s.End
	}
	return 0
}

// At reads to the first end of line that is outside all strings and
// brackets. For a blank line or a comment it leaves ValueEnd zero.
func At(text string, start int) Span {
	s := Span{End: len(text)}
	depth, dots, assigned := 0, 0, false
	for i := start; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '\n' && depth == 0:
			s.End = i + 1
			return s
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			continue
		case c == '#':
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment) - 1
			continue
		case assigned && s.Value == 0:
			s.Value = i
		}
		switch c {
		case '=':
			assigned = true
		case '.':
			dots++
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '"', '\'':
			i = stringEnd(text, i) - 1
		}
		s.ValueEnd, s.nesting = i+1, max(s.nesting, depth+dots)
	}
	return s
}

// stringEnd returns the offset after the string that opens at start.
func stringEnd(text string, start int) int {
	quote := text[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[start:], triple) {
		quote = triple
	}
	for i := start + len(quote); i < len(text); i++ {
		if text[i] == '\\' && quote[0] == '"' {
			i++
		} else if strings.HasPrefix(text[i:], quote) {
			// A long string may itself end in quotes.
			for len(quote) == 3 && strings.HasPrefix(text[i+1:], quote) {
				i++
			}
			return i + len(quote)
		}
	}
	return len(text)
}
