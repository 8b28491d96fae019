package terminal

import (
	"reflect"
	"strings"
	"testing"
	"unicode"
)

func named(names ...string) (events []Event) {
	for _, name := range names {
		events = append(events, Key{Name: name})
	}
	return events
}

var decodings = map[string][]Event{
	"aÉ 界":                          {Key{"a", "a"}, Key{"É", "É"}, Key{"space", " "}, Key{"界", "界"}},
	"\r\n\t\x7f\b\x03\x1f\x00":      named("enter", "ctrl+j", "tab", "backspace", "backspace", "ctrl+c", "ctrl+_", "ctrl+space"),
	"\x1b":                          named("esc"),
	"\x1b\x1b":                      named("esc", "esc"),
	"\x1bm\x1b\r\x1b\x7f":           named("alt+m", "alt+enter", "alt+backspace"),
	"\x1bX\x1b_\x1bP\r":             named("alt+x", "alt+_", "alt+p", "enter"),
	"\x1b]\r":                       named("alt+]", "enter"),
	"\x1b[A\x1bOB\x1b[1;5C\x1b[Z":   named("up", "down", "ctrl+right", "shift+tab"),
	"\x1b[5~\x1b[3;5~\x1bOQ\x1b[[D": named("pgup", "ctrl+delete", "f2", "f4"),
	"\x1b[13;2u\x1b[27;2;13~":       named("shift+enter", "shift+enter"),
	"\x1b[27u\x1b[99;133u":          named("esc", "ctrl+c"),
	"\x1b[1089::99;5u\x1b[57414u":   named("ctrl+c", "enter"),
	"\x1b[27;6;95~\x1b[45:95;6u":    named("ctrl+_", "ctrl+_"),
	"\x1b[27;2;1046~\x1b[57400u":    {Key{"Ж", "Ж"}, Key{"1", "1"}},
	"\x1b[<0;3;4M\x1b[<32;4;4M\x1b[<0;4;4m\x1b[<65;1;1M\x1b[<2;1;1M": {
		Mouse{Press, 2, 3}, Mouse{Drag, 3, 3}, Mouse{Release, 3, 3}, Mouse{WheelDown, 0, 0},
	},
	"\x1b]11;rgb:ffff/ffff/dddd\x1b\\\x1b]11;rgb:1e/1e/2e\a": {Background{Light: true}, Background{}},
	"\x1b[200~a\r\x1b[A\x03\x1b[201~\r":                      {Paste("a\r\x1b[A\x03"), Key{Name: "enter"}},
	"\x1b[200~\x1b[201~\x1b[200~cut short":                   {Paste(""), Paste("cut short")},
	"\x1b[?62;22c\x1b[12;40R\x1b[I\xff\u009b\r":              named("enter"),
}

func decodeIn(input string, size int) (events []Event) {
	var d decoder
	for ; len(input) > size; input = input[size:] {
		events = append(events, d.feed([]byte(input[:size]))...)
	}
	return append(append(events, d.feed([]byte(input))...), d.flush()...)
}

func TestDecoding(t *testing.T) {
	for input, want := range decodings {
		for size := 1; size <= len(input); size++ {
			if got := decodeIn(input, size); !reflect.DeepEqual(got, want) {
				t.Fatalf("%q in reads of %d bytes gave %v, want %v", input, size, got, want)
			}
		}
	}
}

func FuzzDecoder(f *testing.F) {
	for input := range decodings {
		f.Add(input, uint8(2))
	}
	f.Fuzz(func(t *testing.T, input string, size uint8) {
		whole := decodeIn(input, len(input))
		if split := decodeIn(input, int(size)+1); !reflect.DeepEqual(split, whole) {
			t.Fatalf("split: %v, whole: %v", split, whole)
		}
		for _, event := range whole {
			if key, ok := event.(Key); ok && (key.Name == "" || strings.ContainsFunc(key.Name+key.Text, unicode.IsControl)) {
				t.Fatalf("%q is no key", key)
			}
		}
	})
}

func TestKeysAsPeopleWriteThem(t *testing.T) {
	for written, want := range map[string]string{
		"Ctrl+T": "ctrl+t", " Alt + Ctrl + PgDn ": "ctrl+alt+pgdown", "F5": "f5", "Shift+Enter": "shift+enter",
		"shift+g": "G", "+": "+", "ctrl++": "ctrl++", "Escape": "esc", "ctrl+space": "ctrl+space",
		"": "", "ctrl+": "", "hyper+x": "", "f99": "",
	} {
		if got, err := ParseKey(written); got != want || (err != nil) != (want == "") {
			t.Errorf("ParseKey(%q) = %q, %v; want %q", written, got, err, want)
		}
	}
}
