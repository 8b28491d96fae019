package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// Declaration describes a setting, whatever its value.
type Declaration struct {
	// Key has a word in capitals where any name may stand.
	Key, Help string
	// Expects says what values it takes, and Choices lists them where they are few.
	Expects string
	Choices []string
	// Hidden values tend to be tokens.
	Hidden bool
}

func (s *setting) declaration(key string) Declaration {
	d := Declaration{Key: key, Help: s.help, Expects: s.expects(), Choices: s.choices, Hidden: s.hidden}
	if s.kind == toggle {
		d.Choices = []string{"true", "false"}
	}
	return d
}

// Declarations lists every setting.
func Declarations() []Declaration {
	all := make([]Declaration, len(table))
	for i := range table {
		all[i] = table[i].declaration(table[i].key)
	}
	return all
}

// Describe returns the setting that the user named, under its proper key, and
// the value as Set would save it: "" for the default.
func Describe(name, typed string) (_ Declaration, shown string, _ error) {
	row, key, value, err := parseSetting(name, typed)
	if err != nil {
		return Declaration{}, "", err
	}
	return row.declaration(key.String()), format(value), nil
}

// parseSetting reads a key and a value as they are typed. An empty value is nil.
func parseSetting(name, typed string) (row *setting, key toml.Key, value any, _ error) {
	path, err := parseKey(name)
	if err != nil {
		return nil, nil, nil, err
	}
	if row, key = find(path); row == nil {
		return nil, nil, nil, unknownKey(path)
	}
	if strings.TrimSpace(typed) != "" {
		if value, err = row.parse(typed); err != nil {
			return nil, nil, nil, fmt.Errorf("%s %w", key, err)
		}
	}
	return row, key, value, nil
}

// JoinWords makes a value of a command's arguments. Several of them are the
// items of a list as they stand, spaces and all, unless they spell one.
func JoinWords(name string, words []string) string {
	row, _, _, _ := parseSetting(name, "")
	spelt := slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "[") || strings.HasSuffix(word, ",") })
	// A command or a path is one item whatever spaces it has.
	isWhole := row != nil && (strings.HasSuffix(row.key, ".commands") || strings.HasSuffix(row.key, ".escalate") || strings.HasSuffix(row.key, ".paths"))
	if row != nil && row.kind == textList && !spelt && (len(words) > 1 || len(words) == 1 && words[0] != "" && isWhole) {
		return encode(words)
	}
	return strings.Join(words, " ")
}

// Table returns the settings in force under a name such as sandbox.
func (c *Config) Table(name string) []Entry {
	return slices.DeleteFunc(c.List(), func(entry Entry) bool {
		return !strings.HasPrefix(strings.ToLower(entry.Key), strings.ToLower(name)+".")
	})
}
