package panels

import (
	"freegent/panels/composer"
	"freegent/panels/style"
	"freegent/panels/terminal"
)

// panelRows is a panel's height, its title included.
const panelRows = 12

// panel is what opens under the log: one of the seven, a picker or a prompt.
type panel interface {
	// draw may fill height rows, but the usual panel takes panelRows - 1.
	draw(width, height int) page
	perform(action) outcome
	// typed is offered the text of a key before anything else is.
	typed(text string) outcome
	// field is where typing goes while the panel has the focus, if it has one.
	field() *composer.Editor
	click(row int) outcome
	// refresh is called on opening, and whenever what it shows may have changed.
	refresh()
}

// outcome is what a panel made of a key.
type outcome int

const (
	ignored outcome = iota
	handled
	// finished closes the panel.
	finished
)

func handledIf(done bool) outcome {
	if done {
		return handled
	}
	return ignored
}

// inert gives a panel the methods that it has no use for.
type inert struct{}

func (inert) typed(string) outcome    { return ignored }
func (inert) field() *composer.Editor { return nil }
func (inert) click(int) outcome       { return ignored }
func (inert) refresh()                {}

// page is one frame of a panel.
type page struct {
	title string
	// note stands at the right end of the title's rule.
	note  style.Line
	rows  []style.Line
	caret *terminal.Point
	hints []hint
	// fitted pages take as many rows as they have, and not the usual number.
	fitted bool
	// ticking pages show a time, and are drawn again each second.
	ticking bool
}

// usual returns the rows that an ordinary panel has out of height.
func usual(height int) int { return min(height, panelRows-1) }

// tall returns the rows of a panel that shows a file or a diff.
func tall(height int) int { return max(usual(height), height*3/4) }

// filled makes the page exactly height rows.
func (p page) filled(height int) page {
	p.rows, p.fitted = append(p.rows, make([]style.Line, max(0, height-len(p.rows)))...), true
	return p
}

// withField appends a row where the user types.
func (p *page) withField(label string, editor *composer.Editor, placeholder string, width int) {
	row := styled(" "+label+" ", style.Accent)
	view := editor.View(max(1, width-row.Width()), 1)
	p.caret = &terminal.Point{X: row.Width() + view.CaretColumn, Y: len(p.rows)}
	if editor.Empty() {
		row = join(row, styled(placeholder, style.Muted))
	} else {
		row = join(row, styled(view.Rows[0], style.Plain))
	}
	p.rows = append(p.rows, row)
}

// placeholder says why a panel has no rows: they are on their way, they failed
// to come, or there are none.
func (l *loader) placeholder(none string, width int) []style.Line {
	switch {
	case l.err != nil:
		return paragraph(l.err.Error(), style.Error, width)
	case !l.loaded:
		none = "checking…"
	}
	return paragraph(none, style.Muted, width)
}
