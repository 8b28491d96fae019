package config

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// statement is a [table] header or a key = value pair, with its place in the
// text. The TOML library keeps neither places nor comments.
type statement struct {
	header bool
	// key is the whole key, and table that of the header above it.
	key, table toml.Key
	line       int
	// start and end bound its whole lines, value and valueEnd its value alone.
	start, value, valueEnd, end int
	// nesting is no less than how deep its keys and brackets go.
	nesting int
}

// scan finds the statements of a text that is known to be valid TOML.
func scan(text string) []statement {
	var statements []statement
	var table toml.Key
	for start, line := 0, 1; start < len(text); {
		s := scanStatement(text, start)
		s.line, s.table = line, table
		if s.valueEnd > 0 {
			s.header = s.value == 0
			source := text[start:s.valueEnd]
			if !s.header {
				source = text[start:s.value] + "0"
			}
			var tree map[string]any
			meta, _ := toml.Decode(source, &tree)
			if keys := meta.Keys(); len(keys) > 0 {
				s.key = keys[len(keys)-1]
			}
			if s.header {
				table = canonical(s.key)
				s.key, s.table = table, table
			} else {
				s.key = canonical(slices.Concat(table, s.key))
			}
			statements = append(statements, s)
		}
		line += strings.Count(text[start:s.end], "\n")
		start = s.end
	}
	return statements
}

// maxNesting is far more than any setting needs. The library's time and memory
// grow with its square, and a repository's file is read before it is trusted.
const maxNesting = 64

// tooDeep returns the line of the first statement that is nested too deeply, or zero.
func tooDeep(text string) int {
	for start := 0; start < len(text); {
		s := scanStatement(text, start)
		if s.nesting > maxNesting {
			return 1 + strings.Count(text[:start], "\n")
		}
		start = s.end
	}
	return 0
}

// scanStatement reads to the first end of line that is outside all strings and
// brackets. For a blank line or a comment it leaves valueEnd zero.
func scanStatement(text string, start int) statement {
	s := statement{start: start, end: len(text)}
	depth, dots, assigned := 0, 0, false
	for i := start; i < len(text); i++ {
		c := text[i]
		switch {
		case c == '\n' && depth == 0:
			s.end = i + 1
			return s
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			continue
		case c == '#':
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment) - 1
			continue
		case assigned && s.value == 0:
			s.value = i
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
		s.valueEnd, s.nesting = i+1, max(s.nesting, depth+dots)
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
