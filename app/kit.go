package app

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tmc/langchaingo/llms"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/roles"
	"freegent/workspace/tools"
)

// kit is the role in force, with its prompt and tools. It is never modified.
type kit struct {
	role    roles.Role
	system  llms.MessageContent
	tools   []tools.Tool
	names   []string
	offered []llms.Tool
}

func (t *task) loadRoles() *roles.Set { return roles.Load(t.project.root, t.config.Folders.Config) }

// equip makes the kit anew, so that a saved role file takes effect.
func (t *task) equip() error {
	role, err := t.findRole()
	if err != nil {
		return err
	}
	t.bounds.limitTo(role)
	t.model.follow(role)
	k := &kit{role: role, system: llms.TextParts(llms.ChatMessageTypeSystem, t.systemPrompt(role))}
	all := t.bounds.tools()
	if t.options.Interactive {
		all = append(all, t.desk.Tool())
	}
	for _, tool := range all {
		if role.Allows(tool.Name) {
			k.tools, k.names = append(k.tools, tool), append(k.names, tool.Name)
			k.offered = append(k.offered, llms.Tool{Type: "function", Function: &llms.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}})
		}
	}
	t.kit.Store(k)
	return nil
}

func (t *task) findRole() (roles.Role, error) {
	settings, choices, set := t.config.Settings(), t.journal.Choices(), t.loadRoles()
	name := cmp.Or(choices.Role, settings.Agents[cmp.Or(choices.Agent, defaultAgent)].Role, settings.Role, roles.Default)
	if role, ok := set.Role(name); ok {
		return role, nil
	}
	if problem, broken := set.Problem(name); broken {
		// Going on under another role could hand out tools that this one withholds.
		if current := t.kit.Load(); current != nil {
			t.mention(protocol.ItemWarning, fmt.Sprintf("%v. The role stays as it was.", problem))
			return current.role, nil
		}
		return roles.Role{}, protocol.Usagef("%v: mend the file, or choose another role with --role", problem)
	}
	t.mention(protocol.ItemWarning, fmt.Sprintf("There is no role %q, so this is %s. /role lists them.", name, roles.Default))
	role, _ := set.Role(roles.Default)
	return role, t.journal.Choose(func(c *session.Choices) { c.Role = role.Name })
}

func (k *kit) find(name string) (tools.Tool, bool) {
	at := slices.Index(k.names, name)
	if at < 0 {
		return tools.Tool{}, false
	}
	return k.tools[at], true
}

func (k *kit) subject(runner *tools.Runner, name string, args json.RawMessage) string {
	tool, ok := k.find(name)
	if !ok {
		return ""
	}
	return runner.Subject(tool, args)
}
