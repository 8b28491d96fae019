package panels

import (
	"strconv"
	"strings"

	"freegent/panels/style"
)

// confirmation is a question of the screen's own, such as whether to quit.
type confirmation struct {
	inert
	title string
	// lines are the question, and then any remarks.
	lines   []string
	answers list[answer]
}

type answer struct {
	key, text string
	do        func()
}

var keepWorking = answer{"n", "No, keep working", func() {}}

func (w *window) confirm(title string, lines []string, answers []answer) {
	w.present("confirmation", &confirmation{title: title, lines: lines, answers: list[answer]{items: answers}}, panelArea)
}

func (p *confirmation) typed(text string) outcome {
	for i, answer := range p.answers.items {
		if strings.EqualFold(text, answer.key) || text == strconv.Itoa(i+1) {
			answer.do()
			return finished
		}
	}
	return handled
}

func (p *confirmation) perform(act action) outcome {
	if act != actSend {
		return p.answers.move(act)
	}
	p.answers.items[p.answers.marked].do()
	return finished
}

func (p *confirmation) click(row int) outcome { return p.answers.clickOn(row-len(p.lines), p) }

func (p *confirmation) draw(width, height int) page {
	rows := []style.Line{styled(" "+p.lines[0], style.Bold)}
	for _, remark := range p.lines[1:] {
		rows = append(rows, styled(" "+remark, style.Muted))
	}
	rows = append(rows, p.answers.rows(width, height-len(rows), func(answer answer) (left, right style.Line) {
		return join(styled(answer.key+"  ", style.Accent), styled(answer.text, style.Plain)), nil
	})...)
	return page{title: p.title, rows: rows, fitted: true, hints: pickerHints("choose")}
}
