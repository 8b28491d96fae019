package harness

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"
)

// Type sends text as if it were typed. It may hold any bytes.
func (t *Terminal) Type(text string) {
	t.t.Helper()
	_ = t.master.SetWriteDeadline(time.Now().Add(Timeout)) // a closed terminal fails below
	if _, err := t.master.WriteString(text); err != nil {
		t.t.Fatalf("typing: %v\n%s", err, t)
	}
}

// Paste pastes as a terminal does: with returns for line breaks, and bracketed
// if the program has asked for that.
func (t *Terminal) Paste(text string) {
	t.t.Helper()
	text = strings.ReplaceAll(text, "\n", "\r")
	if t.Mode(ModePaste) {
		text = "\x1b[200~" + text + "\x1b[201~"
	}
	t.Type(text)
}

// Press presses keys by name, in any letter case: "Enter", "Esc", "q", "F2",
// "PgUp", "Ctrl+C", "Alt+M", "Shift+Enter", "Ctrl+Left".
//
// They are sent as xterm sends them, but for Esc, which takes its kitty form
// where the program has asked for that: a bare ESC would join the next key.
func (t *Terminal) Press(keys ...string) {
	t.t.Helper()
	for _, key := range keys {
		kitty := locked(t.display, func() bool { return t.keyboards > 0 })
		sequence, ok := encodeKey(key, kitty, t.Mode(modeCursorKeys))
		if !ok {
			t.t.Fatalf("no such key: %q", key)
		}
		t.Type(sequence)
	}
}

// The bits of a key's modifiers.
const (
	shift = 1 << iota
	alt
	ctrl
)

var (
	modifiers = map[string]int{"shift": shift, "alt": alt, "ctrl": ctrl}
	// These keys are known by a sequence's last letter, by its number, or as a character.
	letterKeys = map[string]byte{
		"up": 'A', "down": 'B', "right": 'C', "left": 'D', "↑": 'A', "↓": 'B', "→": 'C', "←": 'D',
		"home": 'H', "end": 'F', "f1": 'P', "f2": 'Q', "f3": 'R', "f4": 'S',
	}
	numberKeys = map[string]int{
		"insert": 2, "delete": 3, "pgup": 5, "pgdn": 6, "pgdown": 6,
		"f5": 15, "f6": 17, "f7": 18, "f8": 19, "f9": 20, "f10": 21, "f11": 23, "f12": 24,
	}
	characterKeys = map[string]string{"enter": "\r", "tab": "\t", "esc": "\x1b", "backspace": "\x7f", "space": " "}
)

func encodeKey(key string, kitty, cursorKeys bool) (sequence string, ok bool) {
	name, held := strings.ToLower(key), 0
	for {
		modifier, rest, _ := strings.Cut(name, "+")
		if modifiers[modifier] == 0 {
			break
		}
		name, held = rest, held|modifiers[modifier]
	}
	letter, number := letterKeys[name], numberKeys[name]
	switch {
	case letter != 0 && held != 0:
		return fmt.Sprintf("\x1b[1;%d%c", held+1, letter), true
	case letter >= 'P' || letter != 0 && cursorKeys:
		return "\x1bO" + string(letter), true
	case letter != 0:
		return "\x1b[" + string(letter), true
	case number != 0 && held != 0:
		return fmt.Sprintf("\x1b[%d;%d~", number, held+1), true
	case number != 0:
		return fmt.Sprintf("\x1b[%d~", number), true
	case name == "tab" && held == shift:
		return "\x1b[Z", true
	case name == "esc" && held == 0 && kitty:
		return "\x1b[27u", true
	}

	character, named := characterKeys[name]
	switch {
	case named && held&^alt != 0:
		return fmt.Sprintf("\x1b[%d;%du", character[0], held+1), true
	case named:
	case utf8.RuneCountInString(name) != 1:
		return "", false
	case held == 0:
		character = key
	case held&ctrl != 0 && name[0] < '@': // which has no control character
		return fmt.Sprintf("\x1b[%d;%du", name[0], held+1), true
	case held&ctrl != 0:
		character = string(name[0] & 0x1f)
	case held&shift != 0:
		character = strings.ToUpper(name)
	default:
		character = name
	}
	if held&alt != 0 {
		character = "\x1b" + character
	}
	return character, true
}

// The buttons of a mouse report.
const (
	leftButton = 0
	moving     = 32
	wheelUp    = 64
	wheelDown  = 65
)

func (t *Terminal) mouse(button int, at Point, final byte) {
	t.t.Helper()
	t.Type(fmt.Sprintf("\x1b[<%d;%d;%d%c", button, at.Column+1, at.Row+1, final))
}

// Click clicks the left button.
func (t *Terminal) Click(at Point) {
	t.t.Helper()
	t.Drag(at, at)
}

// Drag moves the pointer with the left button down.
func (t *Terminal) Drag(from, to Point) {
	t.t.Helper()
	t.mouse(leftButton, from, 'M')
	if from != to {
		t.mouse(leftButton|moving, to, 'M')
	}
	t.mouse(leftButton, to, 'm')
}

// Wheel turns the wheel by some notches: up if they are negative.
func (t *Terminal) Wheel(at Point, notches int) {
	t.t.Helper()
	button := wheelDown
	if notches < 0 {
		button, notches = wheelUp, -notches
	}
	for range notches {
		t.mouse(button, at, 'M')
	}
}
