package secrets

import (
	"encoding/base64"
	"encoding/hex"
	"html"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// AddStored makes a value secret whatever it looks like, and also in the
// encodings in which a server may send it back.
func (m *Masker) AddStored(stored Stored) {
	known := func(n needle) bool { return n.echoed && n.value == stored.Value }
	if !slices.ContainsFunc(m.table.Load().needles, known) {
		m.add([]secret{{name: stored.Name, value: stored.Value, echoed: true}})
	}
}

// form is one encoding of a value. In base64 the character on either side may
// hold some of its bits too: before and after count those.
type form struct {
	text, mask    string
	before, after int
}

func formsOf(value string) []form {
	digits := hex.EncodeToString([]byte(value))
	forms := []form{{text: value}, {text: digits}, {text: strings.ToUpper(digits)}}
	// Inside a longer text, such as user:password, it may start at any byte of a group.
	for offset := range 3 {
		from, to := 8*offset, 8*(offset+len(value))
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			encoded := encoding.EncodeToString(append(make([]byte, offset), value...))
			forms = append(forms, form{text: encoded[(from+5)/6 : to/6], before: min(offset, 1), after: min(to%6, 1)})
		}
	}
	return slices.Compact(forms)
}

// echoes finds the forms of all stored values in one pass, with any of their
// characters escaped for an address, JSON or HTML.
type echoes struct {
	forms []form
	// pairs has a bit for each two bytes that a form can start with, which rules out nearly every place.
	pairs [1 << 16 / 64]uint64
}

func (e *echoes) add(value, mask string) {
	for _, f := range formsOf(value) {
		f.mask = mask
		e.forms = append(e.forms, f)
		for _, c := range []byte{f.text[0], '%', '\\', '&'} {
			for next := range 256 {
				if pair := int(c)<<8 | next; f.mayStart(c, byte(next)) {
					e.pairs[pair/64] |= 1 << (pair % 64)
				}
			}
		}
	}
}

// mayStart reports whether some spelling of the form may start with these two bytes.
func (f *form) mayStart(c, next byte) bool {
	first := f.text[0]
	if c == first && (next == f.text[1] || next == '+' || startsEscape(next)) {
		return true
	}
	switch c {
	case '%':
		return next == '2' || next|0x20 == "0123456789abcdef"[first>>4]
	case '\\':
		return next == '\\' || next == 'u' || next == 'x' || next == first && !isAlphanumeric(first)
	case '&':
		// No entity's name stands for a letter or a digit of ASCII.
		return next == '#' || !isAlphanumeric(first)
	}
	return false
}

// next returns the first place from at on where a form may start, or the text's end.
func (e *echoes) next(text string, at int) int {
	for ; at+1 < len(text); at++ {
		if pair := uint16(text[at])<<8 | uint16(text[at+1]); e.pairs[pair/64]&(1<<(pair%64)) != 0 {
			return at
		}
	}
	return len(text)
}

func (e *echoes) appendSpans(all []span, text string) []span {
	if len(e.forms) == 0 {
		return all
	}
	ends := make([]int, len(e.forms)) // of each form's latest match
	for at := e.next(text, 0); at < len(text); at = e.next(text, at+1) {
		for i := range e.forms {
			f := &e.forms[i]
			if !f.mayStart(text[at], text[at+1]) || at < ends[i] {
				continue
			}
			if length := spelling(text[at:], f.text); length > 0 {
				all, ends[i] = append(all, f.span(text, at, at+length)), at+length
			}
		}
	}
	return all
}

// span widens a match to the characters that hold some of its bits.
func (f *form) span(text string, start, end int) span {
	if f.before > 0 && start > 0 && isBase64(text[start-1]) {
		start--
	}
	if f.after > 0 && end < len(text) && isBase64(text[end]) {
		end++
	}
	return span{start, end, f.mask}
}

func startsEscape(c byte) bool { return c == '%' || c == '\\' || c == '&' }

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func isBase64(c byte) bool { return isAlphanumeric(c) || strings.IndexByte("+/-_", c) >= 0 }

// spelling returns the length of the longest start of text that spells value, or 0.
func spelling(text, value string) int {
	// A value's own % or \ can be read in two ways, so all readings go on side by side.
	var buffers [2][8]int
	ends, next := append(buffers[0][:0], 0), buffers[1][:0]
	for _, want := range value {
		for _, at := range ends {
			for _, length := range spellings(text[at:], want) {
				if length > 0 && !slices.Contains(next, at+length) {
					next = append(next, at+length)
				}
			}
		}
		if ends, next = next, ends[:0]; len(ends) == 0 {
			return 0
		}
	}
	return slices.Max(ends)
}

// spellings returns the lengths of the ways in which text starts with want. The unused ones are 0.
func spellings(text string, want rune) (lengths [3]int) {
	first, size := utf8.DecodeRuneInString(text)
	if first == want || first == '+' && want == ' ' {
		lengths[0] = size
	}
	switch first {
	case '%':
		lengths[1], lengths[2] = percentEscape(text, "%", want), percentEscape(text, "%25", want)
	case '\\':
		// The second is JSON inside a JSON string.
		lengths[1], lengths[2] = backslashEscape(text, `\`, want), backslashEscape(text, `\\`, want)
	case '&':
		if end := strings.IndexByte(text[:min(len(text), 12)], ';') + 1; end > 0 && html.UnescapeString(text[:end]) == string(want) {
			lengths[1] = end
		}
	}
	return lengths
}

func percentEscape(text, sign string, want rune) (length int) {
	for _, c := range []byte(string(want)) {
		if !hasHex(text[length:], sign, 2, rune(c)) {
			return 0
		}
		length += len(sign) + 2
	}
	return length
}

func backslashEscape(text, sign string, want rune) (length int) {
	rest, ok := strings.CutPrefix(text, sign)
	switch {
	case !ok:
		return 0
	case strings.ContainsRune(`"\`, want) && strings.HasPrefix(rest, sign[1:]+string(want)):
		return 2 * len(sign)
	case strings.ContainsRune(`/'`, want) && strings.HasPrefix(rest, string(want)):
		return len(sign) + 1
	case hasHex(rest, "x", 2, want):
		return len(sign) + 3
	}
	for _, unit := range utf16.Encode([]rune{want}) {
		if !hasHex(text[length:], sign+"u", 4, rune(unit)) {
			return 0
		}
		length += len(sign) + 5
	}
	return length
}

func hasHex(text, prefix string, digits int, want rune) bool {
	rest, ok := strings.CutPrefix(text, prefix)
	if !ok || len(rest) < digits {
		return false
	}
	number, err := strconv.ParseUint(rest[:digits], 16, 16)
	return err == nil && rune(number) == want
}
