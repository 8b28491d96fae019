package style

import (
	"strings"
	"testing"

	"github.com/gdamore/tcell/v2"
	"pgregory.net/rapid"
)

func drawText(t *rapid.T) string {
	pieces := []string{"a", "word", " ", "  ", "世", "界。", "e\u0301", "👨‍👩‍👧", "🇩🇪", "1\ufe0f\u20e3", "❤\ufe0f", "─", "ｱﾞ"}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12).Draw(t, "text"), "")
}

func TestWidthAgreesWithTheTerminalLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := drawText(t)
		var cells tcell.CellBuffer
		cells.Resize(1, 1)
		want := 0
		for rest := text; rest != ""; {
			var width int
			rest, width = cells.Put(0, 0, rest, tcell.StyleDefault)
			want += width
		}
		if got := Width(text); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}

func TestRowsFitAndLoseNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		line := Line{{drawText(t), Bold}, {drawText(t), Accent}, {drawText(t), Plain}}
		width := rapid.IntRange(1, 30).Draw(t, "width")
		joined := func(rows []Line) string {
			var text strings.Builder
			for _, row := range rows {
				if row.Width() > width {
					t.Fatalf("%q is too wide", row)
				}
				text.WriteString(row.String() + row.Break())
			}
			return text.String()
		}
		folded, wrapped := joined(line.Fold(width)), joined(line.Wrap(width))
		joined([]Line{line.Clip(width), Spread(line, Line{{drawText(t), Plain}}, width)})
		if width == 1 {
			return // wide graphemes become an ellipsis
		}
		if folded != line.String()+"\n" {
			t.Fatalf("folded to %q", folded)
		}
		if strings.Join(strings.Fields(wrapped), " ") != strings.Join(strings.Fields(line.String()), " ") {
			t.Fatalf("wrapped to %q", wrapped)
		}
	})
}

func TestWrapBreaksBetweenWords(t *testing.T) {
	for text, want := range map[string]string{
		"one two three":       "one two|three",
		"a unbreakableword b": "a|unbreak|ablewor|d b",
		"  indented":          "  inden|ted",
		"日本語。日本":              "日本|語。日|本",
	} {
		var rows []string
		for _, row := range (Line{{text, Plain}}).Wrap(7) {
			rows = append(rows, row.String())
		}
		if got := strings.Join(rows, "|"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestThemes(t *testing.T) {
	var red Style
	Output("\x1b[31;42m", &red)
	for _, s := range []Style{Error, Added | OnAdded, Accent | OnMarked, red} {
		if fore, back, _ := NewTheme(Dark, 0).Cell(s).Decompose(); fore != tcell.ColorDefault || back != tcell.ColorDefault {
			t.Errorf("style %x has a colour under NO_COLOR", s)
		}
	}
	for _, background := range []Background{Unknown, Dark, Light} {
		for _, colours := range []int{0, 8, 256, 1 << 24} {
			theme := NewTheme(background, colours)
			for _, s := range []Style{OnMarked, OnSelected, OnMatch, OnCurrentMatch, Error, Muted} {
				if theme.Cell(s) == theme.Cell(Plain) {
					t.Errorf("style %x does not show on background %d with %d colours", s, background, colours)
				}
			}
		}
	}
}
