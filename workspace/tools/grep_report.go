package tools

import (
	"context"
	"fmt"
	"os"
	"strings"

	"freegent/workspace/search"
)

// grepReport writes up the matches, file by file, within fixed bounds.
type grepReport struct {
	pattern *search.Pattern
	secrets Secrets
	context int
	room    int
	// note comes first, and ifNone is advice for a search that finds nothing.
	note, ifNone string

	text        strings.Builder
	shown       int
	full        bool
	further     []string
	furtherSize int
	stopped     bool
}

// add reports whether there is room for another file.
func (r *grepReport) add(ctx context.Context, path, name string, hits search.Hits) bool {
	if len(r.further) == maxFilesNamed || r.full && r.text.Len()+r.furtherSize+len(name) > r.room {
		r.stopped = true
		return false
	}
	shownBefore := r.shown
	if !r.full {
		r.show(ctx, path, name, hits.Lines)
	}
	if left := hits.Count - (r.shown - shownBefore); left > 0 {
		r.further = append(r.further, fmt.Sprintf("%s (%d)", name, left))
		r.furtherSize += len(r.further[len(r.further)-1]) + 1
	}
	return true
}

func (r *grepReport) show(ctx context.Context, path, name string, matches []search.Line) {
	var around *lineReader
	if r.context > 0 {
		if file, _, err := openFile(path, os.O_RDONLY); err == nil {
			defer file.Close()
			around = newLineReader(ctx, file, 64<<10)
		}
	}
	for i, match := range matches {
		var block strings.Builder
		last := match.Number + r.context
		if i+1 < len(matches) {
			last = min(last, matches[i+1].Number-1)
		}
		if around != nil && r.text.Len() > 0 && (i == 0 || match.Number-r.context > around.number+1) {
			block.WriteString("--\n")
		}
		r.writeContext(&block, around, name, match.Number-r.context, match.Number-1)
		fmt.Fprintf(&block, "%s:%d:%s\n", name, match.Number, r.window(match.Text))
		r.writeContext(&block, around, name, match.Number+1, last)

		// A fifth of the room is left for the names of further files.
		if r.full = r.shown == maxMatchesShown || r.shown > 0 && r.text.Len()+block.Len() > r.room*4/5; r.full {
			return
		}
		r.text.WriteString(block.String())
		r.shown++
	}
}

func (r *grepReport) writeContext(block *strings.Builder, lines *lineReader, name string, first, last int) {
	for lines != nil && lines.number < last {
		line, err := lines.next()
		if err != nil {
			return
		}
		if lines.number >= first {
			fmt.Fprintf(block, "%s-%d-%s\n", name, lines.number, clipWidth(lines.shown(line, r.secrets)))
		}
	}
}

// window shows the part of a long line that has the match.
func (r *grepReport) window(line string) string {
	if len(line) > maxMatchWidth {
		if at := r.pattern.Index(line); at > maxMatchWidth/2 {
			return "..." + clipWidth(cutStart(line, at-maxMatchWidth/3))
		}
	}
	return clipWidth(line)
}

func clipWidth(line string) string {
	if len(line) > maxMatchWidth {
		line = cutEnd(line, maxMatchWidth) + "..."
	}
	return newView(line).text
}

func (r *grepReport) result() Result {
	text := r.note + r.text.String()
	if r.shown == 0 && len(r.further) == 0 {
		return Result{Text: text + "No matches." + r.ifNone + ignoredNote, Shown: "no matches"}
	}
	if len(r.further) > 0 {
		text += "[Matches that are not shown, by file. Narrow the pattern, path or glob to see them.]\n" + strings.Join(r.further, "\n")
	}
	if r.stopped {
		text += "\n[The search stopped here: more files match.]"
	}
	return plain(strings.TrimSuffix(text, "\n"))
}
