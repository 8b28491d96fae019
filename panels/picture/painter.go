package picture

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
)

// Protocol is a terminal's way to show images.
type Protocol int

// The protocols.
const (
	None Protocol = iota
	Kitty
	ITerm2
)

// Detect tells the protocol from the environment, without asking the terminal.
// tmux and screen get none, as they would not move an image with its pane.
func Detect(getenv func(string) string) Protocol {
	term, program := getenv("TERM"), getenv("TERM_PROGRAM")
	switch {
	case getenv("TMUX") != "" || getenv("STY") != "" || getenv("ZELLIJ") != "",
		strings.HasPrefix(term, "tmux"), strings.HasPrefix(term, "screen"):
		return None
	case term == "xterm-kitty" || term == "xterm-ghostty" || program == "ghostty":
		return Kitty
	case program == "iTerm.app" || program == "WezTerm" || program == "" && getenv("LC_TERMINAL") == "iTerm2":
		return ITerm2
	}
	return None
}

// Placement is a thumbnail's place on the screen, in cells from 0.
type Placement struct {
	Thumbnail *Thumbnail
	// X and Y are the corner of the part in view.
	X, Y          int
	Columns, Rows int
	// Above and Below count those of its Rows that are scrolled out of view.
	Above, Below int
}

// heldImages bounds what the terminal is asked to keep.
const heldImages = 24

// Painter keeps a terminal's images in step with the placements of each frame.
type Painter struct {
	Protocol Protocol
	// CellWidth and CellHeight are in pixels, where the terminal tells them.
	CellWidth, CellHeight int

	shown  []Placement
	held   []heldImage // the least recently shown first
	lastID int
}

type heldImage struct {
	thumbnail *Thumbnail
	id        int
}

// NeedsRepaint reports whether every cell must be sent again before Paint:
// iTerm2 removes an image only when text is written over it.
func (p *Painter) NeedsRepaint(placements []Placement) bool {
	return p.Protocol == ITerm2 && slices.ContainsFunc(p.shown, func(old Placement) bool {
		return old.whole() && !slices.Contains(placements, old)
	})
}

func (p Placement) whole() bool { return p.Above == 0 && p.Below == 0 }

// Paint returns what to write to the terminal after a frame's text, which is
// nothing while the placements stay the same. It leaves the cursor where it was.
func (p *Painter) Paint(placements []Placement) []byte {
	if p.Protocol == None || slices.Equal(placements, p.shown) {
		return nil
	}
	var out bytes.Buffer
	out.WriteString("\x1b7")
	if p.Protocol == Kitty {
		p.paintKitty(&out, placements)
	} else {
		paintITerm2(&out, placements)
	}
	out.WriteString("\x1b8")
	p.shown = slices.Clone(placements)
	return out.Bytes()
}

// Reset returns what frees the terminal's images, and makes the next Paint
// send them all. It is for when the screen is cleared, suspended or left.
func (p *Painter) Reset() []byte {
	var out bytes.Buffer
	for _, image := range p.held {
		image.free(&out)
	}
	p.shown, p.held = nil, nil
	return out.Bytes()
}

func (p Placement) moveTo(out *bytes.Buffer) { fmt.Fprintf(out, "\x1b[%d;%dH", p.Y+1, p.X+1) }

// paintITerm2 shows only whole images, as the protocol can't crop one.
func paintITerm2(out *bytes.Buffer, placements []Placement) {
	for _, place := range placements {
		if place.whole() {
			place.moveTo(out)
			fmt.Fprintf(out, "\x1b]1337;File=inline=1;size=%d;width=%d;height=%d;preserveAspectRatio=1:%s\a",
				len(place.Thumbnail.png), place.Columns, place.Rows, base64.StdEncoding.EncodeToString(place.Thumbnail.png))
		}
	}
}

// paintKitty sends each image once, and then only moves it. With q=2 the
// terminal sends no answer, which would arrive as keys.
func (p *Painter) paintKitty(out *bytes.Buffer, placements []Placement) {
	out.WriteString("\x1b_Ga=d,d=a,q=2\x1b\\")
	for _, place := range placements {
		id, height := p.hold(out, place.Thumbnail), place.Thumbnail.size.Y
		columns, rows := p.inProportion(place)
		if end := min(place.Rows-place.Below, rows); end > place.Above {
			top, bottom := height*place.Above/rows, height*end/rows
			place.moveTo(out)
			fmt.Fprintf(out, "\x1b_Ga=p,i=%d,y=%d,h=%d,c=%d,r=%d,C=1,q=2\x1b\\", id, top, max(bottom-top, 1), columns, end-place.Above)
		}
	}
}

// inProportion returns the cells of a placement that have the image's shape in
// this terminal's font. kitty stretches an image over the cells it is given,
// and its older versions do so even when given only one side.
func (p *Painter) inProportion(place Placement) (columns, rows int) {
	width, height := cellWidth, cellHeight
	if p.CellWidth > 0 && p.CellHeight > 0 {
		width, height = p.CellWidth, p.CellHeight
	}
	size := place.Thumbnail.size
	columnsARow := float64(size.X*height) / float64(size.Y*width)
	rows = min(max(int((float64(place.Columns)+0.5)/columnsARow), 1), place.Rows)
	return min(max(int(float64(rows)*columnsARow+0.5), 1), place.Columns), rows
}

// hold returns the id under which the terminal has a thumbnail, and sends it if need be.
func (p *Painter) hold(out *bytes.Buffer, thumbnail *Thumbnail) int {
	if i := slices.IndexFunc(p.held, func(image heldImage) bool { return image.thumbnail == thumbnail }); i >= 0 {
		image := p.held[i]
		p.held = append(slices.Delete(p.held, i, i+1), image)
		return image.id
	}
	if len(p.held) == heldImages {
		p.held[0].free(out)
		p.held = slices.Delete(p.held, 0, 1)
	}
	p.lastID++
	p.held = append(p.held, heldImage{thumbnail, p.lastID})
	const largestChunk = 4096
	keys := fmt.Sprintf("a=t,f=100,i=%d,", p.lastID)
	for data := base64.StdEncoding.EncodeToString(thumbnail.png); data != ""; keys = "" {
		chunk := data[:min(len(data), largestChunk)]
		data = data[len(chunk):]
		fmt.Fprintf(out, "\x1b_G%sq=2,m=%d;%s\x1b\\", keys, min(len(data), 1), chunk)
	}
	return p.lastID
}

func (h heldImage) free(out *bytes.Buffer) { fmt.Fprintf(out, "\x1b_Ga=d,d=I,i=%d,q=2\x1b\\", h.id) }
