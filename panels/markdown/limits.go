package markdown

import (
	"bytes"
	"strings"
	"syscall"
	"time"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// Some small inputs would hold the screen for seconds in the parser or in a
// lexer. They are shown as plain text instead.
const (
	// Longer lines are minified code or data, on which lexers backtrack badly.
	longestHighlightedLine = 1000
	lexingTime             = 100 * time.Millisecond
	// A language whose lexer has run out of time this often is left plain.
	mostOverruns = 3
	deepestNest  = 32
)

// nestsTooDeep reports a line that opens a great many quotes or lists at once.
func nestsTooDeep(source string) bool {
	for line := range strings.Lines(source) {
		marks := line[:len(line)-len(strings.TrimLeft(line, "> \t-+*.)0123456789"))]
		if len(marks) > deepestNest && strings.Count(marks, ">")+len(strings.Fields(marks)) > deepestNest {
			return true
		}
	}
	return false
}

// modestTables passes over a table that has far more cells than its source has
// bytes: the parser fills every short row out to the width of the head.
type modestTables struct{}

func (modestTables) Transform(node *ast.Paragraph, reader text.Reader, context parser.Context) {
	columns, size := 0, 0
	for i := range node.Lines().Len() {
		segment := node.Lines().At(i)
		line := segment.Value(reader.Source())
		columns, size = max(columns, bytes.Count(line, []byte("|"))), size+len(line)
	}
	if columns > 0 && columns*node.Lines().Len() <= 2*size {
		extension.NewTableParagraphTransformer().Transform(node, reader, context)
	}
}

// stopwatch measures work rather than waiting, so that a busy machine or a
// suspended program loses no colour.
type stopwatch struct {
	started time.Time
	used    time.Duration
}

func startStopwatch() stopwatch { return stopwatch{time.Now(), processorTime()} }

func (s stopwatch) past(limit time.Duration) bool {
	return time.Since(s.started) > limit && processorTime()-s.used > limit
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
