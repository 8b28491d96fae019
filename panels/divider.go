package panels

import (
	"cmp"
	"path"
	"time"

	"freegent/app/protocol"
	"freegent/panels/style"
)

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
		note = w.whereabouts()
	}
	return rule(doing, note, style.Faint, width)
}

// whereabouts names the project, and tells of what the side pane has to show
// and of jobs, which outlive their turn.
func (w *window) whereabouts() style.Line {
	var subtasks, parent style.Line
	if count := len(w.status.Subtasks); count > 0 {
		subtasks = styled(protocol.Count(count, "sub-task"), style.Muted)
	}
	work := dotted(ownPlanProgress(&w.status), subtasks)
	if len(work) > 0 && w.side.tab == noTab {
		work = join(work, label(" "+w.keys.label(actSideTab), style.Accent))
	}
	if w.status.Parent != "" && !w.isolated() {
		parent = join(styled("in a sub-task, ", style.Warning), label(w.keys.label(actParent), style.Accent), styled(" goes back", style.Warning))
	}
	var jobs style.Line
	if count := len(w.status.Jobs); count > 0 {
		jobs = styled(protocol.Count(count, "job")+" running", style.Muted)
	}
	return dotted(parent, work, jobs, label(w.place(), style.Muted))
}

func (w *window) place() string {
	if w.status.Isolated {
		return "an isolated copy"
	}
	return path.Base(w.status.Workspace)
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
