package panels

import (
	"strings"

	"freegent/panels/style"
)

// quitPrompt asks before quitting ends work that is under way.
type quitPrompt struct {
	inert
	work    string
	quit    func()
	answers list[string]
}

func newQuitPrompt(work string, quit func()) *quitPrompt {
	return &quitPrompt{work: work, quit: quit, answers: list[string]{items: []string{"Yes, stop and quit", "No, keep working"}}}
}

// workUnderWay says what quitting would end, and is empty if nothing.
func (w *window) workUnderWay() string {
	switch jobs := len(w.status.Jobs); {
	case w.status.Busy():
		return "a turn"
	case w.shell != nil:
		return "your command"
	case jobs > 0:
		return counted(jobs, "background job")
	}
	if slow, ok := w.slowCommand(); ok {
		return commandName(slow.Command)
	}
	return ""
}

func (p *quitPrompt) typed(text string) outcome {
	switch strings.ToLower(text) {
	case "y", "1":
		p.quit()
		return finished
	case "n", "2":
		return finished
	}
	return handled
}

func (p *quitPrompt) perform(act action) outcome {
	if act != actSend {
		return p.answers.move(act)
	}
	return p.typed(p.answers.items[p.answers.marked][:1])
}

func (p *quitPrompt) click(row int) outcome { return p.answers.clickOn(row-1, p) }

func (p *quitPrompt) draw(width, height int) page {
	rows := p.answers.rows(width, height-1, func(answer string) (left, right style.Line) {
		return join(styled(strings.ToLower(answer[:1])+"  ", style.Accent), styled(answer, style.Plain)), nil
	})
	question := styled(" Quit with "+p.work+" still running?", style.Bold)
	return page{title: "Quit", rows: append([]style.Line{question}, rows...), fitted: true, hints: pickerHints("choose")}
}
