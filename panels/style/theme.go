package style

import "github.com/gdamore/tcell/v2"

// Background is what is known of the terminal's background.
type Background int

// The backgrounds.
const (
	Unknown Background = iota
	Dark
	Light
)

// Theme gives styles their colours. Its zero value shows attributes alone.
type Theme struct {
	coloured    bool
	foregrounds [foregrounds]look
	backgrounds [backgrounds]look
	// readable replaces those of a program's 16 basic colours that many
	// terminals make hard to read on this background.
	readable map[Style]Style
}

type look struct {
	colour tcell.Color
	attrs  Style
}

// NewTheme returns the theme for a terminal with that background and number of
// colours, which is 0 under NO_COLOR.
func NewTheme(background Background, colours int) *Theme {
	t := &Theme{coloured: colours >= 8}
	for _, ink := range []Style{Muted, Faint, Comment} {
		t.foregrounds[ink].attrs = Dim
	}
	t.setBackgrounds(map[Style]look{
		OnMarked: {attrs: Reverse}, OnSelected: {attrs: Reverse},
		OnMatch: {attrs: Reverse}, OnCurrentMatch: {attrs: Reverse | Bold | Underline},
		OnAddedWord: {attrs: Bold}, OnRemovedWord: {attrs: Bold},
	})
	switch {
	case !t.coloured:
		for _, ink := range []Style{Accent, Warning, Error, User, Keyword} {
			t.foregrounds[ink].attrs = Bold
		}
	case background == Unknown || colours < 256:
		// The terminal's own colours, but no blue, which a dark background
		// can swallow, and yellow only for warnings, as a light one can.
		t.setForegrounds(map[Style]int{
			Accent: 6, Success: 2, Warning: 3, Error: 1, User: 5, Heading: 6, Link: 6, Code: 6,
			Added: 2, Removed: 1, Keyword: 5, Type: 6, String: 2, Number: 6,
		})
	case background == Dark:
		t.dark(colours > 256)
	default:
		t.light(colours > 256)
	}
	return t
}

func (t *Theme) dark(trueColour bool) {
	t.setForegrounds(map[Style]int{
		Muted: 246, Faint: 240, Accent: 75, Success: 114, Warning: 179, Error: 203, User: 176,
		Heading: 75, Link: 75, Code: 180, Added: 114, Removed: 210,
		Keyword: 176, Type: 80, Function: 111, String: 150, Number: 215, Comment: 245,
	})
	t.setBackgrounds(map[Style]look{
		OnBar: palette(236), OnMarked: palette(238), OnSelected: palette(24),

		OnMatch: palette(58), OnCurrentMatch: {tcell.PaletteColor(94), Bold | Underline},
		OnAddedWord: palette(22), OnRemovedWord: palette(52),
	})
	if trueColour {
		t.setBackgrounds(map[Style]look{
			OnAdded: rgb(0x12261a), OnRemoved: rgb(0x2e1619), OnAddedWord: rgb(0x1d4a2a), OnRemovedWord: rgb(0x5c2429),
		})
	}
	t.readable = map[Style]Style{0: Muted, 1: Error, 4: Accent, 12: Accent}
}

func (t *Theme) light(trueColour bool) {
	t.setForegrounds(map[Style]int{
		Muted: 242, Faint: 248, Accent: 25, Success: 28, Warning: 130, Error: 160, User: 90,
		Heading: 25, Link: 25, Code: 94, Added: 22, Removed: 124,
		Keyword: 90, Type: 30, Function: 25, String: 28, Number: 130, Comment: 243,
	})
	t.setBackgrounds(map[Style]look{
		OnBar: palette(254), OnMarked: palette(253), OnSelected: palette(153),
		OnMatch: palette(229), OnCurrentMatch: {tcell.PaletteColor(221), Bold | Underline},
		OnAdded: palette(194), OnRemoved: palette(224), OnAddedWord: palette(157), OnRemovedWord: palette(217),
	})
	if trueColour {
		t.setBackgrounds(map[Style]look{
			OnAdded: rgb(0xe4f8e8), OnRemoved: rgb(0xfdeaea), OnAddedWord: rgb(0xb4ebc0), OnRemovedWord: rgb(0xf9c2c2),
		})
	}
	t.readable = map[Style]Style{2: Success, 3: Warning, 6: Type, 7: Muted, 10: Success, 11: Warning, 14: Type, 15: Plain}
}

func palette(index int) look { return look{colour: tcell.PaletteColor(index)} }
func rgb(hex int32) look     { return look{colour: tcell.NewHexColor(hex)} }

func (t *Theme) setForegrounds(indexes map[Style]int) {
	for ink, index := range indexes {
		t.foregrounds[ink] = palette(index)
	}
}

func (t *Theme) setBackgrounds(looks map[Style]look) {
	for ground, look := range looks {
		t.backgrounds[ground>>backgroundShift] = look
	}
}

// Cell returns the terminal's style for s.
func (t *Theme) Cell(s Style) tcell.Style {
	ink, ground := s&foregroundMask, s&backgroundMask>>backgroundShift
	if ink&paletteColour != 0 && ground == 0 {
		if better, ok := t.readable[ink&0xff]; ok {
			ink = better
		}
	}
	fore, back := t.look(ink, t.foregrounds[:]), t.look(ground, t.backgrounds[:])
	if back.attrs&Reverse != 0 {
		fore = look{} // or each colour would become a patch of background
	}
	s |= fore.attrs | back.attrs
	cell := tcell.StyleDefault.Foreground(fore.colour).Background(back.colour)
	if s&(Bold|Dim|Italic|Underline|Strike|Reverse) == 0 {
		return cell
	}
	return cell.Bold(s&Bold != 0).Dim(s&Dim != 0).Italic(s&Italic != 0).
		Underline(s&Underline != 0).StrikeThrough(s&Strike != 0).Reverse(s&Reverse != 0)
}

func (t *Theme) look(colour Style, meanings []look) look {
	switch {
	case colour < Style(len(meanings)):
		return meanings[colour]
	case !t.coloured:
		return look{}
	case colour&paletteColour != 0:
		return palette(int(colour & 0xff))
	default:
		return rgb(int32(colour & 0xffffff))
	}
}
