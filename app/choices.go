package app

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/app/session"
)

var efforts = []string{"off", "low", "medium", "high"}

// oneOf returns value in the letter case of the choice that it names.
func oneOf(what, value string, choices ...string) (string, error) {
	if value = strings.ToLower(value); !slices.Contains(choices, value) {
		last := len(choices) - 1
		return "", protocol.Usagef("%s takes %s or %s, not %q", what, strings.Join(choices[:last], ", "), choices[last], value)
	}
	return value, nil
}

// takeChoices stores the client's options that stay with the session.
func (t *task) takeChoices(options protocol.Options) (err error) {
	effort, verbose := options.Effort, options.Verbose
	if verbose != "" {
		if verbose, err = oneOf("--verbose", verbose, "on", "off"); err != nil {
			return err
		}
	}
	if effort != "" {
		if effort, err = oneOf("--thinking", effort, efforts...); err != nil {
			return err
		}
	}
	return t.journal.Choose(func(c *session.Choices) {
		c.Agent, c.Role, c.Effort = cmp.Or(options.Agent, c.Agent), cmp.Or(options.Role, c.Role), cmp.Or(effort, c.Effort)
		c.Verbose = cmp.Or(verbose, c.Verbose)
	})
}

func (t *task) effort() string {
	return cmp.Or(t.journal.Choices().Effort, t.kit.Load().role.Effort, t.config.Settings().ThinkingLevel)
}

func agentNames(settings *config.Settings) []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(settings.Agents)), func(name string) bool { return name == defaultAgent })
	return slices.Insert(names, 0, defaultAgent)
}

func (t *task) setEffort(_ context.Context, command protocol.Command) (protocol.Reply, error) {
	if command.Text != "" {
		effort, err := oneOf("/effort", command.Text, efforts...)
		if err == nil {
			err = t.journal.Choose(func(c *session.Choices) { c.Effort = effort })
		}
		if err != nil {
			return protocol.Reply{}, err
		}
	}
	return say("Reasoning effort: %s.", cmp.Or(t.effort(), "the model's default"))
}

func (t *task) setVerbose(_ context.Context, command protocol.Command) (protocol.Reply, error) {
	if command.Text == "" {
		return say("Verbose: %s.", map[bool]string{true: "on", false: "off"}[t.feed.Status().Screen.Verbose])
	}
	verbose, err := oneOf("/verbose", command.Text, "on", "off")
	if err != nil {
		return protocol.Reply{}, err
	}
	return protocol.Reply{}, t.journal.Choose(func(c *session.Choices) { c.Verbose = verbose })
}

func (t *task) setRole(_ context.Context, command protocol.Command) (protocol.Reply, error) {
	if command.Text != "" {
		set := t.loadRoles()
		role, ok := set.Role(command.Text)
		if workflow, isWorkflow := set.Workflow(command.Text); isWorkflow && !ok {
			role.Name, ok = workflow.Name, true
		}
		if problem, broken := set.Problem(command.Text); !ok && broken {
			return protocol.Reply{}, protocol.Usagef("%v", problem)
		} else if !ok {
			return protocol.Reply{}, protocol.Usagef("there is no role %q: /role lists them", command.Text)
		}
		if err := t.journal.Choose(func(c *session.Choices) { c.Role = role.Name }); err != nil {
			return protocol.Reply{}, err
		}
		if err := t.equip(); err != nil {
			return protocol.Reply{}, err
		}
	}
	return say("Role: %s.", t.kit.Load().title)
}

func (t *task) listRoles(context.Context, protocol.Command) (reply protocol.Reply, _ error) {
	set := t.loadRoles()
	for _, role := range set.Roles {
		reply.Roles = append(reply.Roles, protocol.RoleInfo{Name: role.Name, Description: role.Description, Origin: role.Origin})
	}
	for _, workflow := range set.Workflows {
		reply.Roles = append(reply.Roles, protocol.RoleInfo{Name: workflow.Name, Description: workflow.Description, Origin: workflow.Origin, Workflow: true})
	}
	for _, problem := range set.Problems {
		reply.Roles = append(reply.Roles, protocol.RoleInfo{Name: problem.Name, Origin: problem.Origin, Problem: problem.Error()})
	}
	return reply, nil
}
