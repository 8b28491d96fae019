package tools

import (
	"context"
	"encoding/json"
)

// Skills is a set of instructions that the model loads when it needs them.
type Skills interface {
	// Catalogue has a line for each skill.
	Catalogue() string
	// Open returns a skill's instructions, or one of its files.
	Open(name, file string) (string, error)
}

// Skill returns the skill tool, unless there is no skill to offer.
func Skill(skills Skills) (Tool, bool) {
	type arguments struct{ Name, File string }
	catalogue := skills.Catalogue()
	return Tool{
		Name:        "skill",
		Description: "Load a skill's instructions before work that it covers:\n" + catalogue,
		Schema:      json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},"file":{"type":"string"}},"required":["name"]}`),
		ReadOnly:    true,
		Subject:     SubjectOf("name"),
		Run: WithArguments(func(_ context.Context, _ Call, args arguments) (Result, error) {
			text, err := skills.Open(args.Name, args.File)
			return plain(text), err
		}),
	}, catalogue != ""
}
