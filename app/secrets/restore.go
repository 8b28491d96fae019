package secrets

import (
	"fmt"
	"strings"
)

// placeWidth is how much of the text on each side fixes a mask's place.
const placeWidth = 64

// Restore returns what to write for a file that holds original, which the
// model saw masked and wants to read as changed.
//
// A mask gets its value back only in the place where the file has it: after
// the same name and, in an address, before the same host. Anywhere else it is
// an error, for the model could move a secret to where it is shown or sent.
func (m *Masker) Restore(original, changed string) (string, error) {
	t := m.table.Load()
	values := t.valuesByPlace(original)
	var restored strings.Builder
	from := 0
	for at := range occurrences(changed, maskStart) {
		mask := t.maskAt(changed[at:])
		if mask == "" {
			continue
		}
		place := t.placeOf(changed, at, mask)
		if len(values[place]) == 0 {
			return "", fmt.Errorf("line %d: %s stands for a secret that you can't see, and can't be copied, moved or renamed. "+
				"Keep the line that has it as you read it, or remove it. Elsewhere, read the value from its variable, or ask the user to fill it in",
				strings.Count(changed[:at], "\n")+1, mask)
		}
		restored.WriteString(changed[from:at])
		restored.WriteString(values[place][0])
		values[place], from = values[place][1:], at+len(mask)
	}
	restored.WriteString(changed[from:])
	return restored.String(), nil
}

// valuesByPlace lists what lies behind each mask in the masked text. A mask
// that is in the file itself, as in an exported chat, stands for itself.
func (t *table) valuesByPlace(original string) map[string][]string {
	masked, spans := t.mask(original)
	hidden := map[int]string{}
	shift := 0
	for _, s := range spans {
		hidden[s.start+shift] = original[s.start:s.end]
		shift += len(s.mask) - (s.end - s.start)
	}
	values := map[string][]string{}
	for at := range occurrences(masked, maskStart) {
		if mask := t.maskAt(masked[at:]); mask != "" {
			value, isSecret := hidden[at]
			if !isSecret {
				value = mask
			}
			place := t.placeOf(masked, at, mask)
			values[place] = append(values[place], value)
		}
	}
	return values
}

// placeOf is a mask with the text around it, less the spacing, quotes, comment
// sign and "export" that a model may tidy without moving anything.
func (t *table) placeOf(text string, at int, mask string) string {
	before := text[max(0, at-4*placeWidth):at]
	before = before[strings.LastIndexAny(before, "\r\n")+1:]
	before = strings.TrimPrefix(strings.TrimLeft(before, "# \t\ufeff"), "export ")
	ignored := " \t\"'"
	if strings.ContainsAny(t.valueOf[mask], " \t#$\\\"'`") {
		ignored = " \t" // other quotes would change this value's meaning
	}
	before = strings.Map(func(r rune) rune {
		if strings.ContainsRune(ignored, r) {
			return -1
		}
		return r
	}, before)

	after := text[at+len(mask):]
	after = after[:min(len(after), 4*placeWidth)]
	if end := strings.IndexAny(after, " \t\r\n\"'/"); end >= 0 {
		after = after[:end]
	}
	return before[max(0, len(before)-placeWidth):] + mask + after
}
