package search

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"

	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	chunkSize = 128 << 10
	// maxLineSize is as much of one line as is searched.
	maxLineSize = 16 << 20
	// maxKept bounds the text that is kept of one file's matching lines.
	maxKept   = 1 << 20
	sniffSize = 8000
)

// Hits is what was found in one file.
type Hits struct {
	// Lines holds the first of the Count lines that match.
	Lines []Line
	Count int
	kept  int
}

// Line is a line as Job.Shown returned it, without its end.
type Line struct {
	Number int
	Text   string
}

// scanner searches one file at a time, reusing its memory.
type scanner struct {
	job       *Job
	literals  []literal
	folded    bool
	lowered   []byte
	automaton *automaton
	buffer    []byte
	// nextLiteral has where each literal next occurs in the present chunk.
	nextLiteral []int
}

func (p *Pattern) newScanner(job *Job) *scanner {
	return &scanner{job: job, literals: p.literals, folded: p.folded, automaton: newAutomaton(p.program),
		buffer: make([]byte, chunkSize), nextLiteral: make([]int, len(p.literals))}
}

// descriptor reads a regular file without the system calls that os.File adds,
// and takes a short read for its end, which saves one more.
type descriptor int

func (d descriptor) Read(p []byte) (int, error) {
	n, err := unix.Read(int(d), p)
	for errors.Is(err, unix.EINTR) {
		n, err = unix.Read(int(d), p)
	}
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return max(n, 0), err
}

// scan searches a file. A binary one has no hits.
func (s *scanner) scan(ctx context.Context, file io.Reader) (hits Hits) {
	filled, err := file.Read(s.buffer)
	if start := s.buffer[:filled]; filled >= 2 && (start[0] >= 0xfe || start[0] == 0xef) { // perhaps a byte order mark
		file = transform.NewReader(io.MultiReader(bytes.NewReader(bytes.Clone(start)), file), unicode.BOMOverride(transform.Nop))
		filled, err = io.ReadFull(file, s.buffer)
	}
	if bytes.IndexByte(s.buffer[:min(filled, sniffSize)], 0) >= 0 {
		return hits
	}
	number, skipping := 1, false
	for {
		text, whole := s.buffer[:filled], filled
		if err == nil {
			whole = bytes.LastIndexByte(text, '\n') + 1
		}
		switch {
		case skipping:
			if whole = bytes.IndexByte(text, '\n') + 1; whole > 0 {
				number, skipping = number+1, false
			} else {
				whole = filled
			}
		case whole == 0 && err == nil && filled < maxLineSize:
			s.buffer = append(s.buffer, s.buffer...)
		case whole == 0 && err == nil:
			s.scanLines(text, number, &hits)
			whole, skipping = filled, true
		default:
			s.scanLines(text[:whole], number, &hits)
			if err == nil {
				number += bytes.Count(text[:whole], []byte{'\n'})
			}
		}
		if filled = copy(s.buffer, text[whole:]); err != nil && filled == 0 || err == nil && ctx.Err() != nil {
			return hits
		} else if err == nil {
			var n int
			n, err = io.ReadFull(file, s.buffer[filled:])
			filled += n
		}
	}
}

// scanLines searches whole lines, of which the first has that number.
func (s *scanner) scanLines(text []byte, number int, hits *Hits) {
	for i := range s.nextLiteral {
		s.nextLiteral[i] = -1
	}
	counted, searched := 0, text
	if s.folded {
		s.lowered = appendLowered(s.lowered[:0], text)
		searched = s.lowered
	}
	for from := 0; from < len(text); {
		at := s.candidate(searched, from)
		if at == len(text) {
			return
		}
		start, end := from+bytes.LastIndexByte(text[from:at], '\n')+1, len(text)
		if length := bytes.IndexByte(text[at:], '\n'); length >= 0 {
			end = at + length + 1
		}
		if from = end; len(s.literals) > 0 && s.automaton.find(text[start:end]) < 0 {
			continue
		}
		line := string(text[start:end])
		shown := s.job.Shown(line)
		if shown != line && s.automaton.find([]byte(shown)) < 0 {
			continue
		}
		if hits.Count++; len(hits.Lines) < s.job.MaxLines && hits.kept < maxKept {
			number, counted = number+bytes.Count(text[counted:start], []byte{'\n'}), start
			hits.Lines, hits.kept = append(hits.Lines, Line{number, withoutEnd(shown)}), hits.kept+len(shown)
		}
	}
}

// candidate returns an offset in the next line that may match, or len(text).
func (s *scanner) candidate(text []byte, from int) int {
	first := len(text)
	if len(s.literals) == 0 {
		if at := s.automaton.find(text[from:]); at >= 0 {
			first = from + at
		}
	}
	for i, literal := range s.literals {
		if s.nextLiteral[i] < from {
			s.nextLiteral[i] = literal.index(text, from)
		}
		first = min(first, s.nextLiteral[i])
	}
	return first
}

func withoutEnd(line string) string {
	if line, ended := strings.CutSuffix(line, "\n"); ended {
		return strings.TrimSuffix(line, "\r")
	}
	return line
}
