package roles

import (
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// document is a Markdown file with its front matter.
//
// Much front matter in the wild is not valid YAML, above all for a colon in a
// description. So each key is parsed by itself, and only when it is asked for.
type document struct {
	fields map[string]*field
	body   string
}

// field is one top-level key, with the lines that continue it.
type field struct {
	key  string
	line int
	raw  string
}

// parseDocument accepts any key, but a slip in one of strict is an error: such
// a key limits the role, and must not be passed over.
func parseDocument(text string, strict ...string) (document, error) {
	lines := strings.Split(text, "\n")
	first := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) != "" })
	if first < 0 || strings.TrimSpace(lines[first]) != "---" {
		return document{body: strings.TrimSpace(text)}, nil
	}
	doc := document{fields: map[string]*field{}}
	var last *field
	var lastLines []string
	finish := func() {
		if last != nil {
			last.raw = strings.Join(lastLines, "\n")
		}
	}
	margin := ""
	for i := first + 1; i < len(lines); i++ {
		if last == nil {
			margin = lines[i][:len(lines[i])-len(strings.TrimLeftFunc(lines[i], unicode.IsSpace))]
		}
		line := strings.TrimRightFunc(strings.TrimPrefix(lines[i], margin), unicode.IsSpace)
		if bare := strings.TrimSpace(line); last != nil && takesOneLine(lastLines[0]) && startsWithKey(bare, strict) {
			line = bare // indented by mistake
		}
		word := line[:len(line)-len(strings.TrimLeftFunc(line, isKeyRune))]
		key, rest := foldKey(word), strings.TrimSpace(line[len(word):])
		switch {
		case line == "---" || line == "...":
			finish()
			doc.body = strings.TrimSpace(strings.Join(lines[i+1:], "\n"))
			return doc, nil
		case key != "" && strings.HasPrefix(rest, ":"):
			finish()
			last, lastLines = &field{key: word, line: i + 1}, []string{strings.TrimSpace(rest[1:])}
			if earlier, twice := doc.fields[key]; !twice {
				doc.fields[key] = last
			} else if slices.Contains(strict, key) {
				return doc, faultAt(i+1, "%s is already set on line %d", word, earlier.line)
			}
		case strings.HasPrefix(line, "#") || last == nil && line == "":
		case last == nil || slices.Contains(strict, key) && (word == strings.ToLower(word) || !strings.EqualFold(last.key, "description")):
			return doc, faultAt(i+1, `expected "key: value", not %q`, line)
		default:
			lastLines = append(lastLines, line)
		}
	}
	return doc, faultAt(first+1, "the front matter that starts here has no closing ---")
}

// takesOneLine tells a value that is complete from one that opens a block.
func takesOneLine(value string) bool { return value != "" && !strings.Contains("|>{[\"'", value[:1]) }

func startsWithKey(line string, keys []string) bool {
	key, _, found := strings.Cut(line, ":")
	return found && slices.Contains(keys, foldKey(key))
}

func isKeyRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_'
}

// foldKey makes allowed-tools, allowed_tools and AllowedTools one key.
func foldKey(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

// field returns the first of keys that is set, or nil.
func (d document) field(keys ...string) *field {
	for _, key := range keys {
		if f := d.fields[key]; f != nil {
			return f
		}
	}
	return nil
}

func (f *field) node() (*yaml.Node, error) {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte("key: "+strings.ReplaceAll(f.raw, "\t", "  ")), &root); err != nil {
		cause := err.Error()
		return nil, faultAt(f.line, "%s is not valid YAML: %s", f.key, cause[strings.LastIndex(cause, ": ")+2:])
	}
	return root.Content[0].Content[1], nil
}

// text is the value on one line: as YAML reads it, or else as it was written.
func (f *field) text() string {
	if f == nil {
		return ""
	}
	text := f.raw
	if node, err := f.node(); err == nil && node.Kind == yaml.ScalarNode {
		text = node.Value
		if node.Tag == "!!null" {
			text = ""
		}
	}
	return strings.Join(strings.Fields(text), " ")
}

func (f *field) flag() (bool, error) {
	switch strings.ToLower(f.text()) {
	case "true", "yes", "on":
		return true, nil
	case "", "false", "no", "off":
		return false, nil
	}
	return false, faultAt(f.line, "%s must be true or false, not %q", f.key, f.text())
}
