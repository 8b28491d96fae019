package secrets

import (
	"fmt"
	"html"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"
)

// The filter that makes masking fast looks at a value's start, so that is where each escape must be tried.
func TestAStoredValueIsMaskedHoweverEachCharacterIsEscaped(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`[a7Z"'/\\%&<+é😀][a7Z"'/\\%&<+é😀 ]{2}xyz`).Draw(t, "value")
		var echo strings.Builder
		for _, c := range value {
			percent := strings.ReplaceAll(fmt.Sprintf(" % x", string(c)), " ", "%")
			ways := []string{string(c), percent, strings.ToUpper(percent), strings.ReplaceAll(percent, "%", "%25"), fmt.Sprintf("&#%d;", c), html.EscapeString(string(c)), ""}
			for _, unit := range utf16.Encode([]rune{c}) {
				ways[len(ways)-1] += fmt.Sprintf(`\u%04x`, unit)
			}
			if strings.ContainsRune(`"'/\`, c) {
				ways = append(ways, `\`+string(c))
			} else if c == ' ' {
				ways = append(ways, "+")
			}
			echo.WriteString(rapid.SampledFrom(ways).Draw(t, "spelling"))
		}
		masker := NewMasker("")
		masker.AddStored(Stored{Name: "S", Value: value})
		if got := masker.Mask("= " + echo.String() + " ."); got != "= [masked:S] ." {
			t.Fatalf("%s was masked as %s", echo.String(), got)
		}
	})
}

func BenchmarkMaskWithStoredSecrets(b *testing.B) {
	text := strings.Repeat(`{"level":"info","msg":"GET /a?b=1&c=2 took 35% of \"it\"\n","id":"9f86d081884c7d65"} and some plain words after it`+"\n", 8000)
	for _, count := range []int{1, 10} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			masker := NewMasker("")
			for i := range count {
				masker.AddStored(Stored{Name: "TOKEN", Value: fmt.Sprintf("%chp_Zq81mXv0Tn4KpL7sWd2RbY6c", 'g'+i)})
			}
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				masker.Mask(text)
			}
		})
	}
}
