package style

import (
	"strconv"
	"strings"
)

const escape = 0x1b

// sequence measures the escape sequence that text starts with, by the grammar
// of ECMA-48. For a control sequence it also returns the parameters and the
// final byte.
func sequence(text string) (size int, parameters string, action byte) {
	if len(text) < 2 {
		return 1, "", 0
	}
	switch text[1] {
	case '[':
		end := skipRange(text, 2, 0x20, 0x3f)
		if end == len(text) || text[end] < 0x40 || text[end] > 0x7e {
			return end, "", 0
		}
		return end + 1, text[2:end], text[end]
	case ']', 'P', 'X', '^', '_':
		// These run to a bell or to ESC \, which is then a sequence of its own.
		if end := strings.IndexAny(text[2:], "\a\x1b"); end >= 0 {
			return 2 + end, "", 0
		}
		return len(text), "", 0
	}
	end := skipRange(text, 1, 0x20, 0x2f)
	if end < len(text) && text[end] >= 0x30 && text[end] <= 0x7e {
		end++
	}
	return end, "", 0
}

func skipRange(text string, at int, low, high byte) int {
	for at < len(text) && text[at] >= low && text[at] <= high {
		at++
	}
	return at
}

// apply returns the pen after a "select graphic rendition" sequence. Blinking
// and concealing are not honoured.
func (s Style) apply(parameters string) Style {
	if strings.Trim(parameters, "0123456789;:") != "" {
		return s // a private sequence, such as a keyboard mode
	}
	for codes := strings.Split(parameters, ";"); len(codes) > 0; {
		first, details, joined := strings.Cut(codes[0], ":")
		codes = codes[1:]
		code, _ := strconv.Atoi(first)
		if code != 38 && code != 48 && code != 58 {
			if code == 4 && details == "0" {
				code = 24
			}
			s = s.applyCode(Style(code))
			continue
		}
		var colour Style
		if joined {
			parts := strings.Split(details, ":")
			if len(parts) > 4 { // the second names a colour space
				parts = append(parts[:1], parts[2:]...)
			}
			colour, _ = extendedColour(parts)
		} else {
			colour, codes = extendedColour(codes)
		}
		switch code {
		case 38:
			s = colour.Over(s)
		case 48:
			s = (colour << backgroundShift).Over(s)
		}
	}
	return s
}

func extendedColour(codes []string) (colour Style, rest []string) {
	number := func(i int) Style {
		n, _ := strconv.ParseUint(codes[i], 10, 8)
		return Style(n)
	}
	switch {
	case len(codes) >= 2 && number(0) == 5:
		return paletteColour | number(1), codes[2:]
	case len(codes) >= 4 && number(0) == 2:
		return rgbColour | number(1)<<16 | number(2)<<8 | number(3), codes[4:]
	}
	return Plain, nil
}

var attributeCodes = [10]Style{1: Bold, 2: Dim, 3: Italic, 4: Underline, 7: Reverse, 9: Strike}

func (s Style) applyCode(code Style) Style {
	switch {
	case code == 0:
		return Plain
	case code < 10:
		return s | attributeCodes[code]
	case code == 22:
		return s &^ (Bold | Dim)
	case code > 22 && code < 30:
		return s &^ attributeCodes[code-20]
	case code == 39:
		return s &^ foregroundMask
	case code == 49:
		return s &^ backgroundMask
	case code%10 > 7:
		return s
	}
	colour := paletteColour | code%10
	switch code / 10 {
	case 3:
		return colour.Over(s)
	case 4:
		return (colour << backgroundShift).Over(s)
	case 9:
		return (colour + 8).Over(s)
	case 10:
		return ((colour + 8) << backgroundShift).Over(s)
	}
	return s
}
