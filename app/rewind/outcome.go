package rewind

import (
	"fmt"
	"strings"

	"freegent/app/session"
	"freegent/snapshot"
)

// Outcome is what a rewind, redo or restore did.
type Outcome struct {
	snapshot.Report
	// Message began the earliest turn that was taken back, if any was.
	Message *session.Message

	headline string
	notes    []string
}

// Unrestored names the files that were captured but have not been restored, if any.
func (o Outcome) Unrestored() string {
	var paths []string
	for _, left := range o.Left {
		if left.Clash || left.Failed {
			paths = append(paths, left.Path)
		}
	}
	return strings.Join(abridge(paths), ", ")
}

// Clashed reports whether forcing would restore more.
func (o Outcome) Clashed() bool { return len(clashingPaths(o.Left)) > 0 }

// String is the report for the user. Every file that was left is named.
func (o Outcome) String() string {
	lines := []string{o.headline}
	for _, name := range abridge(o.Restored) {
		lines = append(lines, "  restored  "+name)
	}
	for _, name := range abridge(o.Removed) {
		lines = append(lines, "  removed   "+name)
	}
	for _, left := range o.Left {
		lines = append(lines, "  left      "+describeLeft(left))
	}
	if len(lines) == 1 {
		lines[0] += " No file changed."
	}
	return strings.Join(append(lines, o.notes...), "\n")
}

func describeLeft(left snapshot.Left) string { return snapshot.Quote(left.Path) + ": " + left.Reason }

// abridge quotes the first paths, and counts the rest.
func abridge(paths []string) (names []string) {
	const shown = 20
	for at, path := range paths {
		if at == shown && len(paths) > shown+1 {
			return append(names, fmt.Sprintf("and %d more", len(paths)-shown))
		}
		names = append(names, snapshot.Quote(path))
	}
	return names
}
