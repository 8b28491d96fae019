package roles

import (
	"errors"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"

	"freegent/app/config/tomlscan"
)

const (
	defaultTries = 3
	maxTries     = 100
)

// Workflow is a list of steps that run in order, each in a fresh context.
type Workflow struct {
	Name        string
	Description string
	Steps       []Step
	// Origin is BuiltIn or the file's path.
	Origin string
	// Repository marks a workflow that came with the workspace.
	Repository bool
}

// Step is one role's part in a workflow.
type Step struct {
	// Role is the name of a role in the same Set.
	Role   string
	Prompt string
	// Check is a command that must succeed for the step to pass. It may be empty.
	Check string
	// Tries is how often the step may run, at least 1.
	Tries int
}

func parseWorkflow(name, text string, roles *Set) (Workflow, error) {
	if line := tomlscan.TooDeep(text); line > 0 {
		return Workflow{}, faultAt(line, "keys or brackets are nested too deeply")
	}
	var file struct {
		Name, Description string
		Step, Steps       []struct {
			Name, Role, Prompt, Check string
			Tries                     *int
		}
	}
	meta, err := toml.Decode(text, &file)
	if syntax, ok := errors.AsType[toml.ParseError](err); ok {
		return Workflow{}, faultAt(syntax.Position.Line, "%s", syntax.Message)
	} else if err != nil {
		// A value of the wrong type has its line only in the message.
		line, cause := 0, strings.TrimPrefix(err.Error(), "toml: ")
		if _, err := fmt.Sscanf(cause, "line %d", &line); err == nil {
			_, cause, _ = strings.Cut(cause, "): ")
		}
		return Workflow{}, faultAt(line, "%s", cause)
	}
	// A misspelt check would let the step pass unchecked.
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		key := unknown[0][len(unknown[0])-1]
		return Workflow{}, faultAt(lineOf(text, -1, key),
			"unknown key %q: a workflow has name, description and [[step]] tables of role, prompt, check and tries", key)
	}
	if len(file.Step) > 0 && len(file.Steps) > 0 {
		return Workflow{}, faultAt(lineOf(text, -1, "steps"), "write every step as [[step]]")
	}
	flow := Workflow{Name: name, Description: strings.TrimSpace(file.Description)}
	if own := strings.TrimSpace(file.Name); own != "" {
		flow.Name = own
	}
	for i, written := range append(file.Step, file.Steps...) {
		step := Step{Role: Default, Prompt: strings.TrimSpace(written.Prompt), Check: strings.TrimSpace(written.Check), Tries: 1}
		if written.Role != "" {
			role, ok := roles.Role(written.Role)
			if !ok {
				return Workflow{}, faultAt(lineOf(text, i, "role"), "step %d: there is no role %q", i+1, written.Role)
			}
			step.Role = role.Name
		}
		if written.Tries != nil {
			step.Tries = *written.Tries
		} else if step.Check != "" {
			step.Tries = defaultTries
		}
		if step.Tries < 1 || step.Tries > maxTries {
			return Workflow{}, faultAt(lineOf(text, i, "tries"), "step %d: tries must be from 1 to %d", i+1, maxTries)
		}
		flow.Steps = append(flow.Steps, step)
	}
	if len(flow.Steps) == 0 {
		return Workflow{}, faultAt(1, "a workflow needs at least one [[step]]")
	}
	return flow, nil
}

// lineOf finds the line that sets key, in the step of that index or any later
// one, for the TOML library keeps positions to itself. It is zero if none does.
func lineOf(text string, step int, key string) int {
	current := -1
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[[") {
			current++
		}
		name, _, _ := strings.Cut(line, "=")
		if current >= step && strings.EqualFold(strings.Trim(name, "[]\"' \t"), key) {
			return i + 1
		}
	}
	return 0
}
