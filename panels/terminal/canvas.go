package terminal

import (
	"slices"

	"github.com/jesseduffield/gocui"

	"freegent/panels/style"
)

// Area is one part of a frame. Together a frame's areas tile the screen.
type Area struct {
	Name                string
	X, Y, Width, Height int
	// Rows are the visible rows alone, and must not change afterwards. Missing ones are blank.
	Rows []style.Line
	// Caret is where the cursor stands, in the one area that has the focus.
	Caret *Point
	// Pinned keeps the terminal from scrolling the area, as it would move pictures too.
	Pinned bool
}

// Point is a cell, counted from an area's corner.
type Point struct{ X, Y int }

// canvas gives each area a gocui view, and has it draw the rows that changed.
type canvas struct {
	gui     *gocui.Gui
	grid    *grid
	palette *palette
	// shown is the last frame, with as many Rows as Height.
	shown map[string]Area
	// fresh is set until the first frame after a reset.
	fresh   bool
	content []byte
}

func newCanvas() (*canvas, error) {
	// Headless, because gocui's own start blocks on a terminal without a size
	// and swallows SIGINT for good. It draws on our grid instead.
	gui, err := gocui.NewGui(gocui.NewGuiOpts{OutputMode: gocui.OutputTrue, Headless: true, Width: 1, Height: 1})
	if err != nil {
		return nil, err
	}
	c := &canvas{gui: gui, grid: &grid{Screen: gocui.Screen}, palette: newPalette(style.Unknown)}
	gocui.Screen = c.grid
	return c, nil
}

// Size returns the screen's columns and rows.
func (c *canvas) Size() (width, height int) { return c.grid.Size() }

// Fresh reports whether the screen has been wiped since the last frame.
func (c *canvas) Fresh() bool { return c.fresh }

// SetBackground picks the theme.
func (c *canvas) SetBackground(background style.Background) {
	if background != c.palette.background {
		c.palette, c.shown = newPalette(background), nil
	}
}

func (c *canvas) reset(width, height int) {
	c.grid.reset(width, height)
	c.shown, c.fresh = nil, true
}

// AreaAt names the area that holds a cell of the screen, and says where in it.
func (c *canvas) AreaAt(x, y int) (name string, at Point) {
	view, err := c.gui.VisibleViewByPosition(x, y)
	if err != nil {
		return "", at
	}
	left, top, _, _ := view.Dimensions()
	return view.Name(), Point{x - left - 1, y - top - 1}
}

// Show puts a frame on the screen.
func (c *canvas) Show(areas []Area) {
	for _, view := range c.gui.Views() {
		view.Visible = false
	}
	c.grid.HideCursor()
	shown := make(map[string]Area, len(areas))
	for _, area := range areas {
		if area.Width <= 0 || area.Height <= 0 {
			continue
		}
		rows := make([]style.Line, area.Height)
		copy(rows, area.Rows)
		area.Rows = rows
		c.update(area, c.shown[area.Name])
		shown[area.Name] = area

		view := c.place(area, 0, area.Height)
		if area.Caret != nil {
			_, _ = c.gui.SetCurrentView(area.Name) // it was placed just now
			view.SetCursor(area.Caret.X, area.Caret.Y)
			c.grid.ShowCursor(area.X+min(area.Caret.X, area.Width-1), area.Y+min(area.Caret.Y, area.Height-1))
		}
	}
	c.shown, c.fresh = shown, false
	c.grid.commit()
}

// place lays the area's view over some of its rows.
func (c *canvas) place(area Area, from, to int) *gocui.View {
	// A view's corners are those of its frame, even if it has none. The only
	// error is the one that announces a new view.
	view, _ := c.gui.SetView(area.Name, area.X-1, area.Y+from-1, area.X+area.Width, area.Y+to, 0)
	view.Frame, view.Visible = false, true
	return view
}

func (c *canvas) update(area, old Area) {
	if old.X != area.X || old.Width != area.Width {
		old = Area{}
	}
	if area.Width == c.grid.width && area.Y == old.Y && !area.Pinned && !old.Pinned {
		c.scroll(area, old.Rows[:min(area.Height, old.Height)])
	}
	changed := func(row int) bool {
		before := area.Y + row - old.Y
		if before < 0 || before >= old.Height {
			return !c.fresh || len(area.Rows[row]) > 0
		}
		return !slices.Equal(area.Rows[row], old.Rows[before])
	}
	for from := 0; from < area.Height; from++ {
		to := from
		for to < area.Height && changed(to) {
			to++
		}
		if to > from {
			c.draw(area, from, to)
			from = to
		}
	}
}

// draw narrows the view to the rows that changed, since gocui draws all of a view.
func (c *canvas) draw(area Area, from, to int) {
	c.content = c.content[:0]
	for _, row := range area.Rows[from:to] {
		c.content = append(c.palette.appendLine(c.content, row.Clip(area.Width)), '\n')
	}
	view := c.place(area, from, to)
	view.SetContent(string(c.content))
	_ = c.gui.ForceRedrawViews(view) // only a manager can fail, and we have none
}

// scroll has the terminal itself move rows that are on screen in another
// place, and moves them in old to match.
func (c *canvas) scroll(area Area, old []style.Line) {
	matches := func(shift int) (count int) {
		for row := max(0, -shift); row < min(len(old), len(old)-shift); row++ {
			if len(area.Rows[row]) > 0 && slices.Equal(area.Rows[row], old[row+shift]) {
				count++
			}
		}
		return count
	}
	if slices.EqualFunc(old, area.Rows[:len(old)], slices.Equal) {
		return
	}
	const worthwhile = 3
	best, most := 0, matches(0)+worthwhile
	for shift := most - len(old); shift < len(old)-most; shift++ {
		if count := matches(shift); count > most {
			best, most = shift, count
		}
	}
	if best != 0 {
		c.grid.scroll(area.Y, area.Y+len(old), best)
		clear(rotate(old, best))
	}
}

// rotate moves rows up by shift, or down if it is negative, and returns those
// that came round from the other end.
func rotate[Row any](rows []Row, shift int) []Row {
	cut := (shift + len(rows)) % len(rows)
	slices.Reverse(rows[:cut])
	slices.Reverse(rows[cut:])
	slices.Reverse(rows)
	if shift > 0 {
		return rows[len(rows)-shift:]
	}
	return rows[:-shift]
}
