package panels

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"freegent/app/protocol"
	"freegent/panels/style"
)

// agentPanel shows what the agent is doing, and what the session has used.
type agentPanel struct {
	inert
	session *session
	pager   pager
	// marked is the agent that Enter switches to, where there are several.
	marked string
}

func (p *agentPanel) perform(act action) outcome {
	status := &p.session.status
	at := max(0, slices.Index(status.Agents, cmp.Or(p.marked, status.Agent)))
	switch {
	case len(status.Agents) < 2:
	case act == actLeft || act == actUp:
		p.marked = status.Agents[max(at-1, 0)]
		return handled
	case act == actRight || act == actDown:
		p.marked = status.Agents[min(at+1, len(status.Agents)-1)]
		return handled
	case act == actSend:
		if status.Agents[at] != status.Agent {
			p.session.run(protocol.Command{Name: "agent", Text: status.Agents[at]})
		}
		return finished
	}
	return p.pager.move(act)
}

func (p *agentPanel) agents() (row style.Line) {
	status := &p.session.status
	if len(status.Agents) < 2 {
		return label(status.Agent, style.Plain)
	}
	for _, name := range status.Agents {
		entry := label(name, style.Plain)
		if name == status.Agent {
			entry = join(inUseMark(true), entry)
		}
		if name == cmp.Or(p.marked, status.Agent) {
			entry = join(styled("▸ ", style.Accent), entry).Under(style.OnMarked)
		}
		row = join(row, entry, styled("   ", style.Plain))
	}
	return row
}

func (p *agentPanel) draw(width, height int) page {
	status := &p.session.status
	var rows []style.Line
	fact := func(name string, value style.Line) {
		head := join(styled(" ", style.Plain), column(styled(name, style.Muted), 8))
		rows = append(rows, style.Hang(value.Wrap(max(1, width-head.Width()-1)), head, styled(style.Spaces(head.Width()), style.Plain))...)
	}
	plain := func(text string) style.Line { return label(text, style.Plain) }

	fact("Agent", p.agents())
	fact("Now", dotted(statePart(status), plain(cmp.Or(activity(status), "waiting for your next message"))))
	fact("Model", dotted(modelPart(status), plain("as "+status.Role)))
	fact("Steps", plain(fmt.Sprintf("%d in %s", status.Steps, clock(time.Duration(status.Millis)*time.Millisecond))))
	usage := status.Usage
	fact("Tokens", dotted(
		plain(tokens(usage.Input)+" in"), plain(tokens(usage.Output)+" out"),
		plain(fmt.Sprintf("%d%% from the cache", usage.Cached*100/max(1, usage.Input))), contextPart(status)))
	if usage.Cost > 0 {
		fact("Cost", plain(dollars(usage.Cost)))
	} else {
		fact("Cost", styled("none known", style.Muted))
	}
	fact("Sandbox", plain(status.Sandbox))
	fact("Tools", style.Label(cmp.Or(strings.Join(status.Tools, ", "), "none"), style.Plain))
	for _, server := range status.MCP {
		look := style.Muted
		if server.Failed {
			look = style.Error
		}
		fact("MCP", join(plain(server.Name+"  "), label(server.State, look)))
	}
	fact("Queue", plain(status.QueueMode))
	fact("Session", plain(status.SessionID))

	rows = p.pager.rows(rows, usual(height))
	view := page{title: "Agent", rows: rows, note: p.pager.position(), hints: p.pager.hints()}
	if len(status.Agents) > 1 {
		view.hints = pickerHints("switch agent")
	}
	return view
}
