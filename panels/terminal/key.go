package terminal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// modifiers holds the bits that xterm and kitty report, less one.
type modifiers int

const (
	shift modifiers = 1 << iota
	alt
	ctrl
	super
)

func (m modifiers) key(name string) Key {
	if m&shift != 0 {
		name = "shift+" + name
	}
	if m&alt != 0 {
		name = "alt+" + name
	}
	if m&ctrl != 0 {
		name = "ctrl+" + name
	}
	return Key{Name: name}
}

// The kitty keyboard protocol numbers the keypad from keypadStart.
const (
	keypadStart = 57399
	keypadKeys  = "0 1 2 3 4 5 6 7 8 9 . / * - + enter = , left right up down pgup pgdown home end insert delete"
)

// keyOfCode names the key that sends a character or has its number.
func keyOfCode(code rune, held modifiers) Event {
	switch {
	case code == '\r':
		return held.key("enter")
	case code == '\t':
		return held.key("tab")
	case code == escape:
		return held.key("esc")
	case code == 0x7f || code == '\b':
		return held.key("backspace")
	case code == 0:
		return (held | ctrl).key("space")
	case code < ' ':
		return (held | ctrl).key(string(unicode.ToLower(code + '@')))
	case unicode.IsControl(code) || !utf8.ValidRune(code):
		return nil
	}
	key := (held &^ shift).key(string(unicode.ToLower(code)))
	if code == ' ' {
		key = (held &^ shift).key("space")
	}
	if held&(ctrl|alt) == 0 {
		key.Text = string(code)
		if code != ' ' {
			key.Name = key.Text
		}
	}
	return key
}

// keyOfSequence names the key of an xterm or kitty control sequence.
func keyOfSequence(parameters string, last byte) Event {
	number := parameter(parameters, 0, 0)
	held := modifiers(max(0, parameter(parameters, 1, 0)-1))
	if held&super != 0 {
		return nil
	}
	switch {
	case parameters == "[" && last >= 'A' && last <= 'E':
		return Key{Name: "f" + strconv.Itoa(int(last-'A')+1)}
	case last == 'u' && number > 0:
		if keypad := strings.Fields(keypadKeys); number >= keypadStart && number < keypadStart+len(keypad) {
			if name := keypad[number-keypadStart]; len(name) > 1 {
				return held.key(name)
			}
			number = int(keypad[number-keypadStart][0])
		}
		if unicode.Is(unicode.Co, rune(number)) {
			return nil
		}
		if shifted := parameter(parameters, 0, 1); shifted != 0 && held&shift != 0 {
			number = shifted
		}
		// On a Cyrillic layout, say, Ctrl+C is known by its place on the keyboard.
		if latin := parameter(parameters, 0, 2); latin != 0 && number > unicode.MaxASCII {
			number = latin
		}
		return keyOfCode(rune(number), held)
	case last == '~' && number == 27:
		return keyOfCode(rune(parameter(parameters, 2, 0)), held)
	case last == '~' && number < len(numberedKeys) && numberedKeys[number] != "":
		return held.key(numberedKeys[number])
	case last == 'Z':
		return shift.key("tab")
	case int(last) < len(letteredKeys) && letteredKeys[last] != "" && number <= 1:
		return held.key(letteredKeys[last])
	}
	return nil
}

var numberedKeys = [...]string{
	1: "home", 2: "insert", 3: "delete", 4: "end", 5: "pgup", 6: "pgdown", 7: "home", 8: "end",
	11: "f1", 12: "f2", 13: "f3", 14: "f4", 15: "f5", 17: "f6", 18: "f7", 19: "f8", 20: "f9", 21: "f10", 23: "f11", 24: "f12",
}

var letteredKeys = [...]string{
	'A': "up", 'B': "down", 'C': "right", 'D': "left", 'F': "end", 'H': "home", 'M': "enter",
	'P': "f1", 'Q': "f2", 'R': "f3", 'S': "f4",
}

// ParseKey turns a key as people write it, such as "Alt+Ctrl+PgDn", into a Key's Name.
func ParseKey(written string) (string, error) {
	var held modifiers
	name := strings.TrimSpace(written)
	for {
		modifier, rest, _ := strings.Cut(name, "+")
		bit := map[string]modifiers{"shift": shift, "alt": alt, "ctrl": ctrl}[strings.ToLower(strings.TrimSpace(modifier))]
		if bit == 0 || rest == "" {
			break
		}
		held, name = held|bit, strings.TrimSpace(rest)
	}
	if code, size := utf8.DecodeRuneInString(name); size > 0 && size == len(name) {
		if held&shift != 0 {
			code = unicode.ToUpper(code)
		}
		if key, ok := keyOfCode(code, held).(Key); ok {
			return key.Name, nil
		}
	}
	name = strings.ToLower(name)
	aliases := map[string]string{
		"pgdn": "pgdown", "pagedown": "pgdown", "pageup": "pgup", "escape": "esc", "return": "enter", "del": "delete",
	}
	if alias, ok := aliases[name]; ok {
		name = alias
	}
	if name == "" || !slices.Contains(slices.Concat(numberedKeys[:], letteredKeys[:], []string{"tab", "esc", "backspace", "space"}), name) {
		return "", fmt.Errorf("%q is not a key: write one like ctrl+t, alt+m, f5 or pgup", written)
	}
	return held.key(name).Name, nil
}
