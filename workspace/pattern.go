package workspace

import (
	"strings"
	"unicode"
)

// pattern is one line of an ignore file. Like git, it matches bytes.
type pattern struct {
	negated, foldersOnly bool
	// anchored patterns match the whole path below their file, others its last name.
	anchored bool
	segments []segment
}

// segment matches one name, or with anyDepth any number of them.
type segment struct {
	anyDepth bool
	tokens   []token
}

// token matches one byte of its set, or with star any run of bytes.
type token struct {
	star bool
	set  byteSet
}

type byteSet [4]uint64

func (s *byteSet) add(b byte)      { s[b>>6] |= 1 << (b & 63) }
func (s *byteSet) has(b byte) bool { return s[b>>6]&(1<<(b&63)) != 0 }

func (s *byteSet) invert() {
	for i := range s {
		s[i] = ^s[i]
	}
}

// parsePattern reports false for a comment, and for a line that can match nothing.
func parsePattern(line string) (p pattern, ok bool) {
	line = trimTrailingSpaces(strings.TrimSuffix(line, "\r"))
	if line == "" || line[0] == '#' {
		return p, false
	}
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.foldersOnly = strings.CutSuffix(line, "/")
	p.anchored = strings.Contains(line, "/")
	for rest, more := strings.TrimPrefix(line, "/"), true; more; {
		var next segment
		if next, rest, more, ok = parseSegment(rest); !ok {
			return p, false
		}
		p.segments = append(p.segments, next)
	}
	// A final "**" needs at least one name.
	if last := &p.segments[len(p.segments)-1]; last.anyDepth {
		last.anyDepth = false
		p.segments = append(p.segments, segment{anyDepth: true})
	}
	return p, true
}

func trimTrailingSpaces(line string) string {
	end := 0
	for i := 0; i < len(line); i++ {
		if line[i] == '\\' {
			i++
		} else if line[i] == ' ' {
			continue
		}
		end = min(i+1, len(line))
	}
	return line[:end]
}

// parseSegment reads up to the next slash that is outside brackets.
func parseSegment(text string) (s segment, rest string, more, ok bool) {
	stars := 0
	for text != "" && !more {
		var next token
		first := text[0]
		text = text[1:]
		switch first {
		case '*':
			next.star = true
			stars++
		case '?':
			next.set.invert()
		case '[':
			if next.set, text, ok = parseClass(text); !ok {
				return s, "", false, false
			}
		case '\\':
			if text == "" {
				return s, "", false, false
			}
			first, text = text[0], text[1:]
			fallthrough
		default:
			next.set.add(first)
			more = first == '/'
		}
		if !more {
			s.tokens = append(s.tokens, next)
		}
	}
	s.anyDepth = stars >= 2 && stars == len(s.tokens)
	return s, text, more, true
}

// parseClass reads what follows an opening bracket.
func parseClass(text string) (set byteSet, rest string, ok bool) {
	negated := text != "" && (text[0] == '!' || text[0] == '^')
	if negated {
		text = text[1:]
	}
	rangeStart := -1
	for i := 0; i < len(text); i++ {
		switch name, isNamed := namedClassAt(text[i:]); {
		case text[i] == ']' && i > 0:
			if negated {
				set.invert()
			}
			return set, text[i+1:], true
		case isNamed:
			if !set.addNamed(name) {
				return set, "", false
			}
			i += len("[::]") + len(name) - 1
			rangeStart = -1
		case text[i] == '-' && rangeStart >= 0 && i+1 < len(text) && text[i+1] != ']':
			if i++; text[i] == '\\' && i+1 < len(text) {
				i++
			}
			for b := rangeStart; b <= int(text[i]); b++ {
				set.add(byte(b))
			}
			rangeStart = -1
		default:
			if text[i] == '\\' && i+1 < len(text) {
				i++
			}
			set.add(text[i])
			rangeStart = int(text[i])
		}
	}
	return set, "", false
}

// namedClassAt recognises "[:alpha:]" and its like at the start of text.
func namedClassAt(text string) (string, bool) {
	text, opens := strings.CutPrefix(text, "[:")
	if !opens {
		return "", false
	}
	inner, _, closes := strings.Cut(text, "]")
	name, ends := strings.CutSuffix(inner, ":")
	return name, closes && ends
}

func (s *byteSet) addNamed(name string) bool {
	alnum := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	graph := func(r rune) bool { return r > ' ' && r < 0x7f }
	oneOf := func(set string) func(rune) bool {
		return func(r rune) bool { return strings.ContainsRune(set, r) }
	}
	member, known := map[string]func(rune) bool{
		"alnum": alnum, "alpha": unicode.IsLetter, "blank": oneOf(" \t"), "cntrl": unicode.IsControl,
		"digit": unicode.IsDigit, "graph": graph, "lower": unicode.IsLower, "print": unicode.IsPrint,
		"punct": func(r rune) bool { return graph(r) && !alnum(r) }, "space": oneOf(" \t\r\n"),
		"upper": unicode.IsUpper, "xdigit": oneOf("0123456789abcdefABCDEF"),
	}[name]
	for b := range byte(0x80) {
		if known && member(rune(b)) {
			s.add(b)
		}
	}
	return known
}

// matches takes a path below the folder of the pattern's file, and its last name.
func (p *pattern) matches(path, name string, folder bool) bool {
	switch {
	case p.foldersOnly && !folder:
		return false
	case !p.anchored:
		return p.segments[0].matches(name)
	}
	// As in segment.matches, with names for bytes.
	at, pos, retryAt, retryPos := 0, 0, -1, 0
	nameAt := func(pos int) string {
		name, _, _ := strings.Cut(path[pos:], "/")
		return name
	}
	for pos < len(path) {
		switch next := nameAt(pos); {
		case at < len(p.segments) && p.segments[at].anyDepth:
			at++
			retryAt, retryPos = at, pos
		case at < len(p.segments) && p.segments[at].matches(next):
			at, pos = at+1, pos+len(next)+1
		case retryAt >= 0:
			retryPos += len(nameAt(retryPos)) + 1
			at, pos = retryAt, retryPos
		default:
			return false
		}
	}
	for at < len(p.segments) && p.segments[at].anyDepth {
		at++
	}
	return at == len(p.segments)
}

// matches only ever goes back to the latest star, so no pattern makes it exponential.
func (s *segment) matches(name string) bool {
	if n := len(s.tokens); n > 0 && name != "" && !s.tokens[n-1].star && !s.tokens[n-1].set.has(name[len(name)-1]) {
		return false // most patterns are "*.ext"
	}
	at, pos, retryAt, retryPos := 0, 0, -1, 0
	for pos < len(name) {
		switch {
		case at < len(s.tokens) && s.tokens[at].star:
			at++
			retryAt, retryPos = at, pos
		case at < len(s.tokens) && s.tokens[at].set.has(name[pos]):
			at, pos = at+1, pos+1
		case retryAt >= 0:
			retryPos++
			at, pos = retryAt, retryPos
		default:
			return false
		}
	}
	for at < len(s.tokens) && s.tokens[at].star {
		at++
	}
	return at == len(s.tokens)
}
