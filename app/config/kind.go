package config

import (
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
)

// kind is the type of a setting. Its text completes "must be".
type kind string

const (
	text     kind = "text in quotes"
	address  kind = "an http or https address"
	variable kind = "a variable's name"
	count    kind = "a whole number, 0 or more"
	toggle   kind = "true or false"
	textList kind = `a list such as ["a", "b"]`
	portList kind = "a list of ports such as [5432]"
	keyList  kind = "a key, or a list of keys"
)

// expects says what values the setting takes.
func (s *setting) expects() string {
	if last := len(s.choices) - 1; last > 0 {
		return strings.Join(s.choices[:last], ", ") + " or " + s.choices[last]
	}
	return string(s.kind)
}

// convert turns a value as TOML decodes it into the type of its Settings
// field. The error does not repeat the value, which may be a misplaced key.
func (s *setting) convert(raw any) (any, error) {
	var value any
	ok := false
	word, isText := raw.(string)
	switch s.kind {
	case text:
		if s.choices != nil {
			word = strings.ToLower(strings.TrimSpace(word))
		}
		value, ok = word, isText && (s.choices == nil || word == "" && s.preset == nil || slices.Contains(s.choices, word))
	case address:
		word = strings.TrimSpace(word)
		value, ok = word, IsAddress(word)
	case variable:
		word = strings.TrimPrefix(strings.TrimSpace(word), "$")
		value, ok = word, isVariable(word)
	case count:
		value, ok = number(raw, 0, math.MaxInt32)
	case toggle:
		value, ok = raw.(bool)
	case textList:
		value, ok = listOf(raw, asText)
	case portList:
		value, ok = listOf(raw, func(raw any) (int, bool) { return number(raw, 1, math.MaxUint16) })
	case keyList:
		value, ok = word, isText
		if keys, isList := listOf(raw, asText); isList {
			value, ok = strings.Join(keys, ","), true
		}
	}
	if !ok {
		return nil, fmt.Errorf("must be %s", s.expects())
	}
	return value, nil
}

// parse reads a value as it is typed after /set, where quotes and brackets
// are optional.
func (s *setting) parse(typed string) (any, error) {
	typed = strings.TrimSpace(typed)
	if value, err := s.convert(literal(typed)); err == nil {
		return value, nil
	}
	words := strings.Fields(strings.NewReplacer(",", " ", "[", " ", "]", " ").Replace(typed))
	items := make([]any, len(words))
	for i, word := range words {
		items[i] = strings.Trim(word, `"'`)
		if s.kind == portList {
			items[i] = literal(word)
		}
	}
	switch s.kind {
	case textList, portList:
		return s.convert(items)
	case toggle:
		switch strings.ToLower(typed) {
		case "true", "on", "yes":
			return true, nil
		case "false", "off", "no":
			return false, nil
		}
	}
	return s.convert(typed)
}

// literal returns the TOML value that typed is, or nil.
func literal(typed string) any {
	// Inside an array, what follows a value can't be dropped as a comment.
	var line map[string]any
	if _, err := toml.Decode("values = ["+typed+"]", &line); err == nil && len(line) == 1 {
		if values, _ := line["values"].([]any); len(values) == 1 {
			return values[0]
		}
	}
	return nil
}

// format writes a converted value for people to read.
func format(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case []string:
		return strings.Join(value, ", ")
	case []int:
		words := make([]string, len(value))
		for i, port := range value {
			words[i] = strconv.Itoa(port)
		}
		return strings.Join(words, ", ")
	}
	return fmt.Sprint(value)
}

// IsAddress reports whether text is a whole http or https address.
func IsAddress(text string) bool {
	parsed, err := url.Parse(text)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != ""
}

func isVariable(name string) bool {
	for i, c := range name {
		if c != '_' && (c < 'A' || c > 'Z') && (c < 'a' || c > 'z') && (i == 0 || c < '0' || c > '9') {
			return false
		}
	}
	return name != ""
}

func asText(raw any) (string, bool) {
	word, ok := raw.(string)
	return word, ok
}

func number(raw any, least, most int64) (int, bool) {
	n, ok := raw.(int64)
	return int(n), ok && least <= n && n <= most
}

func listOf[T any](raw any, item func(any) (T, bool)) ([]T, bool) {
	items, ok := raw.([]any)
	list := make([]T, len(items))
	for i := 0; ok && i < len(items); i++ {
		list[i], ok = item(items[i])
	}
	return list, ok
}
