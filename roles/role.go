package roles

import (
	"slices"
	"strings"
)

// Role is a set of instructions, and of limits, for the agent.
type Role struct {
	Name        string
	Description string
	// Tools is nil for a role that lists none and so has all that it does not
	// exclude. Allows has the last word.
	Tools []string
	// ReadOnly roles change no file, by any tool.
	ReadOnly bool
	// Model and Effort are empty where the session's own apply.
	Model, Effort string
	Prompt        string
	// Origin is BuiltIn or the file's path.
	Origin string
	// Repository marks a role that came with the workspace. Its Model counts
	// only if the user listed it.
	Repository bool

	denied []string
	// commands are the patterns that the shell is limited to, if it is.
	commands []string
	// overrides is the role that a repository's role replaces, whose limits still hold.
	overrides *Role
}

// Allows reports whether the role may use a tool.
func (r Role) Allows(tool string) bool {
	switch {
	case r.ReadOnly && (tool == "write" || tool == "edit"),
		names(r.denied, tool),
		r.overrides != nil && !r.overrides.Allows(tool):
		return false
	}
	return r.Tools == nil || names(r.Tools, tool)
}

// Commands returns the patterns, such as "git diff:*", of the only commands that
// the role may run. It is nil for a role whose shell has no such limit.
func (r Role) Commands() []string {
	if r.commands == nil && r.overrides != nil {
		return r.overrides.Commands()
	}
	return r.commands
}

// AllowsCommand reports whether the role may run one program with its arguments.
func (r Role) AllowsCommand(call string) bool {
	return (r.commands == nil || slices.ContainsFunc(r.commands, func(pattern string) bool { return matchCommand(pattern, call) })) &&
		(r.overrides == nil || r.overrides.AllowsCommand(call))
}

// within returns the role with the limits of the one that it replaces.
func (r Role) within(replaced Role) Role {
	r.overrides = &replaced
	r.ReadOnly = r.ReadOnly || replaced.ReadOnly
	if r.Tools == nil {
		r.Tools = slices.Clone(replaced.Tools)
	}
	r.Tools = slices.DeleteFunc(r.Tools, func(tool string) bool {
		return !strings.HasPrefix(tool, "mcp") && !replaced.Allows(tool)
	})
	return r
}

func parseRole(name, text string) (Role, error) {
	doc, err := parseDocument(text, "tools", "tool", "allowedtools", "disallowedtools", "readonly")
	if err != nil {
		return Role{}, err
	}
	role := Role{Name: name, Description: doc.field("description").text(), Prompt: doc.body}
	if own := doc.field("name").text(); own != "" {
		role.Name = own
	}
	if model := doc.field("model").text(); !strings.EqualFold(model, "inherit") {
		role.Model = model
	}
	if role.Effort, err = effortOf(doc.field("effort", "reasoningeffort")); err != nil {
		return Role{}, err
	}
	if err := role.readLimits(doc); err != nil {
		return Role{}, err
	}
	if role.Prompt == "" && len(doc.fields) == 0 {
		return Role{}, faultAt(1, "the file is empty: write the role's instructions in it")
	}
	return role, nil
}

func (r *Role) readLimits(doc document) (err error) {
	if r.Tools, r.denied, err = toolLimits(doc.field("tools", "tool", "allowedtools")); err != nil {
		return err
	}
	r.Tools, r.commands = splitCommands(r.Tools)
	excluded, _, err := toolLimits(doc.field("disallowedtools"))
	if err != nil {
		return err
	}
	_, refused, err := toolLimits(doc.field("permission"))
	if err != nil {
		return err
	}
	if slices.Contains(refused, "edit") { // as a permission, it covers every change of a file
		refused = append(refused, "write")
	}
	r.denied = slices.Concat(r.denied, excluded, refused)
	if r.ReadOnly, err = doc.field("readonly").flag(); err != nil {
		return err
	}
	mayChange := slices.ContainsFunc([]string{"write", "edit", "shell", "subtask"}, r.Allows) ||
		slices.ContainsFunc(r.Tools, func(tool string) bool { return strings.HasPrefix(tool, "mcp") })
	r.ReadOnly = r.ReadOnly || !mayChange || strings.EqualFold(doc.field("permissionmode").text(), "plan")
	return nil
}

func effortOf(f *field) (string, error) {
	switch effort := strings.ToLower(f.text()); effort {
	case "", "off", "low", "medium", "high":
		return effort, nil
	case "inherit":
		return "", nil
	case "none":
		return "off", nil
	case "minimal":
		return "low", nil
	case "xhigh", "max":
		return "high", nil
	}
	return "", faultAt(f.line, "%s must be off, low, medium or high, not %q", f.key, f.text())
}
