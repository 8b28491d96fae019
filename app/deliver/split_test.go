package deliver

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"pgregory.net/rapid"
)

const family = "👨‍👩‍👧"

func TestSplitChoosesTheBestPlace(t *testing.T) {
	for text, want := range map[string][]string{
		"short":                                       {"short"},
		"one two\n\nthree\nfour five six seven":       {"one two", "three\nfour five six seven"},
		"alpha beta gamma delta epsilon zeta":         {"alpha beta gamma delta", "epsilon zeta"},
		"Here it is now:\n```go\na := 1\n```":         {"Here it is now:", "```go\na := 1\n```"},
		"```go\nfirst()\nsecond()\nthird()\n```\nend": {"```go\nfirst()\n```", "```go\nsecond()\n```", "```go\nthird()\n```\nend"},
		"````\n```\nabcdefghi\n```\nabcdefghi\n````":  {"````\n```\nabcdefghi\n````", "````\n```\nabcdefghi\n````"},
		strings.Repeat(family, 4):                     {strings.Repeat(family, 3), family},
	} {
		if got := (splitter{26, utf16Units}).split(text); !slices.Equal(got, want) {
			t.Errorf("%q gave %q", text, got)
		}
	}
}

// checkSplit holds for any text: no part is too long or blank, and nothing is lost.
func checkSplit(t rapid.TB, s splitter, text string) []string {
	parts := s.split(text)
	for _, part := range parts {
		if s.measure(part) > s.limit || strings.TrimSpace(part) == "" || !utf8.ValidString(part) {
			t.Fatalf("part %q of %q", part, text)
		}
	}
	rest := strings.Join(parts, "")
	for _, r := range strings.NewReplacer("`", "", "~", "").Replace(strings.Join(strings.Fields(text), "")) {
		var found bool
		if _, rest, found = strings.Cut(rest, string(r)); !found {
			t.Fatalf("%q of %q is not in %q", r, text, parts)
		}
	}
	return parts
}

func TestSplitKeepsTextFencesAndGraphemes(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "word", " ", "\n", "\n\n", "\r\n", "<&>", "e\u0301", family, "漢"}), 1, 60)
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		for range rapid.IntRange(1, 5).Draw(t, "blocks") {
			body := "x" + strings.Join(words.Draw(t, "words"), "")
			if rapid.Bool().Draw(t, "code") {
				body = "\n```go\n" + body + "\n```\n"
			}
			text.WriteString(body)
		}
		size := rapid.SampledFrom([]func(rune) int{utf16Units, codePoints, slackSize}).Draw(t, "size")
		families := 0
		for _, part := range checkSplit(t, splitter{rapid.IntRange(24, 200).Draw(t, "limit"), size}, text.String()) {
			families += strings.Count(part, family)
			if strings.Count(part, "```")%2 != 0 || strings.HasPrefix(part, "\u0301") {
				t.Fatalf("part %q", part)
			}
		}
		if want := strings.Count(text.String(), family); families != want {
			t.Fatalf("%d of %d emoji are whole", families, want)
		}
	})
}

func FuzzSplit(f *testing.F) {
	f.Add("```go\nunclosed code that runs on and on\n\nand on")
	f.Add("~~~\n" + strings.Repeat("\u0301", 40) + "\n~~~~ \n``` a`b")
	f.Add("some text\n```go                    \n          ```")
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) {
			checkSplit(t, splitter{24, utf16Units}, text)
		}
	})
}

func TestTelegramShowsMentionsAndFencesAsCode(t *testing.T) {
	text, entities := styleForTelegram("😀 @ada, me@example.org\n```py\n@cache\n```\nend")
	var styled []string
	for _, e := range entities {
		styled = append(styled, e.Type+" "+string(utf16.Decode(utf16.Encode([]rune(text))[e.Offset:][:e.Length])))
	}
	if text != "😀 @ada, me@example.org\n@cache\nend" || !slices.Equal(styled, []string{"code @ada", "pre @cache"}) {
		t.Errorf("%q with %q", text, styled)
	}
	if text, entities = styleForTelegram(strings.Repeat("@ada ", 101)); !slices.Equal(entities, []entity{{"pre", 0, len(text)}}) {
		t.Errorf("too many mentions gave %v", entities)
	}
}

func BenchmarkSplit(b *testing.B) {
	text := strings.Repeat("word ", 20_000) + "\n```\n" + strings.Repeat("code()\n", 20_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		splitter{2000, codePoints}.split(text)
	}
}
