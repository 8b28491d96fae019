package panels

import (
	"cmp"
	"path"
	"time"

	"freegent/app/protocol"
	"freegent/panels/style"
	"freegent/panels/terminal"
)

// frame is a window as it is drawn once.
type frame struct {
	areas []terminal.Area
	// ticking is set if something in it shows a time.
	ticking bool
}

// budget hands out a window's rows, to the parts that matter most first.
type budget int

func (b *budget) take(rows int) int {
	rows = max(0, min(rows, int(*b)))
	*b -= budget(rows)
	return rows
}

// draw lays the window out within bounds, top to bottom.
func (w *window) draw(bounds terminal.Area) frame {
	w.followSearch()
	width, left := bounds.Width, budget(bounds.Height)

	const tallestInput, roomy = 10, 8
	input := w.input.draw(w.sendOffer(), w.focus == inputArea, width, max(1, min(tallestInput, bounds.Height/3)))
	left.take(len(input.rows))
	barHeight := left.take(min(1, bounds.Height/3))
	trimHeight := left.take(2*min(1, bounds.Height/roomy)) / 2

	var search page
	if w.search != nil && left.take(1) == 1 {
		search = w.search.draw(width)
	}
	var menu []style.Line
	if w.focus == inputArea {
		menu = w.input.menuRows(width, int(left)*2/3)
		left.take(len(menu))
	}
	strip := queueStrip(w.session, width)
	if w.question != nil && !w.asking() {
		strip = append([]style.Line{w.question.notice(width)}, strip...)
	}
	strip = strip[:left.take(min(len(strip), (int(left)+2)/3))]
	pane := w.drawPane(width, int(left))
	left.take(len(pane.rows))

	// The menu covers the log's last rows, so that the log holds still under it.
	w.logHeight = int(left) + len(menu)
	var log []style.Line
	if w.logHeight > 0 {
		log = w.log.Rows(width, w.logHeight)
	}
	hints := w.flash
	if hints == nil {
		hints = w.keys.hintRow(w.hints(pane, search), width)
	}

	var f frame
	add := func(name area, height int, rows ...style.Line) *terminal.Area {
		bounds.Name, bounds.Height, bounds.Rows = string(name), height, rows
		f.areas = append(f.areas, bounds)
		bounds.Y += height
		return &f.areas[len(f.areas)-1]
	}
	addPage := func(name area, view page, focused bool) {
		if added := add(name, len(view.rows), view.rows...); focused {
			added.Caret = view.caret
		}
	}
	add("status", barHeight, statusBar(&w.status, width))
	add(logArea, int(left), log...)
	addPage("search", search, w.focus == logArea)
	addPage(panelArea, pane, w.focus == panelArea)
	add("queue", len(strip), strip...)
	add("menu", len(menu), menu...)
	add("divider", trimHeight, w.divider(input.note, width))
	addPage(inputArea, input, w.focus == inputArea)
	add("hints", trimHeight, hints)

	question := w.status.Question
	f.ticking = pane.ticking || question == nil && w.status.Busy() || question != nil && !question.Expires.IsZero()
	return f
}

// drawPane draws the open panel under its title, in at most height rows.
func (w *window) drawPane(width, height int) page {
	pane := w.pane()
	if !w.log.Empty() {
		const leastLog = 3
		height -= min(leastLog, height/5)
	}
	if pane == nil || height < 2 {
		return page{}
	}
	if w.asking() {
		w.question.focused = w.focus == panelArea
	}
	view := pane.draw(width, height-1)
	if !view.fitted {
		view = view.filled(usual(height - 1))
	}
	title, border := style.Accent|style.Bold, style.Faint
	if w.focus == panelArea {
		border = style.Accent
	}
	if w.asking() {
		title, border = style.Warning|style.Bold, style.Warning
	}
	rows := []style.Line{rule(label(view.title, title), view.note, border, width)}
	view.rows = append(rows, view.rows[:min(len(view.rows), height-1)]...)
	if view.caret != nil {
		view.caret.Y++
	}
	return view
}

// divider is the rule above the input line, which says what is going on.
func (w *window) divider(note style.Line, width int) style.Line {
	doing := label(activity(&w.status), style.Success)
	if slow, ok := w.slowCommand(); ok && len(doing) == 0 {
		doing = styled("waiting for "+commandName(slow.Command), style.Success)
	}
	if w.status.Question != nil || w.status.Breaking || time.Now().Before(w.status.WaitingUntil) {
		doing = label(activity(&w.status), style.Warning)
	}
	switch {
	case note != nil:
	case !w.log.AtBottom():
		note = label("↓ more below · "+w.keys.label(actBottom), style.Accent)
	case w.focus == logArea:
		note = styled("in the log", style.Accent)
	default:
		note = label(path.Base(w.status.Workspace), style.Muted)
	}
	return rule(doing, note, style.Faint, width)
}

// activity says what the turn is doing, and is empty while there is none.
func activity(status *protocol.Status) string {
	doing := cmp.Or(status.Activity, "working")
	switch {
	case status.Question != nil:
		return "waiting for your answer"
	case !status.Busy():
		return status.Activity
	case time.Now().Before(status.WaitingUntil):
		doing += " · again in " + countdown(status.WaitingUntil)
	}
	if status.Breaking {
		doing += " · breaking after this step"
	}
	return doing
}

// sendOffer says what Enter does with the draft.
func (w *window) sendOffer() string {
	key := w.keys.label(actSend)
	switch {
	case key == "" || w.pane() != nil && w.input.Empty():
		return ""
	case w.question != nil && w.question.takesText():
		return key + " to answer"
	case w.status.Busy() && (w.status.QueueMode == "followup" || w.status.QueueMode == "collect"):
		return key + " to queue"
	}
	return key + " to send"
}
