// Package secrets keeps secret values out of what the model, the logs and the
// exports get to see, and stores the user's named ones.
//
// Masking guards against accidents. It can't stop a command that encodes a
// value before printing it: the sandbox is what limits where that could go.
package secrets

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const (
	maskStart = "[masked:"
	maskEnd   = "]"
)

// Masker replaces secret values with masks such as [masked:API_KEY]. A value
// stays secret once it has been seen. It is safe for concurrent use.
type Masker struct {
	// table is replaced as a whole, so that masking takes no lock.
	table  atomic.Pointer[table]
	adding sync.Mutex
	files  envFiles
}

// secret is a value on one line, and the text around it by which it is known.
// A value too ordinary to be masked everywhere has such text, as in PIN=1234.
type secret struct {
	name                 string
	before, value, after string
	// echoed is set for a value that is sent to servers, and so may come back encoded.
	echoed bool
}

type needle struct {
	secret
	text, mask string
}

type table struct {
	needles []needle
	echoes  echoes
	// maskOf has a mask for each value, and valueOf is its inverse.
	maskOf, valueOf map[string]string
}

// span is where a value lies in a text.
type span struct {
	start, end int
	mask       string
}

// NewMasker returns a masker for the .env files under workspace, which it does
// not look at before Refresh. With no workspace it masks only what is added.
func NewMasker(workspace string) *Masker {
	m := &Masker{files: envFiles{root: workspace}}
	m.table.Store(&table{})
	return m
}

// Add makes a key's value secret, unless it is a stand-in such as "none" or
// "ollama", which servers that need no key are given.
func (m *Masker) Add(name, value string) {
	var found []secret
	for _, part := range valueLines(value) {
		if len(part) >= minLength && !isPlaceholder(part) {
			found = append(found, secret{name: name, value: part})
		}
	}
	m.add(found)
}

// AddVariable makes a value secret if it would be so in a .env file.
func (m *Masker) AddVariable(name, value string) {
	if len(name) <= maxNameLength {
		m.add(secretsOf(name, name+"=", strings.TrimPrefix(strings.TrimPrefix(value, "Bearer "), "Basic ")))
	}
}

func (m *Masker) add(found []secret) {
	if len(found) == 0 {
		return
	}
	m.adding.Lock()
	defer m.adding.Unlock()
	next := &table{maskOf: map[string]string{}, valueOf: map[string]string{}}
	seen := map[string]bool{}
	for _, n := range m.table.Load().needles {
		next.needles = append(next.needles, n)
		next.maskOf[n.value], next.valueOf[n.mask], seen[n.text] = n.mask, n.value, true
	}
	uses := map[string]int{}
	for _, s := range found {
		text := s.before + s.value + s.after
		if seen[text] && !s.echoed {
			continue
		}
		seen[text] = true
		mask := next.maskOf[s.value]
		for mask == "" || next.valueOf[mask] != "" && next.valueOf[mask] != s.value {
			uses[s.name]++
			mask = maskFor(s.name, uses[s.name])
		}
		next.maskOf[s.value], next.valueOf[mask] = mask, s.value
		next.needles = append(next.needles, needle{secret: s, text: text, mask: mask})
	}
	for _, n := range next.needles {
		if n.echoed {
			next.echoes.add(n.value, n.mask)
		}
	}
	m.table.Store(next)
}

func maskFor(name string, nth int) string {
	if nth > 1 {
		name = fmt.Sprintf("%s~%d", name, nth)
	}
	return maskStart + name + maskEnd
}

// Mask returns text with its secrets masked. It keeps line ends where they
// are, and changes nothing in a text that it has masked before.
func (m *Masker) Mask(text string) string {
	masked, _ := m.table.Load().mask(text)
	return masked
}

func (t *table) mask(text string) (string, []span) {
	spans := t.spans(text)
	if len(spans) == 0 {
		return text, nil
	}
	var masked strings.Builder
	masked.Grow(len(text))
	at := 0
	for _, s := range spans {
		masked.WriteString(text[at:s.start])
		masked.WriteString(s.mask)
		at = s.end
	}
	masked.WriteString(text[at:])
	return masked.String(), spans
}

// spans finds the secrets in text, in order. Where they overlap, the first and
// longest one's mask covers them all.
func (t *table) spans(text string) []span {
	var all []span
	for _, n := range t.needles {
		for at := range occurrences(text, n.text) {
			start := at + len(n.before)
			all = append(all, span{start, start + len(n.value), n.mask})
		}
	}
	all = t.echoes.appendSpans(all, text)
	slices.SortFunc(all, func(a, b span) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	merged := all[:0]
	for _, s := range all {
		if last := len(merged) - 1; last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else if !t.insideMask(text, s.start) {
			merged = append(merged, s)
		}
	}
	return merged
}

// insideMask keeps a value that is also part of a name from being masked twice.
func (t *table) insideMask(text string, at int) bool {
	from := max(0, at-maxNameLength-len(maskStart))
	open := strings.LastIndexByte(text[from:at+1], maskStart[0])
	return open >= 0 && at < from+open+len(t.maskAt(text[from+open:]))
}

// maskAt returns the mask that text starts with, if any.
func (t *table) maskAt(text string) string {
	end := strings.Index(text[:min(len(text), 2*maxNameLength)], maskEnd)
	if end < 0 || t.valueOf[text[:end+1]] == "" {
		return ""
	}
	return text[:end+1]
}

// Settled says how much of a stream's text can be masked and passed on now.
// The rest may be the start of a secret, and waits for what follows.
func (m *Masker) Settled(text string) int {
	needles := m.table.Load().needles
	cut := len(text)
	for moved := true; moved; {
		moved = false
		for _, n := range needles {
			for at := max(0, cut-len(n.text)+1); at < cut; at++ {
				if text[at] == n.text[0] && strings.HasPrefix(n.text, text[at:min(len(text), at+len(n.text))]) {
					cut, moved = at, true
				}
			}
		}
		// Output that is one secret overlapping itself must not be held for ever.
		if len(text)-cut > 2*maxValueLength {
			break
		}
	}
	return cut
}

// FindMask returns the first mask in text that stands for a secret, if any.
func (m *Masker) FindMask(text string) string {
	t := m.table.Load()
	for at := range occurrences(text, maskStart) {
		if mask := t.maskAt(text[at:]); mask != "" {
			return mask
		}
	}
	return ""
}

func occurrences(text, part string) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(part) {
			next := strings.Index(text[at:], part)
			if at += next; next < 0 || !yield(at) {
				return
			}
		}
	}
}
