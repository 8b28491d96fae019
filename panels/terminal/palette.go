package terminal

import (
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gdamore/tcell/v2"

	"freegent/panels/style"
)

// pen is how a cell looks.
type pen struct {
	fore, back tcell.Color
	attrs      tcell.AttrMask
}

func penOf(s tcell.Style) pen {
	fore, back, attrs := s.Decompose()
	return pen{fore, back, attrs}
}

var attributeCodes = [...]struct {
	attr tcell.AttrMask
	code string
}{
	{tcell.AttrBold, ";1"}, {tcell.AttrDim, ";2"}, {tcell.AttrItalic, ";3"},
	{tcell.AttrUnderline, ";4"}, {tcell.AttrReverse, ";7"}, {tcell.AttrStrikeThrough, ";9"},
}

// appendTo appends the sequence that picks the pen up.
func (p pen) appendTo(out []byte) []byte {
	out = append(out, "\x1b[0"...)
	for _, attribute := range attributeCodes {
		if p.attrs&attribute.attr != 0 {
			out = append(out, attribute.code...)
		}
	}
	return append(appendColour(appendColour(out, p.fore, 30), p.back, 40), 'm')
}

func appendColour(out []byte, colour tcell.Color, base int32) []byte {
	var numbers []int32
	switch index := int32(colour & 0xff); {
	case !colour.Valid():
	case colour.IsRGB():
		red, green, blue := colour.RGB()
		numbers = []int32{base + 8, 2, red, green, blue}
	case index < 8:
		numbers = []int32{base + index}
	default:
		numbers = []int32{base + 8, 5, index}
	}
	for _, number := range numbers {
		out = strconv.AppendInt(append(out, ';'), int64(number), 10)
	}
	return out
}

// palette writes styled lines as the escape sequences that gocui's views read.
type palette struct {
	background style.Background
	colours    int
	theme      *style.Theme
	pens       map[style.Style]pen
}

func newPalette(background style.Background) *palette {
	colours := colourCount()
	return &palette{background, colours, style.NewTheme(background, colours), map[style.Style]pen{}}
}

func colourCount() int {
	name := os.Getenv("TERM")
	switch depth := os.Getenv("COLORTERM"); {
	case os.Getenv("NO_COLOR") != "" || strings.HasPrefix(name, "vt1") || strings.HasPrefix(name, "vt2"):
		return 0
	case depth == "truecolor" || depth == "24bit" || strings.HasSuffix(name, "-direct"):
		return 1 << 24
	case name == "linux" || name == "screen" || name == "ansi" || name == "rxvt":
		return 8
	}
	return 256
}

func (p *palette) appendLine(out []byte, line style.Line) []byte {
	var held pen
	for _, span := range line {
		if next := p.pen(span.Style); next != held && span.Text != "" {
			held, out = next, next.appendTo(out)
			if span.Text[0] >= utf8.RuneSelf {
				// gocui reads by grapheme, and would join a stray combining mark to
				// the sequence's last letter. This one it discards whole.
				out = append(out, "\x1b(B"...)
			}
		}
		out = append(out, span.Text...)
	}
	if held != (pen{}) {
		// gocui carries the last cell's look on to the end of the row.
		out = append(out, "\x1b[m "...)
	}
	return out
}

func (p *palette) pen(s style.Style) pen {
	found, ok := p.pens[s]
	if !ok {
		if len(p.pens) > 4096 { // a command's output can hold any number of colours
			clear(p.pens)
		}
		found = penOf(p.theme.Cell(s))
		found.fore, found.back = p.nearest(found.fore), p.nearest(found.back)
		p.pens[s] = found
	}
	return found
}

// nearest returns a colour that the terminal has.
func (p *palette) nearest(colour tcell.Color) tcell.Color {
	if !colour.Valid() || p.colours > 256 || !colour.IsRGB() && int(colour&0xff) < p.colours {
		return colour
	}
	available := make([]tcell.Color, p.colours)
	for index := range available {
		available[index] = tcell.PaletteColor(index)
	}
	return tcell.FindColor(colour, available)
}
