package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// edit gives key a value in valid TOML text, or removes it if value is nil.
// Every other byte stays as it was.
func edit(text string, key toml.Key, value any) string {
	newline := "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	statements := scan(text)
	for _, s := range statements {
		switch {
		case s.header || !hasPrefix(key, s.key):
		case len(key) > len(s.key):
			inline, _ := literal(text[s.value:s.valueEnd]).(map[string]any)
			return text[:s.value] + encode(setInline(inline, key, len(s.key), value)) + text[s.valueEnd:]
		case value != nil:
			return text[:s.value] + encode(value) + text[s.valueEnd:]
		case strings.Contains(text[s.valueEnd:s.end], "#"):
			return text[:s.start] + strings.TrimLeft(text[s.valueEnd:], " \t")
		default:
			return text[:s.start] + text[s.end:]
		}
	}
	if value == nil {
		return text
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		return edit(text+newline, key, value)
	}

	parent := key[:len(key)-1]
	pair := func(table toml.Key) string { return key[len(table):].String() + " = " + encode(value) + newline }
	for _, s := range slices.Backward(statements) {
		// TOML lets no header reopen a table that dotted keys have made.
		dotted := !s.header && len(s.table) < len(parent) && hasPrefix(s.key, parent)
		if dotted || slices.Equal(s.table, parent) {
			return text[:s.end] + pair(s.table) + text[s.end:]
		}
	}
	if len(parent) > 0 {
		if text != "" {
			text += newline
		}
		return text + "[" + parent.String() + "]" + newline + pair(parent)
	}
	if len(statements) == 0 {
		return text + pair(nil)
	}
	// The comments right above the first table belong to it.
	at := statements[0].start
	for at > 0 {
		above := strings.LastIndexByte(text[:at-1], '\n') + 1
		if !strings.HasPrefix(strings.TrimSpace(text[above:at]), "#") {
			break
		}
		at = above
	}
	return text[:at] + pair(nil) + newline + text[at:]
}

// setInline sets key in the inline table that its first depth parts name.
func setInline(table map[string]any, key toml.Key, depth int, value any) map[string]any {
	if table == nil {
		table = map[string]any{}
	}
	name := key[depth]
	for written := range table {
		if hasPrefix(key, canonical(append(slices.Clone(key[:depth]), written))) {
			name = written
		}
	}
	if depth < len(key)-1 {
		inner, _ := table[name].(map[string]any)
		value = setInline(inner, key, depth+1, value)
	}
	table[name] = value
	if value == nil {
		delete(table, name)
	}
	return table
}

// encode writes a value as TOML, on one line.
func encode(value any) string {
	if table, ok := value.(map[string]any); ok {
		var pairs []string
		for _, name := range slices.Sorted(maps.Keys(table)) {
			pairs = append(pairs, toml.Key{name}.String()+" = "+encode(table[name]))
		}
		return "{ " + strings.Join(pairs, ", ") + " }"
	}
	line, err := toml.Marshal(map[string]any{"v": value})
	if err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSpace(strings.TrimPrefix(string(line), "v = "))
}
