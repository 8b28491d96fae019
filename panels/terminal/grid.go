package terminal

import (
	"fmt"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"freegent/panels/style"
)

// cell's zero value is a blank.
type cell struct {
	text string
	pen  pen
}

// grid is the screen that gocui draws on. Unlike tcell's, it looks only at the
// rows that were drawn, and sends only the cells that differ.
type grid struct {
	// Screen is gocui's simulated one, for the calls that drawing never makes.
	tcell.Screen

	width, height int
	// sent is what the terminal shows. drawn has the rows touched since.
	sent, drawn [][]cell
	spare       [][]cell

	cursor, sentCursor *Point
	output             []byte
	// moved is set when output has left the cursor somewhere else.
	moved bool
}

func (g *grid) reset(width, height int) {
	if width != g.width || height != g.height {
		g.width, g.height, g.spare = width, height, nil
		g.sent, g.drawn = make([][]cell, height), make([][]cell, height)
	}
	for y := range g.sent {
		g.release(&g.sent[y])
	}
	g.output = append(g.output, beginUpdate+"\x1b[m\x1b[2J"...)
	g.moved, g.sentCursor = true, nil
}

// Between these a terminal holds its picture still, and the cursor is out of sight.
const (
	beginUpdate = "\x1b[?2026h\x1b[?25l"
	endUpdate   = "\x1b[?2026l"
)

// release blanks a row: nil stands for one that is all blank.
func (g *grid) release(row *[]cell) {
	if *row != nil {
		g.spare, *row = append(g.spare, *row), nil
	}
}

func (g *grid) blankRow() []cell {
	if len(g.spare) == 0 {
		return make([]cell, g.width)
	}
	row := g.spare[len(g.spare)-1]
	g.spare = g.spare[:len(g.spare)-1]
	clear(row)
	return row
}

func (g *grid) Size() (width, height int) { return g.width, g.height }
func (g *grid) ShowCursor(x, y int)       { g.cursor = &Point{x, y} }
func (g *grid) HideCursor()               { g.cursor = nil }

// Show is called after each view. The frame is sent whole, by commit.
func (g *grid) Show() {}

// Put takes one grapheme, which is all that gocui passes.
func (g *grid) Put(x, y int, text string, look tcell.Style) (rest string, width int) {
	if x < 0 || x >= g.width || y < 0 || y >= g.height {
		return "", 0
	}
	if g.drawn[y] == nil {
		g.drawn[y] = g.blankRow()
		copy(g.drawn[y], g.sent[y])
	}
	if text == " " {
		text = ""
	}
	g.drawn[y][x] = cell{text, penOf(look)}
	return "", 0
}

// scroll moves the rows from top to bottom up by shift, or down if it is negative.
func (g *grid) scroll(top, bottom, shift int) {
	g.begin()
	operation := 'M' // deletes rows; L inserts them
	if shift < 0 {
		operation = 'L'
	}
	g.output = fmt.Appendf(g.output, "\x1b[%d;%dr\x1b[%dH\x1b[%d%c\x1b[r", top+1, bottom, top+1, max(shift, -shift), operation)
	exposed := rotate(g.sent[top:bottom], shift)
	for i := range exposed {
		g.release(&exposed[i])
	}
}

func (g *grid) begin() {
	if !g.moved {
		g.output = append(g.output, beginUpdate...)
		g.moved = true
	}
}

// commit appends to output what brings the terminal up to date.
func (g *grid) commit() {
	for y, row := range g.drawn {
		if row == nil {
			continue
		}
		if g.sent[y] == nil {
			g.sent[y] = g.blankRow()
		}
		g.sendRow(y, row, g.sent[y])
		g.release(&g.sent[y])
		g.sent[y], g.drawn[y] = row, nil
	}
	if (g.cursor == nil) != (g.sentCursor == nil) || g.cursor != nil && *g.cursor != *g.sentCursor {
		g.begin()
	}
	if !g.moved {
		return
	}
	if g.cursor != nil {
		g.moveTo(g.cursor.X, g.cursor.Y)
		g.output = append(g.output, "\x1b[?25h"...)
	}
	g.output = append(g.output, endUpdate...)
	g.sentCursor, g.moved = g.cursor, false
}

func (g *grid) sendRow(y int, row, old []cell) {
	if slices.Equal(row, old) {
		return
	}
	g.begin()
	// A blank tail is erased, not written, so that the terminal's own selection leaves it out.
	tail := len(row)
	for tail > 0 && row[tail-1] == (cell{}) {
		tail--
	}
	const shorterThanAMove = 6
	var held pen
	x, at := 0, -1
	for x < tail {
		text, width := printable(row[x].text, len(row)-x)
		differs := !slices.Equal(row[x:x+width], old[x:x+width])
		if differs || at == x && !slices.Equal(row[x:min(x+shorterThanAMove, tail)], old[x:min(x+shorterThanAMove, tail)]) {
			if at != x {
				g.moveTo(x, y)
			}
			if row[x].pen != held {
				held = row[x].pen
				g.output = held.appendTo(g.output)
			}
			g.output, at = append(g.output, text...), x+width
			if len(text) > 3 || width > 1 {
				at = -1 // terminals disagree on the width of these
			}
			// Writing over half of a wide character blanks its other half.
			if last := x + width - 1; last+1 < len(old) && len(old[last].text) > 1 && style.Width(old[last].text) > 1 {
				old[last+1].text = "\x00"
			}
		}
		x += width
	}
	if held != (pen{}) {
		g.output = append(g.output, "\x1b[m"...)
	}
	if slices.ContainsFunc(old[x:], func(c cell) bool { return c != cell{} }) {
		g.moveTo(x, y)
		g.output = append(g.output, "\x1b[K"...)
	}
}

// printable returns what to write for a cell, and how many columns it takes.
// Text was cleaned long before: this is the last guard against a slip.
func printable(text string, room int) (string, int) {
	if len(text) == 1 && text[0] > ' ' && text[0] < 0x7f {
		return text, 1
	}
	first, _ := utf8.DecodeRuneInString(text)
	width := style.Width(text)
	if width == 0 || width > room || unicode.IsControl(first) || !utf8.ValidString(text) {
		return " ", 1
	}
	return text, width
}

func (g *grid) moveTo(x, y int) {
	g.output = strconv.AppendInt(append(g.output, "\x1b["...), int64(y+1), 10)
	g.output = append(strconv.AppendInt(append(g.output, ';'), int64(x+1), 10), 'H')
}
