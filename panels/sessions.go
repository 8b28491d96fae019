package panels

import (
	"fmt"
	"slices"

	"freegent/app/protocol"
	"freegent/panels/composer"
	"freegent/panels/style"
)

// sessionPicker lists this folder's sessions, under the numbers that /resume takes.
type sessionPicker struct {
	inert
	session *session
	loader  loader
	all     []protocol.SessionInfo
	filter  *composer.Editor
	// filtered is the filter that shown was made for.
	filtered string
	shown    list[protocol.SessionInfo]
}

func newSessionPicker(s *session) *sessionPicker {
	return &sessionPicker{session: s, filter: composer.NewEditor(composer.OneLine)}
}

func (p *sessionPicker) refresh() {
	p.loader.load(p.session, protocol.ListSessions, "", func(reply protocol.Reply) {
		p.all = reply.Sessions
		p.arrange()
	})
}

func (p *sessionPicker) arrange() {
	p.shown.replace(slices.DeleteFunc(slices.Clone(p.all), func(info protocol.SessionInfo) bool {
		return !matches(p.filtered, info.Title)
	}), sessionID)
}

func (p *sessionPicker) followFilter() {
	if p.filtered != p.filter.Text() {
		p.filtered, p.shown = p.filter.Text(), list[protocol.SessionInfo]{}
		p.arrange()
	}
}

func (p *sessionPicker) field() *composer.Editor { return p.filter }
func (p *sessionPicker) click(row int) outcome   { return p.shown.clickOn(row-1, p) }

func (p *sessionPicker) perform(act action) outcome {
	if act == actClose && !p.filter.Empty() {
		p.filter.Reset()
		return handled
	}
	p.followFilter()
	return chooseSession(p.session, &p.shown, act)
}

func (p *sessionPicker) draw(width, height int) page {
	p.followFilter()
	view := page{title: "Sessions", hints: pickerHints("open")}
	view.withField("Filter:", p.filter, "type to filter", width)
	rows := p.shown.rows(width, usual(height)-1, func(info protocol.SessionInfo) (left, right style.Line) {
		number := styled(fmt.Sprintf("%2d  ", slices.Index(p.all, info)+1), style.Muted)
		return join(inUseMark(info.ID == p.session.status.SessionID), number, label(info.Title, style.Plain)),
			styled(protocol.Count(info.Messages, "message")+" · "+ago(info.Updated), style.Muted)
	})
	switch {
	case len(p.all) == 0:
		rows = p.loader.placeholder("No sessions in this folder yet.", width)
	case len(rows) == 0:
		rows = paragraph("No session matches.", style.Muted, width)
	}
	view.rows, view.note = append(view.rows, rows...), p.shown.position()
	return view
}

func sessionID(info protocol.SessionInfo) string { return info.ID }

// chooseSession moves the marker of a list of sessions, or opens the marked one.
func chooseSession(s *session, sessions *list[protocol.SessionInfo], act action) outcome {
	info, ok := sessions.current()
	switch {
	case act != actSend:
		return sessions.move(act)
	case !ok:
		return handled
	case info.ID != s.status.SessionID:
		s.run(protocol.Command{Name: protocol.OpenSession, Text: info.ID})
	}
	return finished
}
