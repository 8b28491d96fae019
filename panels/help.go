package panels

import (
	"strings"

	"freegent/app/protocol"
	"freegent/panels/style"
)

// helpPanel shows the keys and the commands, from the tables that dispatch them.
type helpPanel struct {
	inert
	keys  *keymap
	pager pager
	// rows were laid out for width.
	rows  []style.Line
	width int
}

func (p *helpPanel) refresh()                   { p.rows = nil }
func (p *helpPanel) perform(act action) outcome { return p.pager.move(act) }

func (p *helpPanel) draw(width, height int) page {
	if p.rows == nil || width != p.width {
		p.rows, p.width = p.layOut(width), width
	}
	rows := p.pager.rows(p.rows, usual(height))
	return page{title: "Help", rows: rows, note: dotted(styled("keys and commands", style.Muted), p.pager.position()), hints: p.pager.hints()}
}

// layOut puts the commands beside the keys where there is room, else under them.
func (p *helpPanel) layOut(width int) []style.Line {
	const sideBySide = 136
	if width < sideBySide {
		return append(append(p.keyRows(width), nil), commandRows(width)...)
	}
	rows, commands := p.keyRows(width/2), commandRows(width-width/2)
	rows = append(rows, make([]style.Line, max(0, len(commands)-len(rows)))...)
	for i, command := range commands {
		rows[i] = join(rows[i].Pad(width/2, style.Plain), command)
	}
	return rows
}

func (p *helpPanel) keyRows(width int) (rows []style.Line) {
	for _, group := range keyTable {
		rows = append(rows, styled(" "+group.title, style.Bold))
		for _, b := range group.bindings {
			help := styled(b.help, style.Plain)
			if b.slash != "" {
				help = join(help, styled("  /"+b.slash, style.Muted))
			}
			labels := p.keys.labels(b.action)
			for len(labels) > 1 && style.Width(strings.Join(labels, ", ")) > helpNameWidth {
				labels = labels[:len(labels)-1]
			}
			rows = append(rows, helpEntry(strings.Join(labels, ", "), help, width)...)
		}
	}
	return append(rows, paragraph("Letters work outside the input line.", style.Muted, width)...)
}

func commandRows(width int) []style.Line {
	rows := []style.Line{styled(" Commands", style.Bold)}
	for _, command := range commandHelp() {
		rows = append(rows, helpEntry(command.usage, styled(command.help, style.Plain), width)...)
	}
	return rows
}

const helpNameWidth = 20

func helpEntry(name string, help style.Line, width int) []style.Line {
	head := styled("  "+name, style.Accent)
	margin := styled(style.Spaces(helpNameWidth+4), style.Plain)
	rows := help.Wrap(max(12, width-margin.Width()-1))
	if style.Width(name) > helpNameWidth {
		return append([]style.Line{head}, style.Hang(rows, margin, margin)...)
	}
	return style.Hang(rows, head.Pad(margin.Width(), style.Plain), margin)
}

type commandEntry struct {
	usage, help string
	idle        bool
}

// commandHelp lists all that the input line takes besides a message.
func commandHelp() (entries []commandEntry) {
	for _, slash := range protocol.Slashes {
		entry := commandEntry{strings.TrimSpace("/" + slash.Name + " " + slash.Args), slash.Help, slash.Idle}
		for _, alias := range slash.Aliases {
			entry.help += " (also /" + alias + ")"
		}
		entries = append(entries, entry)
	}
	return append(entries,
		commandEntry{usage: "!COMMAND", help: "Run it in your own shell; its output joins the chat"},
		commandEntry{usage: "!!COMMAND", help: "The same, but the model does not see it"},
		commandEntry{usage: "@FILE", help: "Name a file in the message; an image is attached"},
	)
}
