package terminal

import (
	"bytes"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	escape     = 0x1b
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
	// longestSequence bounds what is held back as the start of a sequence.
	longestSequence = 256
)

// decoder turns the terminal's bytes into events, however they are split.
// tcell's own would hand over a paste key by key, drop the answer about the
// background, and swallow all input after Alt+Shift+X.
type decoder struct {
	pending []byte
	pasting bool
	// searched is how much of a paste is known not to hold its end.
	searched int
}

// waiting reports whether input has stopped in the middle of something.
func (d *decoder) waiting() bool { return d.pasting || len(d.pending) > 0 }

// patience is how long input may pause before it is time to flush.
func (d *decoder) patience() time.Duration {
	switch {
	case d.pasting:
		return 5 * time.Second
	case len(d.pending) > 1:
		return 500 * time.Millisecond
	}
	return 25 * time.Millisecond
}

// feed returns the events that data completes.
func (d *decoder) feed(data []byte) []Event {
	d.pending = append(d.pending, data...)
	return d.decode(false)
}

// flush gives up waiting for more: a lone escape byte is then the Esc key.
func (d *decoder) flush() []Event { return d.decode(true) }

func (d *decoder) decode(final bool) (events []Event) {
	for d.waiting() {
		event, size := d.next(final)
		if event != nil {
			events = append(events, event)
		} else if size == 0 {
			return events
		}
		d.pending = d.pending[size:]
	}
	d.pending = nil
	return events
}

// next returns neither an event nor a size when it needs more input.
func (d *decoder) next(final bool) (event Event, size int) {
	input := d.pending
	switch {
	case d.pasting:
		end := bytes.Index(input[d.searched:], []byte(pasteEnd))
		if end < 0 && !final {
			d.searched = max(0, len(input)-len(pasteEnd))
			return nil, 0
		}
		if end < 0 {
			end, size = len(input), len(input)
		} else {
			end += d.searched
			size = end + len(pasteEnd)
		}
		d.pasting, d.searched = false, 0
		return Paste(input[:end]), size
	case bytes.HasPrefix(input, []byte(pasteStart)):
		d.pasting = true
		return nil, len(pasteStart)
	case input[0] != escape:
		return character(input, 0, final)
	case len(input) == 1 && !final:
		return nil, 0
	case len(input) == 1 || input[1] == escape:
		return Key{Name: "esc"}, 1
	}
	if len(input) == 2 && !final && strings.IndexByte("[O]", input[1]) >= 0 {
		return nil, 0
	}
	if len(input) > 2 {
		switch {
		case input[1] == '[' || input[1] == 'O':
			return controlSequence(input, final)
		case input[1] == ']' && input[2] >= '0' && input[2] <= '9':
			return report(input, final)
		}
	}
	if event, size = character(input[1:], alt, final); size > 0 {
		size++
	}
	return event, size
}

func character(input []byte, held modifiers, final bool) (Event, int) {
	if !utf8.FullRune(input) && !final {
		return nil, 0
	}
	code, size := utf8.DecodeRune(input)
	if code == utf8.RuneError && size == 1 {
		return nil, 1
	}
	return keyOfCode(code, held), size
}

// controlSequence decodes ESC [ or ESC O, its parameters and its final byte.
func controlSequence(input []byte, final bool) (Event, int) {
	for i := 2; i < len(input); i++ {
		switch last := input[i]; {
		case last == '[' && i == 2: // the Linux console's F1 to F5
		case last >= 0x40 && last <= 0x7e:
			parameters := string(input[2:i])
			if numbers, ok := strings.CutPrefix(parameters, "<"); ok {
				return mouse(numbers, last), i + 1
			}
			return keyOfSequence(parameters, last), i + 1
		case last < 0x20 || last > 0x7e || i > longestSequence:
			return nil, i
		}
	}
	return unfinished(input, final)
}

// report decodes an operating system command, ended by BEL or ESC \.
func report(input []byte, final bool) (Event, int) {
	for i := 2; i < len(input); i++ {
		switch {
		case input[i] == '\a':
			return background(string(input[2:i])), i + 1
		case input[i] == escape && i+1 == len(input):
		case input[i] == escape && input[i+1] == '\\':
			return background(string(input[2:i])), i + 2
		case input[i] < 0x20 || i > longestSequence:
			return nil, i
		}
	}
	return unfinished(input, final)
}

func unfinished(input []byte, final bool) (Event, int) {
	if final {
		return nil, len(input)
	}
	return nil, 0
}

// background reads "11;rgb:RRRR/GGGG/BBBB", with one to four digits a channel.
func background(body string) Event {
	space, colour, _ := strings.Cut(body, ":")
	channels := strings.Split(colour, "/")
	if !strings.HasPrefix(space, "11;rgb") || len(channels) < 3 {
		return nil
	}
	brightness := 0.0
	for i, weight := range []float64{0.299, 0.587, 0.114} {
		value, err := strconv.ParseUint(channels[i], 16, 16)
		if err != nil || len(channels[i]) > 4 {
			return nil
		}
		brightness += weight * float64(value) / float64(int(1)<<(4*len(channels[i]))-1)
	}
	return Background{Light: brightness > 0.5}
}

// mouse reads an SGR mouse report.
func mouse(parameters string, last byte) Event {
	const modifierBits = 4 | 8 | 16
	event := Mouse{X: parameter(parameters, 1, 0) - 1, Y: parameter(parameters, 2, 0) - 1}
	switch button := parameter(parameters, 0, 0) &^ modifierBits; {
	case button == 0 && last == 'm':
		event.Action = Release
	case button == 0:
		event.Action = Press
	case button == 32:
		event.Action = Drag
	case button == 64:
		event.Action = WheelUp
	case button == 65:
		event.Action = WheelDown
	default:
		return nil
	}
	return event
}

// parameter returns a number from a list such as "97:65;2", or 0.
func parameter(list string, index, part int) int {
	fields := strings.Split(list, ";")
	if index >= len(fields) {
		return 0
	}
	parts := strings.Split(fields[index], ":")
	if part >= len(parts) {
		return 0
	}
	number, _ := strconv.ParseUint(parts[part], 10, 21) // a malformed number counts as missing
	return int(number)
}
