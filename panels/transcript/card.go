package transcript

import (
	"fmt"
	"strings"

	"freegent/app/protocol"
	"freegent/panels/markdown"
	"freegent/panels/style"
)

const (
	previewLines = 5
	failureLines = 12
	// longestHead is more of a subject than any screen shows in one row.
	longestHead = 1024
)

func failed(item *protocol.Item) bool {
	card := item.Tool
	return card != nil && (card.Failed || card.ExitCode != nil && *card.ExitCode != 0)
}

// quiet reports a call that only looked, and whose output is for the model.
func quiet(item *protocol.Item) bool {
	if item.Tool == nil || failed(item) {
		return false
	}
	switch item.Tool.Name {
	case "read", "grep", "glob", "skill", "fetch":
		return true
	}
	return false
}

func (e *entry) card(fold fold) outline {
	card := e.item.Tool
	if card == nil {
		card = &protocol.ToolCard{Name: "tool"}
	}
	text, failed := e.item.Text, failed(&e.item)
	var result outline
	switch {
	case fold == closed:
	case card.Diff != "" && !failed:
		result = e.changes(card.Diff, false, fold)
	case fold == full:
		result = outline{complete: true, bodyLen: e.paragraphs.update(text), body: func(i int) part {
			run, pen := e.paragraphs.at(text, i)
			return outputPart{run, pen}
		}}
	default:
		result = e.outputTail(failed)
	}
	open := result.bodyLen > 0 || fold == full
	result.head = cardHead{card, e.item.Live, failed, open, fold == full}
	const shortSubject = 40
	result.complete = result.complete && (fold == full || len(card.Subject) <= shortSubject)
	return result
}

type cardHead struct {
	card                      *protocol.ToolCard
	live, failed, open, whole bool
}

func (h cardHead) layout(width int, _ *markdown.Renderer) []style.Line {
	mark, ink := foldMark(h.open), style.Accent
	switch {
	case h.failed:
		mark, ink = style.Span{Text: "✗ ", Style: style.Error | style.Margin}, style.Error
	case h.live:
		mark = style.Span{Text: "● ", Style: style.Warning | style.Margin}
	}
	name := append(style.Line{mark}, style.Exact(style.Head(h.card.Name, longestHead), ink|style.Bold)...)
	name = append(name, style.Span{Text: style.Spaces(max(8-name.Width(), 1))})
	counts, outcome := changeCounts(h.card.Added, h.card.Removed), h.outcome()

	subject := style.Exact(style.Head(h.card.Subject, longestHead), style.Plain)
	room := max(width-name.Width()-counts.Width()-outcome.Width()-2, 1)
	first := append(append(name, subject.Clip(room)...), counts...)
	rows := []style.Line{style.Spread(first, outcome, width)}
	if h.whole && subject.Width() > room {
		for line := range strings.Lines(style.Head(h.card.Subject, 8*style.LongestLine)) {
			rows = append(rows, indented(style.Exact(strings.TrimSuffix(line, "\n"), style.Code).Fold(width-4))...)
		}
	}
	return rows
}

func (h cardHead) outcome() style.Line {
	if h.live {
		return style.Line{{Text: "running", Style: style.Muted}}
	}
	var line style.Line
	ink := style.Muted
	if h.failed {
		ink = style.Error
	}
	switch code := h.card.ExitCode; {
	case code != nil && (*code != 0 || !h.failed):
		line = style.Line{{Text: fmt.Sprintf("exit %d", *code), Style: ink}}
	case h.failed:
		line = style.Line{{Text: "failed", Style: ink}}
	}
	if h.card.Millis > 0 {
		if line != nil {
			line = append(line, style.Span{Text: " · ", Style: style.Muted})
		}
		line = append(line, style.Span{Text: Duration(h.card.Millis), Style: style.Muted})
	}
	return line
}

// Duration words a time in milliseconds, as in "2 ms", "1.4 s" and "3 min 20 s".
func Duration(millis int64) string {
	switch {
	case millis < 1000:
		return fmt.Sprintf("%d ms", millis)
	case millis < 59_950:
		return fmt.Sprintf("%.1f s", float64(millis)/1000)
	}
	seconds := (millis + 500) / 1000
	return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
}

// indented sets a card's body off under its head.
func indented(rows []style.Line) []style.Line {
	bar := style.Line{{Text: "  │ ", Style: style.Faint | style.Margin}}
	return style.Hang(rows, bar, bar)
}

type outputPart struct {
	text string
	pen  style.Style
}

func (p outputPart) layout(width int, _ *markdown.Renderer) []style.Line {
	var rows []style.Line
	for line := range strings.Lines(p.text) {
		rows = append(rows, style.Output(line, &p.pen).Fold(width-4)...)
	}
	return indented(rows)
}

// outputTail previews output by its end, where a command says how it went.
func (e *entry) outputTail(failed bool) outline {
	const window = 4 << 10
	most := previewLines
	if failed {
		most = failureLines
	}
	text := strings.TrimRight(style.Tail(e.item.Text, window), "\r\n")
	if strings.TrimSpace(text) == "" && len(e.item.Text) <= window {
		return outline{complete: true}
	}
	start, shown := len(text), 0
	for ; shown < most && start >= 0; shown++ {
		start = strings.LastIndexByte(text[:start], '\n')
	}
	cut := start < 0 && len(e.item.Text) > window
	if cut && shown > 1 { // the window begins in the middle of a line
		start, shown, cut = strings.IndexByte(text, '\n'), shown-1, false
	}
	trailing := max(strings.Count(style.Tail(e.item.Text, window)[len(text):], "\n")-1, 0)
	preview := tailPart{text: text[start+1:], earlier: e.lines() - shown - trailing, cut: cut, failed: failed}
	return outline{bodyLen: 1, body: func(int) part { return preview }, complete: preview.earlier == 0 && !cut}
}

type tailPart struct {
	text        string
	earlier     int
	cut, failed bool
}

// layout gives each line one row, but wraps those of a failure, so that its cause can be read.
func (p tailPart) layout(width int, _ *markdown.Renderer) []style.Line {
	const failureRows = 4 // for each line
	var rows []style.Line
	if p.earlier > 0 {
		rows = append(rows, note(protocol.Count(p.earlier, "earlier line")))
	}
	var pen style.Style
	for text := range strings.Lines(p.text) {
		line := style.Output(text, &pen)
		if p.cut && !strings.Contains(text, "\r") {
			line = append(style.Line{{Text: "…", Style: style.Muted}}, line...)
		}
		if p.failed {
			wrapped := line.Clip(failureRows * width).Wrap(width - 4)
			rows = append(rows, wrapped...)
		} else {
			rows = append(rows, line.Under(style.Muted))
		}
	}
	return indented(rows)
}

func note(text string) style.Line {
	return style.Line{{Text: "… " + text, Style: style.Muted | style.Italic}}
}
