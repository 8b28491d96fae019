package transcript

import (
	"fmt"

	"freegent/app/protocol"
	"freegent/panels/markdown"
	"freegent/panels/style"
)

const mostFilesListed = 12

type summaryHead struct {
	what           string
	added, removed int
}

func (h summaryHead) layout(width int, _ *markdown.Renderer) []style.Line {
	return append(style.Exact("Changed "+h.what, style.Bold), changeCounts(h.added, h.removed)...).Wrap(width)
}

type changedFile struct {
	protocol.FileChange
	column int // where the paths end
}

func (f changedFile) layout(width int, _ *markdown.Renderer) []style.Line {
	counts := changeCounts(f.Added, f.Removed)
	room := max(min(f.column, width-2-counts.Width()), 1)
	path := style.Exact(f.Path, style.Plain).Clip(room)
	path = append(path, style.Span{Text: style.Spaces(room - path.Width())})
	return []style.Line{append(append(margin(2), path...), counts...)}
}

// summary lists the files that a turn changed.
func (e *entry) summary() outline {
	files := e.item.Files
	if len(files) == 1 {
		return outline{head: summaryHead{files[0].Path, files[0].Added, files[0].Removed}}
	}
	total, column := summaryHead{what: protocol.Count(len(files), "file")}, 0
	for _, file := range files {
		total.added, total.removed = total.added+file.Added, total.removed+file.Removed
	}
	listed := files[:min(len(files), mostFilesListed)]
	for _, file := range listed {
		column = max(column, style.Exact(file.Path, style.Plain).Width())
	}
	result := outline{head: total, bodyLen: len(listed), body: func(i int) part { return changedFile{listed[i], column} }}
	if more := len(files) - len(listed); more > 0 {
		result.foot = textPart{text: "… " + protocol.Count(more, "more file") + "; /diff shows them all", label: " ", ink: style.Muted | style.Italic}
	}
	return result
}

// changeCounts returns "  +3 −1", and nothing where no line changed.
func changeCounts(added, removed int) style.Line {
	if added == 0 && removed == 0 {
		return nil
	}
	line := style.Line{{Text: " "}}
	if added > 0 {
		line = append(line, style.Span{Text: fmt.Sprintf(" +%d", added), Style: style.Added})
	}
	if removed > 0 {
		line = append(line, style.Span{Text: fmt.Sprintf(" −%d", removed), Style: style.Removed})
	}
	return line
}
