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
)

// Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	regexp  *regexp.Regexp
	program *syntax.Prog
	// literals holds texts of which every match has one, if there are such.
	literals []literal
	// folded literals are in lower case, and are looked for in a lowered text.
	folded bool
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
	p.literals, p.folded = literalsOf(tree)
	return p, nil
}

// Index returns where the first match in line starts, or -1.
func (p *Pattern) Index(line string) int {
	if match := p.regexp.FindStringIndex(line); match != nil {
		return match[0]
	}
	return -1
}
