package panels

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"freegent/panels/style"
)

func (p *questionPrompt) draw(width, height int) page {
	if p.seen.IsZero() {
		p.seen = time.Now()
	}
	part := p.part()
	view := page{
		title: cmp.Or(p.question.Title, "Question"), note: p.note(),
		fitted: true, ticking: !p.question.Expires.IsZero(),
		hints: []hint{{actUp, "move"}, {actSend, "choose"}, {actClose, "later"}},
	}
	if p.text == nil || width != p.textWidth {
		p.text, p.textWidth = paragraph(part.Text, style.Bold, width), width
		for line := range strings.Lines(part.Detail) {
			bar := styled(" │ ", style.Faint)
			p.text = append(p.text, style.Hang(style.Exact(strings.TrimSuffix(line, "\n"), style.Code).Fold(max(1, width-4)), bar, bar)...)
		}
	}

	choices, owners := p.choiceRows(width, max(1, height-min(len(p.text), height/2)))
	if p.other != nil {
		choices, owners = make([]style.Line, 1), nil
	}
	if room := height - len(choices); len(p.text) <= room {
		view.rows = p.pager.rows(p.text, room)
	} else {
		view.rows = p.pager.rows(p.text, max(1, room-1))
		view.rows = append(view.rows, join(styled(" … not all of it is in sight: rows ", style.Warning), p.pager.position()))
		view.hints = append(view.hints, hint{actPageUp, "see the rest"})
	}
	p.choiceAt = append(slices.Repeat([]int{-1}, len(view.rows)), owners...)

	switch {
	case part.Secret:
		view.withField(label(part.Other, style.Plain).String()+":", p.other, "type or paste it here; it shows as dots", width)
		view.hints = []hint{{actSend, "store it"}, {actClose, "later"}}
		if p.other.Empty() {
			view.hints[0].does = "decline"
		}
		return view
	case p.other != nil:
		view.withField(label(strings.TrimRight(part.Other, "….:"), style.Plain).String()+":", p.other, "", width)
		view.hints = []hint{{actSend, "answer"}, {actClose, "back"}}
		return view
	case !p.aimed:
		view.hints = []hint{{hintDigits, "choose"}, {actUp, "mark one"}, {actClose, "later"}}
	case part.Multi:
		view.hints = []hint{{actUp, "move"}, {hintSpace, "tick"}, {actSend, "confirm"}, {actClose, "later"}}
	}
	if len(p.answers) > 0 {
		view.hints = append(view.hints, hint{actLeft, "previous"})
	}
	view.rows = append(view.rows, choices...)
	return view
}

// choiceRows wraps the choices, since none may be cut short, and returns at
// most height rows around the marked one, with the choice that each is part of.
func (p *questionPrompt) choiceRows(width, height int) (rows []style.Line, owners []int) {
	options, marked := len(p.part().Options), !p.choices.unmarked && (p.aimed || p.held != "")
	for i, choice := range p.choices.items {
		head, look := styled(fmt.Sprint(i+1, "  "), style.Accent), style.Plain
		switch {
		case p.isSkip(i):
			look = style.Muted
		case slices.Contains(p.ticked, i):
			head = join(head, styled("[x] ", style.Success))
		case p.part().Multi && i < options:
			head = join(head, styled("[ ] ", style.Muted))
		}
		wrapped := style.Label(choice, look).Wrap(max(1, width-head.Width()-4))
		for j, row := range style.Hang(wrapped, head, styled(style.Spaces(head.Width()), style.Plain)) {
			rows, owners = append(rows, markedRow(row, marked && i == p.choices.marked && j == 0, width)), append(owners, i)
		}
	}
	top := max(0, min(slices.Index(owners, p.choices.marked)-height/2, len(rows)-height))
	end := min(len(rows), top+height)
	return rows[top:end], owners[top:end]
}

// notice is the one row that stands for the prompt while it is out of sight.
func (p *questionPrompt) notice(width int) style.Line {
	text := join(styled(" ? ", style.Warning|style.Bold), label(cmp.Or(p.part().Text, p.question.Title), style.Warning))
	return style.Spread(text, dotted(p.note(), styled("/question to answer", style.Muted)), width-1)
}
