package panels

import (
	"cmp"

	"freegent/app/protocol"
	"freegent/panels/style"
)

// settingsPanel shows every setting with its value, and where that comes from.
type settingsPanel struct {
	inert
	session  *session
	loader   loader
	settings []protocol.SettingInfo
	pager    pager
}

func (p *settingsPanel) refresh() {
	p.loader.load(p.session, protocol.ListSettings, "", func(reply protocol.Reply) { p.settings = reply.Settings })
}

func (p *settingsPanel) perform(act action) outcome { return p.pager.move(act) }

func (p *settingsPanel) draw(width, height int) page {
	rows := p.loader.placeholder("No settings.", width)
	if len(p.settings) > 0 && p.loader.err == nil {
		rows = p.rows(width)
	}
	rows = p.pager.rows(rows, usual(height))
	return page{
		title: "Settings", rows: rows, hints: p.pager.hints(),
		note: dotted(styled("/set KEY VALUE changes one", style.Muted), p.pager.position()),
	}
}

// rows gives each setting one row where that holds all of it, and else more.
func (p *settingsPanel) rows(width int) (rows []style.Line) {
	keys := widest(p.settings, width/3, func(setting protocol.SettingInfo) string { return setting.Key })
	room := max(1, width-keys-4)
	for _, setting := range p.settings {
		look := style.Accent | style.Bold
		if setting.Origin == "default" {
			look = style.Plain
		}
		value := label(cmp.Or(setting.Value, "(none)"), look)
		value = join(value.Pad(min(10, room), style.Plain), label("  "+setting.Origin, style.Muted))
		description := label(setting.Description, style.Muted)
		lines := []style.Line{join(value.Pad(22, style.Plain), styled("  ", style.Plain), description)}
		if lines[0].Width() > room {
			lines = append(value.Wrap(room), description.Wrap(room)...)
		}
		head := join(styled(" ", style.Plain), column(label(setting.Key, style.Bold), keys))
		rows = append(rows, style.Hang(lines, head, styled(style.Spaces(keys+3), style.Plain))...)
	}
	return rows
}
