package panels

import (
	"cmp"
	"fmt"
	"slices"

	"freegent/app/protocol"
	"freegent/panels/style"
	"freegent/panels/transcript"
)

// sideTab is what the pane beside the log shows.
type sideTab int

const (
	noTab sideTab = iota
	taskTab
	planTab
	traceTab
)

var sideTabNames = [...]string{taskTab: "Task", planTab: "Plan", traceTab: "Trace"}

// sidePane stands beside the log: the task with its sub-tasks, its plan, or its trace.
type sidePane struct {
	inert
	session *session
	tab     sideTab

	subtasks list[protocol.Subtask]
	// listTop is the row where the sub-tasks begin.
	listTop int
	pager   pager
	loader  loader
	trace   []protocol.TraceRow
}

func (p *sidePane) show(tab sideTab) {
	p.tab, p.pager, p.trace = tab%sideTab(len(sideTabNames)), pager{}, nil
	p.refresh()
}

// width is the pane's share of a window. In a narrow one it takes the log's place.
func (p *sidePane) width(window int) int {
	switch {
	case p.tab == noTab:
		return 0
	case window < 60:
		return window
	}
	return max(28, min(window/3, 48))
}

func (p *sidePane) refresh() {
	if p.tab == traceTab {
		p.loader.load(p.session, protocol.ListTrace, "", func(reply protocol.Reply) { p.trace = reply.Trace })
	}
}

func (p *sidePane) perform(act action) outcome {
	if p.tab != taskTab {
		return p.pager.move(act)
	}
	p.followSubtasks()
	if subtask, ok := p.subtasks.current(); ok && act == actSend {
		p.session.run(protocol.Command{Name: protocol.OpenSession, Text: subtask.ID})
		return finished
	}
	return p.subtasks.move(act)
}

func (p *sidePane) followSubtasks() {
	p.subtasks.replace(p.session.status.Subtasks, func(subtask protocol.Subtask) string { return subtask.ID })
}

// clickAt takes a click on a tab's name or on a sub-task.
func (p *sidePane) clickAt(x, y int) outcome {
	if y > 0 && p.tab == taskTab {
		return p.subtasks.clickOn(y-p.listTop, p)
	}
	for tab, end := taskTab, 1; y == 0 && tab <= traceTab; tab++ {
		if end += len(sideTabNames[tab]) + 2; x < end {
			p.show(tab)
			return handled
		}
	}
	return ignored
}

func (p *sidePane) draw(width, height int) page {
	var tabs style.Line
	for tab := taskTab; tab <= traceTab; tab++ {
		look := style.Muted
		if tab == p.tab {
			look = style.Accent | style.Bold | style.Underline
		}
		tabs = join(tabs, styled(" ", style.Plain), styled(sideTabNames[tab], look), styled(" ", style.Plain))
	}
	view := page{hints: []hint{{actUp, "scroll"}, {actSideTab, "next tab"}, {actNextArea, "next area"}}}
	switch p.tab {
	case taskTab:
		view.rows = p.taskRows(width, height-1)
		view.hints = append([]hint{{actUp, "move"}, {actSend, "open"}}, view.hints[1:]...)
	case planTab:
		view.rows = p.pager.rows(planRows(&p.session.status, width), height-1)
	default:
		view.rows = p.traceRows(width, height-1)
	}
	view.rows = append([]style.Line{tabs}, view.rows...)
	return view
}

func (p *sidePane) taskRows(width, height int) []style.Line {
	status := &p.session.status
	rows := paragraph(cmp.Or(status.Title, "No message yet"), style.Bold, width)
	rows = append(rows[:min(len(rows), 3)], join(styled(" ", style.Plain), dotted(statePart(status), label(status.Role, style.Muted))), nil)
	if p.followSubtasks(); len(status.Subtasks) == 0 {
		return append(rows, paragraph("No sub-tasks. /sub-task TEXT starts one.", style.Muted, width)...)
	}
	rows = append(rows, styled(" "+protocol.Count(len(status.Subtasks), "sub-task"), style.Muted))
	p.listTop = len(rows) + 1
	return append(rows, p.subtasks.rows(width, height-len(rows), func(subtask protocol.Subtask) (left, right style.Line) {
		return join(stateMark(subtask.State), label(subtask.Title, style.Plain)), label(subtask.Role, style.Muted)
	})...)
}

func stateMark(state protocol.TaskState) style.Line {
	switch state {
	case protocol.Working:
		return styled("● ", style.Accent)
	case protocol.Completed:
		return styled("✓ ", style.Success)
	case protocol.Canceled:
		return styled("✗ ", style.Muted)
	}
	return styled("? ", style.Warning)
}

func planRows(status *protocol.Status, width int) (rows []style.Line) {
	if len(status.Plan) == 0 {
		return paragraph("No plan yet.", style.Muted, width)
	}
	if status.Workflow != "" {
		rows = paragraph("workflow "+status.Workflow, style.Muted, width)
	}
	for _, step := range status.Plan {
		mark, look := styled(" ○ ", style.Muted), style.Plain
		switch step.State {
		case protocol.StepActive:
			mark, look = styled(" ● ", style.Accent), style.Bold
		case protocol.StepDone:
			mark, look = styled(" ✓ ", style.Success), style.Muted
		case protocol.StepFailed:
			mark, look = styled(" ✗ ", style.Error), style.Error
		}
		rows = append(rows, style.Hang(label(step.Text, look).Wrap(max(1, width-4)), mark, styled("   ", style.Plain))...)
	}
	return rows
}

// planProgress reads "plan 1/3", and is empty without a plan.
func planProgress(done, steps int) style.Line {
	if steps == 0 {
		return nil
	}
	return styled(fmt.Sprintf("plan %d/%d", done, steps), style.Muted)
}

func ownPlanProgress(status *protocol.Status) style.Line {
	open := slices.DeleteFunc(slices.Clone(status.Plan), func(step protocol.PlanStep) bool { return step.State == protocol.StepDone })
	return planProgress(len(status.Plan)-len(open), len(status.Plan))
}

// traceRows follows the end of the trace, unless the user has scrolled away from it.
func (p *sidePane) traceRows(width, height int) (rows []style.Line) {
	if len(p.trace) == 0 {
		return p.loader.placeholder("No requests yet.", width)
	}
	if p.pager.top+p.pager.height >= p.pager.length {
		p.pager.top = len(p.trace)
	}
	from, to := p.pager.window(len(p.trace), height)
	model := "" // named only where it changes
	for _, row := range p.trace[from:to] {
		left := join(label("   "+row.Name+" ", style.Plain), label(row.Subject, style.Muted))
		right := transcript.Duration(row.Millis)
		if row.Request {
			left = styled(" ↑"+tokens(row.Usage.Input)+" ↓"+tokens(row.Usage.Output), style.Accent)
			if row.Name != model {
				left, model = join(left, label(" "+row.Name, style.Muted)), row.Name
			}
		}
		look := style.Muted
		if row.Failed {
			right, look = "failed "+right, style.Error
		}
		rows = append(rows, style.Spread(left, styled(right, look), width-1))
	}
	return rows
}
