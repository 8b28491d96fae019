package search

import (
	"bytes"
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxLiterals is how many passes over a text still beat the automaton's one.
	maxLiterals = 8
	// commonFirst orders bytes roughly by how often source code has them.
	commonFirst = " \te0ta,rinosxcld1u_pf.m\"()2h/g=b:3-4y65v8w7'9k{}"
)

// literal is a text to look for, starting from its rarest byte, which lets the
// processor's vector search run longest between false starts.
type literal struct {
	text []byte
	rare int
}

func newLiteral(text []byte) literal {
	rarity := func(at int) int { return (strings.IndexByte(commonFirst, text[at]) + 256) % 256 }
	l := literal{text: text}
	// The search goes by what follows the rare byte too, so a few bytes should.
	for at := range max(1, len(text)-2) {
		if rarity(at) > rarity(l.rare) {
			l.rare = at
		}
	}
	return l
}

// index returns where the literal next starts in text, or len(text).
func (l literal) index(text []byte, from int) int {
	for at := from + l.rare; at < len(text); at++ {
		next := bytes.Index(text[at:], l.text[l.rare:])
		if next < 0 {
			break
		}
		if at += next; bytes.HasPrefix(text[at-l.rare:], l.text[:l.rare]) {
			return at - l.rare
		}
	}
	return len(text)
}

func literalsOf(tree *syntax.Regexp) (literals []literal, folded bool) {
	texts := requiredTexts(tree)
	if folded = texts != nil && foldsCase(tree); folded {
		// The only two letters outside ASCII that are cases of one inside it.
		all := strings.ToLower(strings.Join(texts, ""))
		if strings.Contains(all, "k") {
			texts = append(texts, "\u212a")
		}
		if strings.Contains(all, "s") {
			texts = append(texts, "\u017f")
		}
	}
	for _, text := range texts {
		if folded {
			literals = append(literals, newLiteral(appendLowered(nil, []byte(text))))
		} else {
			literals = append(literals, newLiteral([]byte(text)))
		}
	}
	return literals, folded
}

func foldsCase(tree *syntax.Regexp) bool {
	return tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase != 0 || slices.ContainsFunc(tree.Sub, foldsCase)
}

// requiredTexts returns texts of which every match of tree contains one, or nil.
func requiredTexts(tree *syntax.Regexp) []string {
	switch tree.Op {
	case syntax.OpLiteral:
		// U+FFFD also matches a byte that is not UTF-8, and only ASCII gets lowered.
		runs := strings.FieldsFunc(string(tree.Rune), func(r rune) bool {
			return r == utf8.RuneError || tree.Flags&syntax.FoldCase != 0 && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r
		})
		if len(runs) > 0 {
			return []string{slices.MaxFunc(runs, byLength)}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return requiredTexts(tree.Sub[0])
	case syntax.OpConcat:
		var best []string
		for _, part := range tree.Sub {
			if texts := requiredTexts(part); shortest(texts) > shortest(best) {
				best = texts
			}
		}
		return best
	case syntax.OpAlternate:
		var all []string
		for _, choice := range tree.Sub {
			texts := requiredTexts(choice)
			if all = append(all, texts...); texts == nil || len(all) > maxLiterals {
				return nil
			}
		}
		return all
	}
	return nil
}

func shortest(texts []string) int {
	if texts == nil {
		return 0
	}
	return len(slices.MinFunc(texts, byLength))
}

func byLength(a, b string) int { return len(a) - len(b) }

// appendLowered lowers ASCII letters eight at a time, and moves no byte.
func appendLowered(to, text []byte) []byte {
	const each = 0x0101010101010101
	start := len(to)
	to = append(append(to, text...), make([]byte, 7)...)
	for rest := to[start:]; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		low := word & (0x7f * each)
		// The top bit of a byte is set by the first sum from A on, and by the second past Z.
		capitals := (low + (0x80-'A')*each) &^ (low + (0x7f-'Z')*each) &^ word & (0x80 * each)
		binary.LittleEndian.PutUint64(rest, word|capitals>>2)
	}
	return to[:start+len(text)]
}
