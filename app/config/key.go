package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

func isPlaceholder(part string) bool { return part[0] >= 'A' && part[0] <= 'Z' }

// find returns the setting that path names, and path in the table's own
// letter case. With a nil setting, a non-nil key is a table of settings.
func find(path toml.Key) (row *setting, key toml.Key) {
	for i := range table {
		rest, matched := table[i].key, make(toml.Key, 0, 4)
		for _, given := range path {
			var part string
			part, rest, _ = strings.Cut(rest, ".")
			if part != "" && given != "" && isPlaceholder(part) {
				matched = append(matched, given)
			} else if part != "" && strings.EqualFold(part, given) {
				matched = append(matched, part)
			} else {
				break
			}
		}
		if len(matched) == len(path) {
			if rest == "" {
				return &table[i], matched
			}
			key = matched
		}
	}
	return nil, key
}

// parseKey reads a key as it is typed after /set.
func parseKey(typed string) (toml.Key, error) {
	typed = strings.TrimSpace(typed)
	if len(typed) > 3 && strings.EqualFold(typed[:3], "fg_") {
		typed = typed[3:]
	}
	var tree map[string]any
	meta, err := toml.Decode(typed+" = 0", &tree)
	if err != nil || len(meta.Keys()) == 0 || strings.ContainsAny(typed, "=\r\n") {
		return nil, fmt.Errorf("%q is not the name of a setting; `freegent config get` lists them", typed)
	}
	return meta.Keys()[len(meta.Keys())-1], nil
}

// unknownKey explains a path that names no setting.
func unknownKey(path toml.Key) error {
	last := strings.ToLower(path[len(path)-1])
	if slices.Contains([]string{"key", "api_key", "apikey"}, last) {
		return fmt.Errorf("%s is not a setting: keys go in the credentials file or the environment, and providers.NAME.key_env names the variable", path)
	}
	// A plain key that is added at the end of a file lands in the last table.
	if row, key := find(toml.Key{last}); row != nil && len(path) > 1 {
		return fmt.Errorf("%s is not a setting: move %s above the first [table]", path, key)
	}
	return fmt.Errorf("%s is not a setting; the nearest is %s", path, nearest(path))
}

// nearest returns the right key that is most like path, with path's own names
// in place of the placeholders.
func nearest(path toml.Key) string {
	given := strings.ToLower(path.String())
	given = given[:min(len(given), 200)]
	best, least := "", 0
	for _, row := range table {
		candidate := row.keyLike(path)
		name := strings.ToLower(candidate.String())
		distance := editDistance(given, name)
		if len(given) > 3 && (strings.Contains(name, given) || strings.Contains(given, name)) {
			distance = min(distance, 2)
		}
		if best == "" || distance < least {
			best, least = candidate.String(), distance
		}
	}
	return best
}

// keyLike returns the setting's key with path's own names in place of the placeholders.
func (s *setting) keyLike(path toml.Key) toml.Key {
	key := toml.Key(strings.Split(s.key, "."))
	for i := range min(len(path), len(key)) {
		if isPlaceholder(key[i]) {
			key[i] = path[i]
		}
	}
	return key
}

func editDistance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

func hasPrefix(key, prefix toml.Key) bool {
	return len(prefix) <= len(key) && slices.Equal(key[:len(prefix)], prefix)
}

// canonical gives as much of path as the table knows the table's letter case.
func canonical(path toml.Key) toml.Key {
	for known := len(path); known > 0; known-- {
		if _, key := find(path[:known]); key != nil {
			return append(key, path[known:]...)
		}
	}
	return path
}
