package panels

import (
	"fmt"
	"slices"

	"freegent/app/protocol"
	"freegent/panels/style"
)

// historyPicker lists the turns, newest first, with the marked one's diff.
// Choosing one then asks what to restore.
type historyPicker struct {
	inert
	session *session
	loader  loader
	points  list[protocol.HistoryPoint]
	// diff is that of the turn whose id is diffOf.
	diff   *preview
	diffOf string
	// choices is empty until a turn has been chosen.
	choices list[restoreChoice]
}

type restoreChoice struct {
	what, when string
	restore    protocol.Restore
}

func (p *historyPicker) refresh() {
	p.loader.load(p.session, protocol.ListHistory, "", func(reply protocol.Reply) {
		points := slices.Clone(reply.History)
		slices.Reverse(points)
		p.points.replace(points, func(point protocol.HistoryPoint) string { return point.ID })
		p.followMarker()
	})
}

// followMarker fetches the marked turn's diff, but never two at once: a held
// arrow key would ask for every turn's.
func (p *historyPicker) followMarker() {
	if point, ok := p.points.current(); ok && point.ID != p.diffOf && (p.diff == nil || !p.diff.loader.loading) {
		p.diff, p.diffOf = &preview{}, point.ID
		p.diff.fetch(p.session, protocol.ShowPoint, point.ID)
	}
}

func (p *historyPicker) click(row int) outcome {
	if len(p.choices.items) > 0 {
		return p.choices.clickOn(row-1, p)
	}
	return p.points.clickOn(row, p)
}

func (p *historyPicker) perform(act action) outcome {
	point, ok := p.points.current()
	choice, choosing := p.choices.current()
	switch {
	case !ok:
		return ignored
	case act == actPageUp || act == actPageDown || act == actWheelUp || act == actWheelDown:
		return p.diff.scroll(act)
	case choosing && act == actClose:
		p.choices = list[restoreChoice]{}
	case choosing && act == actSend:
		p.session.run(protocol.Command{Name: protocol.RestorePoint, Restore: &choice.restore})
		return finished
	case choosing:
		return p.choices.move(act)
	case act == actSend:
		p.choices.items = restoreChoices(point)
	default:
		return p.points.move(act)
	}
	return handled
}

// restoreChoices puts first what is likely meant: taking a turn back, or
// returning to one that was abandoned.
func restoreChoices(point protocol.HistoryPoint) (choices []restoreChoice) {
	for _, after := range []bool{point.Abandoned, !point.Abandoned} {
		when := "as before this turn"
		if after {
			when = "as this turn left them"
		}
		choices = append(choices,
			restoreChoice{"Files and chat", when, protocol.Restore{Point: point.ID, After: after, Files: true, Chat: true}},
			restoreChoice{"Files only", when, protocol.Restore{Point: point.ID, After: after, Files: true}},
			restoreChoice{"Chat only", when, protocol.Restore{Point: point.ID, After: after, Chat: true}},
		)
	}
	return choices
}

func (p *historyPicker) draw(width, height int) page {
	view := page{title: "History", hints: append(pickerHints("restore…"), hint{actPageUp, "scroll the diff"})}
	point, ok := p.points.current()
	if !ok {
		view.rows = p.loader.placeholder("No turns yet.", width)
		return view
	}
	p.followMarker()
	height = tall(height)
	if len(p.choices.items) > 0 {
		view.rows = append([]style.Line{join(styled(" Restore: ", style.Bold), label(point.Message, style.Plain))},
			p.choices.rows(width, height-1, func(choice restoreChoice) (left, right style.Line) {
				return join(column(styled(choice.what, style.Plain), 14), styled(choice.when, style.Muted)), nil
			})...)
		view.hints = []hint{{actUp, "move"}, {actSend, "restore"}, {actClose, "back"}, {actPageUp, "scroll the diff"}}
	} else {
		view.rows, view.note = p.points.rows(width, max(3, height/3), drawPoint), p.points.position()
	}
	view.rows = append(view.rows, rule(styled("what it changed", style.Muted), nil, style.Faint, width))
	if p.diffOf == point.ID {
		view.rows = append(view.rows, p.diff.rows(width, height-len(view.rows), "This turn changed no files.")...)
	}
	return view.filled(height)
}

func drawPoint(point protocol.HistoryPoint) (left, right style.Line) {
	left = label(point.Message, style.Plain)
	if point.Abandoned {
		left = join(styled("abandoned  ", style.Warning), label(point.Message, style.Muted))
	}
	if len(point.Files) > 0 {
		var added, removed int
		for _, file := range point.Files {
			added, removed = added+file.Added, removed+file.Removed
		}
		right = join(styled(protocol.Count(len(point.Files), "file"), style.Muted),
			styled(fmt.Sprint(" +", added), style.Added), styled(fmt.Sprint(" −", removed), style.Removed))
	}
	return left, dotted(right, styled(ago(point.Time), style.Muted))
}
