package panels

import (
	"slices"

	"freegent/app/protocol"
	"freegent/panels/style"
)

// tasksPanel lists this folder's open tasks, and this session's background jobs.
type tasksPanel struct {
	inert
	session *session
	loader  loader
	tasks   list[protocol.SessionInfo]
}

func (p *tasksPanel) refresh() {
	p.loader.load(p.session, protocol.ListSessions, "", func(reply protocol.Reply) {
		open := slices.DeleteFunc(slices.Clone(reply.Sessions), func(task protocol.SessionInfo) bool {
			return task.State == protocol.Completed || task.State == protocol.Canceled
		})
		p.tasks.replace(open, sessionID)
	})
}

func (p *tasksPanel) perform(act action) outcome { return chooseSession(p.session, &p.tasks, act) }
func (p *tasksPanel) click(row int) outcome      { return p.tasks.clickOn(row, p) }

func (p *tasksPanel) draw(width, height int) page {
	status := &p.session.status
	var jobs []style.Line
	for _, job := range status.Jobs {
		jobs = append(jobs, join(label("     job "+job.ID+"  ", style.Accent), style.Exact(job.Command, style.Plain)))
	}
	if most := usual(height) / 2; len(jobs) > most && most > 0 {
		jobs = append(jobs[:most-1], styled("     and "+counted(len(jobs)-most+1, "more job"), style.Muted))
	}

	rows := p.tasks.rows(width, usual(height)-len(jobs), func(task protocol.SessionInfo) (left, right style.Line) {
		state := label(string(task.State), style.Muted)
		if task.ID == status.SessionID {
			state = statePart(status)
		}
		return join(inUseMark(task.ID == status.SessionID), label(task.Title, style.Plain)), dotted(state, styled(ago(task.Updated), style.Muted))
	})
	if len(rows) == 0 || p.loader.err != nil {
		rows = p.loader.placeholder("No open tasks in this folder. A message starts one.", width)
	}
	return page{title: "Tasks", rows: append(rows, jobs...), note: p.tasks.position(), hints: pickerHints("open")}
}
