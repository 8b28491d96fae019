package panels

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"freegent/panels/terminal"
)

// keymap is the key table with the user's changes.
type keymap struct {
	bindings map[string][]binding
	keys     map[action][]string
}

// newKeymap applies rebound, which maps actions to keys with commas between.
// A key given there is taken from the actions that have it by default. An
// entry that is wrong is left out, and described in problems.
func newKeymap(rebound map[string]string) (k keymap, problems []string) {
	k = keymap{bindings: map[string][]binding{}, keys: map[action][]string{}}
	taken := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(rebound)) {
		keys, err := parseRebinding(action(name), rebound[name])
		if err != nil {
			problems = append(problems, fmt.Sprintf("keys.%s is ignored: %v", name, err))
			continue
		}
		k.keys[action(name)] = keys
		for _, key := range keys {
			taken[key] = true
		}
	}
	for _, group := range keyTable {
		for _, b := range group.bindings {
			if _, ok := k.keys[b.action]; !ok {
				k.keys[b.action] = slices.DeleteFunc(strings.Fields(b.keys), func(key string) bool { return taken[key] })
			}
			for _, key := range k.keys[b.action] {
				k.bindings[key] = append(k.bindings[key], b)
			}
		}
	}
	return k, problems
}

// DefaultKeys returns each action's keys, as they are unless the user rebinds them.
func DefaultKeys() map[string][]string {
	defaults, _ := newKeymap(nil)
	keys := map[string][]string{}
	for act := range defaults.keys {
		keys[string(act)] = defaults.keys[act]
	}
	return keys
}

// CheckRebinding says what is wrong with an entry of the keys setting.
func CheckRebinding(name, keys string) error {
	_, err := parseRebinding(action(name), keys)
	return err
}

func parseRebinding(act action, list string) (keys []string, err error) {
	if !slices.ContainsFunc(keyTable, func(group keyGroup) bool {
		return slices.ContainsFunc(group.bindings, func(b binding) bool { return b.action == act })
	}) {
		return nil, fmt.Errorf("no action is called %q; `freegent docs keys` lists them", act)
	}
	for written := range strings.SplitSeq(list, ",") {
		if strings.TrimSpace(written) == "" {
			continue
		}
		key, err := terminal.ParseKey(written)
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// label names the action's first key for people, and is empty if it has none.
func (k *keymap) label(act action) string {
	if keys := k.keys[act]; len(keys) > 0 {
		return keyLabel(keys[0])
	}
	return ""
}

// labels is label for all of the action's keys.
func (k *keymap) labels(act action) (labels []string) {
	for _, key := range k.keys[act] {
		labels = append(labels, keyLabel(key))
	}
	return labels
}

func keyLabel(key string) string {
	if utf8.RuneCountInString(key) == 1 {
		return key
	}
	parts := strings.SplitAfter(key, "+")
	for i, part := range parts {
		switch part {
		case "up":
			parts[i] = "↑"
		case "down":
			parts[i] = "↓"
		case "left":
			parts[i] = "←"
		case "right":
			parts[i] = "→"
		case "pgup":
			parts[i] = "PgUp"
		case "pgdown":
			parts[i] = "PgDn"
		default:
			_, size := utf8.DecodeRuneInString(part)
			parts[i] = strings.ToUpper(part[:size]) + part[size:]
		}
	}
	return strings.Join(parts, "")
}
