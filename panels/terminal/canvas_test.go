package terminal

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/vt"

	"freegent/panels/style"
)

func testCanvas(t *testing.T, width, height int) *canvas {
	t.Setenv("NO_COLOR", "")
	t.Setenv("TERM", "xterm-256color")
	c, err := newCanvas()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.gui.Close)
	c.reset(width, height)
	c.SetBackground(style.Dark)
	return c
}

func (c *canvas) frame(areas ...Area) string {
	c.Show(areas)
	output := string(c.grid.output)
	c.grid.output = nil
	return output
}

func plain(texts ...string) (rows []style.Line) {
	for _, text := range texts {
		rows = append(rows, style.Line{{Text: text}})
	}
	return rows
}

func TestChangesLeaveTheSameScreenAsAFreshFrame(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	words := []string{"a", "word", " ", "    ", "界", "日本語", "é", "─", "🙂"}
	looks := []style.Style{style.Plain, style.Accent, style.Bold | style.OnMarked, style.Reverse}
	lines := make([]style.Line, 60)
	for i := range lines {
		for range random.IntN(9) {
			lines[i] = append(lines[i], style.Span{Text: words[random.IntN(len(words))], Style: looks[random.IntN(len(looks))]})
		}
	}
	for _, size := range []Point{{1, 1}, {2, 3}, {7, 12}, {30, 24}} {
		var frames [][]Area
		for top := 20; len(frames) < 120; {
			top = max(0, min(top+random.IntN(7)-3, 30))
			cut, under := size.Y-random.IntN(min(4, size.Y)), random.IntN(30)
			frames = append(frames, []Area{
				{Name: "log", Width: size.X, Height: cut, Rows: lines[top : top+cut]},
				{Name: "input", Y: cut, Width: size.X, Height: size.Y - cut, Rows: lines[under : under+size.Y-cut]},
			})
		}
		c, changed := testCanvas(t, size.X, size.Y), vt.NewEmulator(size.X, size.Y)
		_, _ = changed.WriteString("\x1b[?7l")
		var screens []string
		for _, frame := range frames {
			_, _ = changed.WriteString(c.frame(frame...))
			screens = append(screens, cells(changed))
			for y, row := range slices.Concat(frame[0].Rows, frame[1].Rows) {
				got := strings.Split(changed.String()+strings.Repeat("\n", size.Y), "\n")[y]
				if want := row.Clip(size.X).String(); strings.TrimRight(got, " ") != strings.TrimRight(want, " ") {
					t.Fatalf("at %v, frame %d: row %d is %q, want %q", size, len(screens), y, got, want)
				}
			}
		}
		for i, frame := range frames {
			c.reset(size.X, size.Y)
			_, _ = changed.WriteString(c.frame(frame...))
			if want := cells(changed); screens[i] != want {
				t.Fatalf("at %v, frame %d:\n%s\nwant:\n%s", size, i, screens[i], want)
			}
		}
	}
}

func cells(e *vt.Emulator) string {
	var out strings.Builder
	for y := range e.Height() {
		for x := range e.Width() {
			if cell := e.CellAt(x, y); cell.Width > 0 {
				fmt.Fprintf(&out, "%s%q", cell.Content, cell.Style.String())
			}
		}
		out.WriteByte('\n')
	}
	return out.String()
}

func TestOnlyWhatChangedIsSent(t *testing.T) {
	c := testCanvas(t, 40, 11)
	var log []style.Line
	for i := range 11 {
		log = append(log, plain(strings.Repeat(string(rune('A'+i)), 5))...)
	}
	show := func(top int, draft string) string {
		return c.frame(
			Area{Name: "log", Width: 40, Height: 10, Rows: log[top : top+10]},
			Area{Name: "input", Y: 10, Width: 40, Height: 1, Rows: plain(draft), Caret: &Point{X: len(draft)}},
		)
	}
	show(0, "typin")
	if output := show(0, "typin"); output != "" {
		t.Errorf("an unchanged frame sent %q", output)
	}
	if output := show(0, "typing"); !strings.Contains(output, "\x1b[11;6Hg\x1b[11;7H") || strings.Contains(output, "typ") {
		t.Errorf("one more letter sent %q", output)
	}
	if output := show(1, "typing"); !strings.Contains(output, "KKKKK") || strings.Contains(output, "CCCCC") {
		t.Errorf("scrolling by a row sent %q", output)
	}
	if name, at := c.AreaAt(3, 10); name != "input" || at != (Point{3, 0}) {
		t.Errorf("the last row is at %v in %q", at, name)
	}
}

func TestAStrayMarkDoesNotSpillASequence(t *testing.T) {
	c, e := testCanvas(t, 20, 1), vt.NewEmulator(20, 1)
	_, _ = e.WriteString(c.frame(Area{Name: "log", Width: 20, Height: 1, Rows: []style.Line{{{Text: "\u0301ab", Style: style.Accent}}}}))
	if got := strings.TrimSpace(e.String()); got != "ab" {
		t.Errorf("the screen shows %q", got)
	}
}

func TestColoursFitTheTerminal(t *testing.T) {
	for _, test := range []struct{ variable, value, want string }{
		{"COLORTERM", "truecolor", "\x1b[0;38;2;255;0;0m"},
		{"COLORTERM", "", "\x1b[0;38;5;9m"},
		{"TERM", "linux", "\x1b[0;31m"},
		{"NO_COLOR", "1", "Hred"},
	} {
		t.Setenv("COLORTERM", "")
		c := testCanvas(t, 10, 1)
		t.Setenv(test.variable, test.value)
		c.SetBackground(style.Light)
		row := style.Output("\x1b[38;2;255;0;0mred", new(style.Style))
		if output := c.frame(Area{Name: "log", Width: 10, Height: 1, Rows: []style.Line{row}}); !strings.Contains(output, test.want) {
			t.Errorf("with %s=%s it sent %q, want %q in it", test.variable, test.value, output, test.want)
		}
	}
}
