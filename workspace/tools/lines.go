package tools

import (
	"bufio"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/transform"
)

const (
	// maxLineLength is the most that read shows of one line.
	maxLineLength = 8000
	cutLineMark   = " [... the rest of this " + "long line is left out]"
)

// lineReader reads a text file's lines in bounded memory.
type lineReader struct {
	ctx    context.Context
	source *bufio.Reader
	// number is that of the line last returned.
	number int
	// midLine is set when that line was longer than what was returned.
	midLine bool
}

func newLineReader(ctx context.Context, file io.Reader, bufferSize int) *lineReader {
	return &lineReader{ctx: ctx, source: bufio.NewReaderSize(transform.NewReader(file, decoder()), bufferSize)}
}

func (r *lineReader) isBinary() bool {
	start, _ := r.source.Peek(sniffSize)
	return isBinary(start)
}

// next returns a line with its end, valid until the next call, or io.EOF.
func (r *lineReader) next() ([]byte, error) {
	for {
		if r.midLine || r.number%4096 == 0 {
			if err := r.ctx.Err(); err != nil {
				return nil, err
			}
		}
		skip := r.midLine
		line, err := r.source.ReadSlice('\n')
		r.midLine = errors.Is(err, bufio.ErrBufferFull)
		if len(line) == 0 || err != nil && !r.midLine && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if !skip {
			r.number++
			return line, nil
		}
	}
}

// shown is the line last returned as the model sees it: masked, and without its end.
func (r *lineReader) shown(line []byte, secrets Secrets) string {
	text := string(line)
	if r.midLine {
		text = text[:secrets.Settled(text)]
	}
	return strings.TrimSuffix(newView(secrets.Mask(text)).text, "\n")
}

func numberedLine(number int, line string, width int, cut bool) string {
	if cut || len(line) > width {
		line = cutEnd(line, width) + cutLineMark
	}
	return strconv.Itoa(number) + "\t" + line + "\n"
}
