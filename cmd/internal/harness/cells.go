package harness

import (
	"slices"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"
)

// Point is a cell's place, counted from 0 at the top left.
type Point struct{ Column, Row int }

// Lines returns the screen's rows, without their trailing spaces.
func (d *display) Lines() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	lines := make([]string, d.emulator.Height())
	for row := range lines {
		var line strings.Builder
		for column := range d.emulator.Width() {
			line.WriteString(d.emulator.CellAt(column, row).Content)
		}
		lines[row] = strings.TrimRight(line.String(), " ")
	}
	return lines
}

// Text returns the screen's rows as one string.
func (d *display) Text() string { return strings.Join(d.Lines(), "\n") }

// String frames the screen, for a failure's message.
func (d *display) String() string {
	return "┌──\n│" + strings.Join(d.Lines(), "\n│") + "\n└──"
}

// Shows reports whether text is on the screen now.
func (d *display) Shows(text string) bool { return strings.Contains(d.Text(), text) }

// Cursor returns the cursor's place. Mode(ModeCursor) says whether it shows.
func (d *display) Cursor() Point {
	at := locked(d, d.emulator.CursorPosition)
	return Point{at.X, at.Y}
}

// Style returns a cell's colours and attributes. A default colour is nil.
func (d *display) Style(at Point) uv.Style {
	return locked(d, func() (style uv.Style) {
		if cell := d.emulator.CellAt(at.Column, at.Row); cell != nil {
			style = cell.Style
		}
		return style
	})
}

// Find waits for text, and returns where it starts in the lowest row that has it.
func (t *Terminal) Find(text string) (at Point) {
	t.t.Helper()
	t.WaitUntil(`"`+text+`"`, func() bool {
		for row, line := range slices.Backward(t.Lines()) {
			if before, _, found := strings.Cut(line, text); found {
				at = Point{ansi.StringWidth(before), row}
				return true
			}
		}
		return false
	})
	return at
}

// WaitForLine waits for one row that holds all these texts.
func (t *Terminal) WaitForLine(texts ...string) {
	t.t.Helper()
	t.WaitUntil(`a row with "`+strings.Join(texts, `", "`)+`"`, func() bool {
		return slices.ContainsFunc(t.Lines(), func(line string) bool { return containsAll(line, texts) })
	})
}
