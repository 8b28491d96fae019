package panels

import (
	"freegent/panels/picture"
	"freegent/panels/style"
	"freegent/panels/terminal"
)

// frame is one drawing of a window, or of the whole screen.
type frame struct {
	areas    []terminal.Area
	pictures []picture.Placement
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

// draw lays the window out within bounds, top to bottom. Their Name starts those of its areas.
func (w *window) draw(bounds terminal.Area, active bool) frame {
	if !active {
		defer func(focus area) { w.focus = focus }(w.focus)
		w.focus = ""
	}
	w.input.catchUp(w.session)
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
	sideWidth := w.side.width(width)
	log, side := w.log.Rows(width-sideWidth, w.logHeight), w.drawSide(sideWidth, int(left))
	if w.log.Empty() && w.status.Model != "" {
		log = paragraph("\nDescribe what to build or fix in "+w.place()+".", style.Muted, width-sideWidth)
	}
	hints := w.flash
	if hints == nil && active {
		hints = w.keys.hintRow(w.hints(pane, search, side), width)
	}

	var f frame
	prefix := bounds.Name
	add := func(name area, height int, rows ...style.Line) *terminal.Area {
		bounds.Name, bounds.Height, bounds.Rows = prefix+string(name), height, rows
		f.areas = append(f.areas, bounds)
		bounds.Y += height
		return &f.areas[len(f.areas)-1]
	}
	addPage := func(name area, view page, focused bool) {
		if added := add(name, len(view.rows), view.rows...); focused {
			added.Caret = view.caret
		}
	}
	add("status", barHeight, statusBar(&w.status, w.rate.perSecond, width))
	beside := add(logArea, int(left), log...)
	beside.Width -= sideWidth
	w.logOrigin, f.pictures = terminal.Point{X: beside.X, Y: beside.Y}, w.placements(*beside)
	beside.Pinned = len(f.pictures) > 0
	w.loadImages()
	f.areas = append(f.areas, terminal.Area{
		Name: prefix + string(sideArea), X: beside.X + beside.Width, Y: beside.Y, Width: sideWidth, Height: beside.Height, Rows: side.rows,
	})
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
		w.question.choices.unmarked = w.focus != panelArea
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

// drawSide draws the side pane behind its border.
func (w *window) drawSide(width, height int) page {
	if width == 0 {
		return page{}
	}
	border := styled("│", style.Faint)
	if w.focus == sideArea {
		border = styled("│", style.Accent)
	}
	w.side.subtasks.unmarked = w.focus != sideArea
	view := w.side.draw(width-1, height).filled(height)
	view.rows = style.Hang(view.rows, border, border)
	return view
}
