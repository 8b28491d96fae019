package search

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func scanText(p *Pattern, text string, bufferSize int) []Line {
	s := p.newScanner(&Job{Shown: func(line string) string { return line }, MaxLines: 1 << 20})
	s.buffer = s.buffer[:bufferSize]
	return s.scan(context.Background(), fileLike{bytes.NewReader([]byte(text))}).Lines
}

// fileLike ends as a descriptor does, with its first short read.
type fileLike struct{ *bytes.Reader }

func (f fileLike) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	if n < len(p) {
		err = io.EOF
	}
	return n, err
}

// disagreement compares a search with the standard library's, line by line.
func disagreement(expression, text string, bufferSize int) string {
	plain, err := regexp.Compile(expression)
	if err != nil {
		return ""
	}
	pattern, err := Compile(expression, false)
	if err != nil {
		return err.Error()
	}
	var want []Line
	number := 0
	for line := range strings.Lines(text) {
		if number++; plain.MatchString(withoutEnd(line)) {
			want = append(want, Line{number, withoutEnd(line)})
		}
	}
	if got := scanText(pattern, text, bufferSize); !slices.Equal(got, want) {
		return fmt.Sprintf("%q in %.200q:\ngot  %.300v\nwant %.300v", expression, text, fmt.Sprint(got), fmt.Sprint(want))
	}
	return ""
}

func TestSearchAgreesWithTheStandardLibrary(t *testing.T) {
	joined := func(most int, pieces ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, most), func(parts []string) string { return strings.Join(parts, "") })
	}
	expressions := joined(6, "a", "ab", "bA", "k", "s", "é", " ", ".", "*", "+", "?", "|", "^", "$", `\b`, `\B`, `\s`, `\w`, `\r`, `\n`, "[^a]", "(a|b )", "(?i)", "{2}", `\x{fffd}`, `\z`, "(?s)")
	texts := joined(30, "a", "b", "A", "K", "\u212a", "ſ", "S", "@[`{", "é", "É", " ", "\n", "\r\n", "\r", "\xe9")
	rapid.Check(t, func(t *rapid.T) {
		expression := expressions.Draw(t, "expression")
		for range 10 {
			if problem := disagreement(expression, texts.Draw(t, "text"), rapid.IntRange(4, 64).Draw(t, "buffer")); problem != "" {
				t.Fatal(problem)
			}
		}
	})
}

func TestAnExpressionWithTooManyStatesStaysRight(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := make([]byte, 40_000)
	for i := range text {
		text[i] = "aaaaaaaaaaaaaaaabbbbbbbbbbbbbbbb\n"[random.IntN(33)]
	}
	if problem := disagreement(`a[ab]{13}$`, string(text), chunkSize); problem != "" {
		t.Fatal(problem)
	}
}

func TestLinesAfterAnEndlessOneKeepTheirNumbers(t *testing.T) {
	pattern, _ := Compile("needle", false)
	got := scanText(pattern, "needle\n"+strings.Repeat("x", maxLineSize+100)+"\nx\nneedle", chunkSize)
	if !slices.Equal(got, []Line{{1, "needle"}, {4, "needle"}}) {
		t.Fatal(got)
	}
}

func FuzzSearch(f *testing.F) {
	f.Add(`(?i)\bfunc (\w+|é)$`, "func a\r\nFUNC É\n")
	f.Fuzz(func(t *testing.T, expression, text string) {
		if strings.Contains(text, "\x00") || len(expression) > 50 {
			return
		}
		if problem := disagreement(expression, "-"+text, 16); problem != "" {
			t.Fatal(problem)
		}
	})
}
