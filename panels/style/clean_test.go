package style

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

var dirty = map[string]struct{ text, clean string }{
	"plain":              {"a\tb\nc 世界 👨‍👩‍👧\n", "a\tb\nc 世界 👨‍👩‍👧\n"},
	"CRLF":               {"a\r\nb\r\n", "a\nb\n"},
	"other screen":       {"a\x1b[?1049hb", "ab"},
	"clipboard, bell":    {"a\x1b]52;c;aGk=\ab", "ab"},
	"link":               {"\x1b]8;;http://x\x1b\\label\x1b]8;;\x1b\\", "label"},
	"unended string":     {"a\x1b]0;title\nb", "a\nb"},
	"graphics":           {"a\x1b_Ga=d\x1b\\b", "ab"},
	"character set":      {"a\x1b(0b\x1bcc", "abc"},
	"cut sequence":       {"a\x1b[3", "a"},
	"eight-bit controls": {"a\u009b2J\x9bb", "a2J\ufffdb"},
	"progress":           {"10%\r50%\r100%\r\ndone", "100%\ndone"},
	"erased progress":    {"50%\r\x1b[K\n1\x1b[1G2", "\n2"},
	"erase after text":   {"match\x1b[K rest", "match rest"},
	"backspace":          {"\bN\bNé\be", "Ne"},
	"direction":          {"a\u202eb\u2066c\u200fd", "abcd"},
	"other controls":     {"a\x00\a\x0e\x7f\fb", "ab"},
}

func TestClean(t *testing.T) {
	for name, c := range dirty {
		if got := Clean(c.text); got != c.clean {
			t.Errorf("%s: got %q, want %q", name, got, c.clean)
		}
	}
}

func TestExactHidesNothing(t *testing.T) {
	got := Exact("rm x\recho\x1b[8m\n\u202e\xff\U000e0041\tz", Plain).String()
	if want := "rm x^Mecho^[[8m↵<U+202E><FF><U+E0041>   z"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOutputKeepsColours(t *testing.T) {
	var pen Style
	got := Output("\x1b[1;31ma\x1b[22;48;5;7mb\x1b[0;38:2::1:2:3mc\x1b[8;5;>4md\x1b[92m\n", &pen)
	want := Line{
		{"a", Bold | paletteColour | 1},
		{"b", paletteColour | 1 | (paletteColour|7)<<backgroundShift},
		{"c", rgbColour | 0x010203},
		{"d", rgbColour | 0x010203},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if next := Output("世\te", &pen); !slices.Equal(next, Line{{"世      e", paletteColour | 10}}) {
		t.Errorf("the next line is %v", next)
	}
}

func FuzzNothingReachesTheTerminal(f *testing.F) {
	for _, c := range dirty {
		f.Add(c.text)
	}
	f.Add("\x1b[38;2;1m\x1b[48:5m\x1b[999999999999999999999m\x1b[38;5;999mx")
	themes := []*Theme{{}, NewTheme(Dark, 256), NewTheme(Light, 1<<24)}
	f.Fuzz(func(t *testing.T, text string) {
		clean := Clean(text)
		if Clean(clean) != clean || strings.Count(clean, "\n") != strings.Count(text, "\n") {
			t.Errorf("Clean gave %q", clean)
		}
		lines := append(Lines(text, Plain), Label(text, Plain), Exact(text, Plain), Output(text, new(Style)),
			Line{{strings.NewReplacer("\n", "", "\t", "").Replace(clean), Plain}})
		for _, span := range slices.Concat(lines...) {
			if !utf8.ValidString(span.Text) || strings.ContainsFunc(span.Text, func(r rune) bool {
				return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
			}) {
				t.Errorf("%q got through", span.Text)
			}
			for _, theme := range themes {
				theme.Cell(span.Style)
			}
		}
	})
}
