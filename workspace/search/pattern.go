// Package search finds the lines that match a regular expression in many files.
//
// The standard library's matcher is too slow for a whole project, so it only
// parses here. Text that every match must contain picks out the lines worth a
// look, and a lazily built automaton decides on them at one step a byte.
package search

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxLiterals is how many passes over a text still beat the automaton's one.
const maxLiterals = 8

// Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	regexp  *regexp.Regexp
	program *syntax.Prog
	// literals holds texts of which every match has one, if there are such.
	literals [][]byte
}

// Compile parses an expression in RE2 syntax, to be matched against single lines.
func Compile(expression string, ignoreCase bool) (*Pattern, error) {
	if ignoreCase {
		expression = "(?i)" + expression
	}
	tree, err := syntax.Parse(expression, syntax.Perl)
	if wrong, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, errors.New(wrong.Code.String())
	} else if err != nil {
		return nil, err
	}
	tree = tree.Simplify()
	p := new(Pattern)
	if p.regexp, err = regexp.Compile(expression); err != nil {
		return nil, err
	}
	if p.program, err = syntax.Compile(tree); err != nil {
		return nil, err
	}
	for _, literal := range requiredTexts(tree) {
		p.literals = append(p.literals, []byte(literal))
	}
	return p, nil
}

// Index returns where the first match in line starts, or -1.
func (p *Pattern) Index(line string) int {
	if match := p.regexp.FindStringIndex(line); match != nil {
		return match[0]
	}
	return -1
}

// requiredTexts returns texts of which every match of tree contains one, or nil.
func requiredTexts(tree *syntax.Regexp) []string {
	switch tree.Op {
	case syntax.OpLiteral:
		// U+FFFD also matches a byte that is not UTF-8, and a folded letter its other cases.
		runs := strings.FieldsFunc(string(tree.Rune), func(r rune) bool {
			return r == utf8.RuneError || tree.Flags&syntax.FoldCase != 0 && unicode.SimpleFold(r) != r
		})
		if len(runs) > 0 {
			return []string{slices.MaxFunc(runs, byLength)}
		}
	case syntax.OpCapture, syntax.OpPlus:
		return requiredTexts(tree.Sub[0])
	case syntax.OpConcat:
		var best []string
		for _, part := range tree.Sub {
			if texts := requiredTexts(part); texts != nil && (best == nil || len(slices.MinFunc(texts, byLength)) > len(slices.MinFunc(best, byLength))) {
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

func byLength(a, b string) int { return len(a) - len(b) }
