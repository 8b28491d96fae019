package app

import (
	"cmp"
	"slices"

	"github.com/tmc/langchaingo/llms"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/app/questions"
	"freegent/app/secrets"
	"freegent/roles"
	"freegent/workspace/tools"
)

// Specialist is an agent with a prompt and tools of its own, and none of the
// usual ones. It gets nothing from the workspace, starts no MCP server, opens
// on a broken configuration, and is sent no message that seems to hold a key.
type Specialist struct {
	Name, Prompt string
	Tools        func(Bench) []tools.Tool
}

// Bench is what a Specialist's tools have to work with.
type Bench struct {
	Config  *config.Config
	Options protocol.Options
	// Desk is nil without a screen.
	Desk *questions.Desk
	// Refused records, and tells the user, that something needed an approval and nobody was there.
	Refused func(what string)
}

func (t *task) equipSpecialist() {
	specialist := t.engine.Specialist
	bench := Bench{Config: t.config, Options: t.options, Refused: func(what string) {
		t.denied.add(what)
		t.mention(protocol.ItemWarning, "Refused to "+what+": pass --yes to allow it.")
	}}
	if t.options.Interactive {
		bench.Desk = t.desk
	}
	k := &kit{
		role: roles.Role{Name: specialist.Name}, title: specialist.Name, tools: specialist.Tools(bench),
		system: llms.TextParts(llms.ChatMessageTypeSystem, specialist.Prompt),
	}
	t.model.follow(k.role)
	t.kit.Store(k.indexed())
}

// admit refuses the commands that would take a Specialist beyond its tools, or hand it a key.
func (t *task) admit(command protocol.Command) error {
	specialist := t.engine.Specialist
	if specialist == nil {
		return nil
	}
	if slices.Contains([]string{"run", "sub-task", "role", "agent", protocol.NewIsolated, protocol.AddShellRun}, command.Name) {
		what := map[string]string{protocol.NewIsolated: "/new --isolated", protocol.AddShellRun: "a command's output"}[command.Name]
		return protocol.Usagef("%s is not for %s, which works on the configuration alone", cmp.Or(what, "/"+command.Name), specialist.Name)
	}
	var texts []string
	if slices.Contains([]string{protocol.Send, "steer", "btw"}, command.Name) {
		texts = append(texts, command.Text)
	}
	if question := t.feed.Status().Question; command.Answer != nil && question != nil {
		for at, part := range command.Answer.Parts {
			if at >= len(question.Parts) || !question.Parts[at].Secret {
				texts = append(texts, part.Text)
			}
		}
	}
	for _, text := range texts {
		if secrets.MaskKeyLike(t.project.masker.Mask(text)) != text {
			return protocol.Usagef("that seems to hold a key, so it was not sent: leave it out, and type it into the masked field that `freegent setup` or `freegent configure` offers")
		}
	}
	return nil
}
