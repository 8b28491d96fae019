package config

import (
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"freegent/app/config/tomlscan"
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
}

// scan finds the statements of a text that is known to be valid TOML.
func scan(text string) []statement {
	var statements []statement
	var table toml.Key
	for start, line := 0, 1; start < len(text); {
		span := tomlscan.At(text, start)
		s := statement{line: line, table: table, start: start, value: span.Value, valueEnd: span.ValueEnd, end: span.End}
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
