package app

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/app/tasks"
	"freegent/roles"
	"freegent/workspace/tools"
)

// kit is the role in force, with its prompt and tools. It is never modified.
type kit struct {
	role roles.Role
	// workflow is set if one was chosen in place of a role. title is the one or the other.
	workflow, title string
	// above is the parent's kit: a sub-task can do nothing that its parent can't.
	above *kit

	system        llms.MessageContent
	tools         []tools.Tool
	names         []string
	offered       []llms.Tool
	serverChanges int64
}

func (t *task) loadRoles() *roles.Set { return roles.Load(t.origin(), t.config.Folders.Config) }

// equip makes the kit anew, so that saved roles, skills and instructions take effect.
func (t *task) equip() (err error) {
	t.equipping.Lock()
	defer t.equipping.Unlock()
	if t.engine.Specialist != nil {
		t.equipSpecialist()
		return nil
	}
	set, k := t.loadRoles(), &kit{serverChanges: t.family.servers.changes.Load()}
	if k.role, k.workflow, err = t.findRole(set); err != nil {
		return err
	}
	if k.title = cmp.Or(k.workflow, k.role.Name); t.parent != nil {
		k.above = t.parent.kit.Load()
		k.role.ReadOnly = k.role.ReadOnly || k.above.role.ReadOnly
	}
	t.bounds.limitTo(k.role)
	t.model.follow(k.role)
	k.system = llms.TextParts(llms.ChatMessageTypeSystem, t.systemPrompt(k.role))
	k.tools = slices.DeleteFunc(t.ownTools(set, k), func(tool tools.Tool) bool { return !k.allows(tool.Name) })
	k.tools = append(k.tools, t.serverTools(k)...)
	k.limitShell()
	if t.kit.Store(k.indexed()); t.stepRole.Load() == nil {
		t.ownKit = k
	}
	return nil
}

func (k *kit) indexed() *kit {
	for _, tool := range k.tools {
		k.names = append(k.names, tool.Name)
		k.offered = append(k.offered, llms.Tool{Type: "function", Function: &llms.FunctionDefinition{Name: tool.Name, Description: tool.Description, Parameters: tool.Schema}})
	}
	return k
}

// ownTools returns the tools that can be used here, whatever the role.
func (t *task) ownTools(set *roles.Set, k *kit) []tools.Tool {
	all := append(t.bounds.tools(), tasks.PlanTool(t.storePlan))
	if t.depth() < maxSubtaskDepth {
		all = append(all, tasks.SubtaskTool(set.Roles, t.delegate))
	}
	if t.options.Interactive {
		all = append(all, t.desk.Tool())
	}
	all = append(all, t.webTools(k)...)
	skills := roles.LoadSkills(t.project.root, t.config.Folders.Config)
	t.mentionProblems(skills.Problems)
	if tool, ok := tools.Skill(skills); ok {
		all = append(all, tool)
	}
	return all
}

// findRole never trades a broken role for another, which could hand out tools that it withholds.
func (t *task) findRole(set *roles.Set) (_ roles.Role, workflow string, _ error) {
	if step := t.stepRole.Load(); step != nil {
		role, ok := set.Role(*step)
		if problem, broken := set.Problem(*step); !ok {
			return role, "", fmt.Errorf("the workflow's role %s is missing or broken: /role shows why", *step)
		} else if broken {
			t.mentionOnce(problem.Error())
		}
		return role, "", nil
	}
	settings, choices := t.config.Settings(), t.journal.Choices()
	name := cmp.Or(choices.Role, settings.Agents[cmp.Or(choices.Agent, defaultAgent)].Role, settings.Role, roles.Default)
	if last := t.ownKit; last != nil && strings.EqualFold(last.title, name) {
		// The file may have another name than the role, or override a built-in one.
		if at := slices.IndexFunc(set.Problems, func(p roles.Problem) bool { return p.Origin == last.role.Origin }); at >= 0 {
			t.mentionOnce(fmt.Sprintf("%v. The role stays as it was.", set.Problems[at]))
			return last.role, last.workflow, nil
		}
	}
	problem, broken := set.Problem(name)
	if role, ok := set.Role(name); ok {
		if broken {
			t.mentionOnce(problem.Error())
		}
		return role, "", nil
	}
	fallback, _ := set.Role(roles.Default)
	switch found, isWorkflow := set.Workflow(name); {
	case isWorkflow:
		return fallback, found.Name, nil
	case broken && t.ownKit != nil:
		t.mentionOnce(fmt.Sprintf("%v. The role stays as it was.", problem))
		return t.ownKit.role, t.ownKit.workflow, nil
	case broken:
		return fallback, "", protocol.Usagef("%v: mend the file, or choose another role with --role", problem)
	}
	t.mention(protocol.ItemWarning, fmt.Sprintf("There is no role %q, so this is %s. /role lists them.", name, roles.Default))
	return fallback, "", t.journal.Choose(func(c *session.Choices) { c.Role = fallback.Name })
}

func (k *kit) allows(tool string) bool {
	return k.role.Allows(tool) && (k.above == nil || k.above.allows(tool))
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
