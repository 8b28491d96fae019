package search

import (
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

const (
	// A state is the offset of its row in the table, and these are none.
	unknown = 0
	matched = -1
	// rowSize has a column for each byte. Those past ASCII stay unknown, and
	// send the scan to the map of wider characters.
	rowSize   = 256
	lineStart = rowSize
	// maxStates bounds the memory of an expression whose states multiply.
	maxStates = 2000
	endOfLine = -1
)

// automaton decides whether lines match. It builds its states as the text
// calls for them, and so belongs to one goroutine.
type automaton struct {
	program *syntax.Prog
	table   []int32
	wide    map[[2]int32]int32
	states  []state
	byKey   map[string]int32
	visited []bool
}

// state is the instructions that wait for a character, and the kind of the
// one before, on which ^ and \b depend.
type state struct {
	waiting  []uint32
	previous rune
}

func newAutomaton(program *syntax.Prog) *automaton {
	a := &automaton{program: program, visited: make([]bool, len(program.Inst))}
	a.reset()
	return a
}

func (a *automaton) reset() {
	a.table, a.states = make([]int32, rowSize, 32*rowSize), make([]state, 1)
	a.wide, a.byKey = map[[2]int32]int32{}, map[string]int32{}
	a.intern(state{previous: endOfLine})
}

// find returns an offset within the first line of text that matches, or at its
// end, or -1. A line ends at LF, at CRLF or with the text.
func (a *automaton) find(text []byte) int {
	now := int32(lineStart)
	for at := 0; at < len(text); {
		table := a.table
		for ; at < len(text); at++ {
			next := table[int(now)+int(text[at])]
			if next <= unknown {
				break
			}
			now = next
		}
		if at == len(text) {
			break
		}
		r, size := utf8.DecodeRune(text[at:])
		if r != '\r' || at+1 == len(text) || text[at+1] != '\n' {
			if now = a.next(now, r); now == matched {
				return at
			}
		}
		at += size
	}
	if len(text) > 0 && text[len(text)-1] != '\n' && a.next(now, '\n') == matched {
		return len(text) - 1
	}
	return -1
}

// next returns the state that follows now, and remembers it.
func (a *automaton) next(now int32, r rune) int32 {
	// What CR means depends on the byte after it, so it is kept out of the table.
	inTable := r < utf8.RuneSelf && r != '\r'
	if inTable && a.table[now+r] != unknown {
		return a.table[now+r]
	} else if next := a.wide[[2]int32{now, r}]; next != unknown {
		return next
	}
	from := a.states[now/rowSize]
	if len(a.states) >= maxStates || len(a.wide) >= 50*maxStates {
		a.reset()
		now = a.intern(from)
	}
	next := a.step(from, r)
	if inTable {
		a.table[now+r] = next
	} else {
		a.wide[[2]int32{now, r}] = next
	}
	return next
}

func (a *automaton) step(from state, r rune) int32 {
	if r == '\n' {
		r = endOfLine
	}
	holds := syntax.EmptyOpContext(from.previous, r)
	to := state{previous: ' '}
	if syntax.IsWordChar(r) {
		to.previous = 'a'
	}
	clear(a.visited)
	// A match may start anywhere, so the first instruction always waits too.
	pending := append(slices.Clone(from.waiting), uint32(a.program.Start))
	for len(pending) > 0 {
		at := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; a.visited[at] {
			continue
		}
		a.visited[at] = true
		switch instruction := &a.program.Inst[at]; instruction.Op {
		case syntax.InstMatch:
			return matched
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, instruction.Out, instruction.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, instruction.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(instruction.Arg)&^holds == 0 {
				pending = append(pending, instruction.Out)
			}
		case syntax.InstRune, syntax.InstRune1, syntax.InstRuneAny, syntax.InstRuneAnyNotNL:
			if instruction.MatchRune(r) {
				to.waiting = append(to.waiting, instruction.Out)
			}
		}
	}
	if r == endOfLine {
		return lineStart
	}
	slices.Sort(to.waiting)
	to.waiting = slices.Compact(to.waiting)
	return a.intern(to)
}

func (a *automaton) intern(s state) int32 {
	key := []byte{byte(s.previous)}
	for _, at := range s.waiting {
		key = binary.AppendUvarint(key, uint64(at))
	}
	id, known := a.byKey[string(key)]
	if !known {
		id = int32(len(a.table))
		a.byKey[string(key)] = id
		a.states, a.table = append(a.states, s), append(a.table, make([]int32, rowSize)...)
	}
	return id
}
