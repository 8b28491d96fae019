package panels

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"freegent/app/protocol"
	"freegent/panels/style"
	"freegent/panels/terminal"
)

// mostWindows is as many as there are keys for.
const mostWindows = 9

// windowSet is the open windows, and which of them are in sight.
type windowSet struct {
	windows []*window
	// window has the keyboard. beside shares the screen with it after /split.
	window, beside *window
	// previous had the keyboard before.
	previous *window
	// stripEnds has the column after each window's part of the strip.
	stripEnds []int
}

func (set *windowSet) activate(w *window) {
	if w == set.window {
		return
	}
	if w == set.beside {
		set.beside = set.window
	}
	if set.window != nil {
		set.window.input.catchUp(set.window.session)
		set.window.dropHeldDigit()
	}
	set.window, set.previous = w, set.window
	w.focusQuestion()
}

// numbered finds a window by its number as the user typed it.
func (set *windowSet) numbered(typed string) (*window, error) {
	number, err := strconv.Atoi(typed)
	if err != nil || number < 1 || number > len(set.windows) {
		if len(set.windows) == 1 {
			return nil, errors.New("there is only this window: /new opens another")
		}
		return nil, fmt.Errorf("give a window's number, from 1 to %d", len(set.windows))
	}
	return set.windows[number-1], nil
}

// other is the window to fall back on: the previous one, or else a neighbour.
func (set *windowSet) other() *window {
	if set.previous != nil && set.previous != set.window {
		return set.previous
	}
	return set.windows[(slices.Index(set.windows, set.window)+1)%len(set.windows)]
}

// remove takes out a window that is not the last.
func (set *windowSet) remove(w *window) {
	switch {
	case w == set.window && set.beside != nil:
		set.activate(set.beside)
	case w == set.window:
		set.activate(set.other())
	}
	if set.beside == w {
		set.beside = nil
	}
	if set.previous == w {
		set.previous = nil
	}
	set.windows = slices.DeleteFunc(set.windows, func(open *window) bool { return open == w })
}

// inSight returns the windows on the screen, in the order of their numbers.
func (set *windowSet) inSight() []*window {
	return slices.DeleteFunc(slices.Clone(set.windows), func(w *window) bool { return w != set.window && w != set.beside })
}

const stripArea = "windows"

// draw lays out the strip and the windows in sight. Their areas' names start
// with their place among those, as in "0/log".
func (set *windowSet) draw(width, height int) (f frame) {
	shown := set.inSight()
	for _, w := range shown {
		w.news = nil
	}
	bounds := terminal.Area{Width: width, Height: height}
	if len(set.windows) > 1 && height >= 5 {
		f.areas = append(f.areas, terminal.Area{Name: stripArea, Width: width, Height: 1, Rows: []style.Line{set.strip(width)}})
		bounds.Y, bounds.Height = 1, height-1
	}

	const wideEnough, tallEnough = 100, 12
	places := []terminal.Area{bounds, bounds}
	switch {
	case len(shown) == 1:
	case width >= wideEnough:
		half := width / 2
		places[0].Width, places[1].X, places[1].Width = half, half+1, width-half-1
		f.areas = append(f.areas, terminal.Area{
			Name: "border", X: half, Y: bounds.Y, Width: 1, Height: bounds.Height,
			Rows: slices.Repeat([]style.Line{styled("│", style.Faint)}, bounds.Height),
		})
	case bounds.Height >= tallEnough:
		half := bounds.Height / 2
		places[0].Height, places[1].Y, places[1].Height = half, bounds.Y+half, bounds.Height-half
	}
	for i, w := range shown {
		if w != set.window && places[0].X == places[1].X && places[0].Y == places[1].Y {
			continue // there is room for one only
		}
		places[i].Name = fmt.Sprint(i, "/")
		part := w.draw(places[i], w == set.window)
		f.areas, f.pictures = append(f.areas, part.areas...), append(f.pictures, part.pictures...)
		f.ticking = f.ticking || part.ticking
	}
	return f
}

// owner finds the window that an area of the last frame belongs to, and its name there.
func (set *windowSet) owner(name string) (*window, area) {
	place, part, _ := strings.Cut(name, "/")
	shown := set.inSight()
	if i, err := strconv.Atoi(place); err == nil && i < len(shown) {
		return shown[i], area(part)
	}
	return nil, ""
}

// strip names the windows, and marks those that work, wait for an answer or are done.
func (set *windowSet) strip(width int) (row style.Line) {
	const frame, longest = len(" 1  x "), 28
	room := min(width/len(set.windows)-frame, longest)
	set.stripEnds = set.stripEnds[:0]
	for i, w := range set.windows {
		look := style.Muted
		if w == set.window || w == set.beside {
			look = style.Plain
		}
		tab := styled(fmt.Sprint(" ", i+1, " "), style.Accent)
		for _, part := range []style.Line{label(w.title(), look).Clip(room), w.mark()} {
			if len(part) > 0 {
				tab = join(tab, part, styled(" ", style.Plain))
			}
		}
		if w == set.window {
			tab = tab.Under(style.OnMarked | style.Bold)
		}
		row = join(row, tab)
		set.stripEnds = append(set.stripEnds, row.Width())
	}
	return row
}

func (set *windowSet) clickStrip(x int) {
	if i := slices.IndexFunc(set.stripEnds, func(end int) bool { return x < end }); i >= 0 && i < len(set.windows) {
		set.activate(set.windows[i])
	}
}

func (w *window) title() string {
	if w.status.Title == "" {
		return "new"
	}
	return w.status.Title
}

func (w *window) mark() style.Line {
	switch {
	case w.status.Question != nil:
		return styled("?", style.Warning|style.Bold)
	case w.status.Busy() || w.shell != nil:
		return styled("●", style.Accent)
	case w.news != nil && w.news.Error != nil:
		return styled("✗", style.Error)
	case w.news != nil || w.status.State == protocol.Completed:
		return styled("✓", style.Success)
	}
	return nil
}
