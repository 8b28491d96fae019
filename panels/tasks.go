package panels

import (
	"freegent/app/protocol"
	"freegent/panels/style"
)

// tasksPanel lists this folder's open tasks with their sub-tasks, and this session's background jobs.
type tasksPanel struct {
	inert
	session *session
	loader  loader
	tasks   list[protocol.SessionInfo]
	// depths counts the ancestors of each sub-task.
	depths map[string]int
}

func (p *tasksPanel) refresh() {
	p.loader.load(p.session, protocol.ListTasks, "", func(reply protocol.Reply) {
		p.tasks.replace(reply.Sessions, sessionID)
		p.depths = map[string]int{}
		for _, task := range reply.Sessions {
			if task.Parent != "" {
				p.depths[task.ID] = p.depths[task.Parent] + 1
			}
		}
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
		jobs = append(jobs[:most-1], styled("     and "+protocol.Count(len(jobs)-most+1, "more job"), style.Muted))
	}

	rows := p.tasks.rows(width, usual(height)-len(jobs), func(task protocol.SessionInfo) (left, right style.Line) {
		state := label(string(task.State), style.Muted)
		if task.ID == status.SessionID {
			state = statePart(status)
		}
		left = inUseMark(task.ID == status.SessionID)
		if depth := p.depths[task.ID]; depth > 0 {
			left = join(left, styled(style.Spaces(2*depth-2)+"└ ", style.Faint))
		}
		return join(left, label(task.Title, style.Plain)),
			dotted(planProgress(task.PlanDone, task.PlanSteps), state, styled(ago(task.Updated), style.Muted))
	})
	if len(rows) == 0 || p.loader.err != nil {
		rows = p.loader.placeholder("No open tasks in this folder. A message starts one.", width)
	}
	return page{title: "Tasks", rows: append(rows, jobs...), note: p.tasks.position(), hints: pickerHints("open")}
}
