package panels

import (
	"slices"

	"freegent/app/protocol"
	"freegent/panels/style"
)

// rolePanel lists the roles and workflows, and switches to one.
type rolePanel struct {
	inert
	session *session
	loader  loader
	roles   list[protocol.RoleInfo]
}

func (p *rolePanel) refresh() {
	p.loader.load(p.session, protocol.ListRoles, "", func(reply protocol.Reply) {
		first := len(p.roles.items) == 0
		p.roles.replace(reply.Roles, func(role protocol.RoleInfo) string { return role.Name })
		if first {
			p.roles.marked = max(0, slices.IndexFunc(reply.Roles, p.inUse))
		}
	})
}

func (p *rolePanel) inUse(role protocol.RoleInfo) bool {
	return role.Name == p.session.status.Role && role.Problem == ""
}

func (p *rolePanel) perform(act action) outcome {
	role, ok := p.roles.current()
	switch {
	case act != actSend:
		return p.roles.move(act)
	case !ok || role.Problem != "":
		return handled
	}
	p.session.run(protocol.Command{Name: "role", Text: role.Name})
	return finished
}

func (p *rolePanel) click(row int) outcome { return p.roles.clickOn(row, p) }

func (p *rolePanel) draw(width, height int) page {
	view := page{title: "Role", hints: pickerHints("switch")}
	role, ok := p.roles.current()
	if !ok || p.loader.err != nil {
		view.rows = p.loader.placeholder("No roles.", width)
		return view
	}
	// The whole of a problem or a description is shown under the list.
	footer := paragraph(role.Problem, style.Error, width)
	names := widest(p.roles.items, 24, func(role protocol.RoleInfo) string { return role.Name })
	if role.Problem == "" && label(role.Description+role.Origin, style.Plain).Width()+names+9 > width {
		footer = paragraph(role.Description, style.Muted, width)
	}
	footer = footer[:min(len(footer), usual(height)/3)]

	view.rows = p.roles.rows(width, usual(height)-len(footer), func(role protocol.RoleInfo) (left, right style.Line) {
		name := join(inUseMark(p.inUse(role)), column(label(role.Name, style.Bold), names))
		if role.Problem != "" {
			return join(name, label(role.Problem, style.Error)), nil
		}
		if role.Workflow {
			name = join(name, styled("workflow: ", style.Accent))
		}
		return join(name, label(role.Description, style.Plain)), label(role.Origin, style.Muted)
	})
	view = view.filled(usual(height) - len(footer))
	view.rows, view.note = append(view.rows, footer...), p.roles.position()
	return view
}

func inUseMark(inUse bool) style.Line {
	if inUse {
		return styled("● ", style.Success)
	}
	return styled("  ", style.Plain)
}
