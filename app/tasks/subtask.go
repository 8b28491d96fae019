package tasks

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"freegent/app/session"
	"freegent/roles"
	"freegent/workspace/tools"
)

// SubtaskToolName names the tool. Its calls run beside each other.
const SubtaskToolName = "subtask"

const (
	defaultRole = "coder"
	// maxDescribed bounds what the user's own roles add to every request.
	maxDescribed   = 20
	maxDescription = 200
)

// Assignment is a call of the subtask tool.
type Assignment struct{ Task, Role string }

// ParseAssignment reads a call's arguments.
func ParseAssignment(args []byte) (Assignment, error) {
	var assignment Assignment
	err := json.Unmarshal(args, &assignment)
	if assignment.Role = cmp.Or(assignment.Role, defaultRole); err == nil && strings.TrimSpace(assignment.Task) == "" {
		err = errors.New("task is empty: say what the sub-task is to do, with all that it needs to know")
	}
	return assignment, err
}

// SubtaskTool returns the subtask tool, which has run carry out each assignment.
func SubtaskTool(known []roles.Role, run func(context.Context, Assignment, tools.Call) (tools.Result, error)) tools.Tool {
	var names []string
	for _, role := range known {
		description := []rune(role.Description)
		switch {
		case role.Name == roles.Default:
		case role.Origin == roles.BuiltIn || len(description) == 0 || len(names) >= maxDescribed:
			names = append(names, role.Name)
		default:
			names = append(names, role.Name+" ("+string(description[:min(len(description), maxDescription)])+")")
		}
	}
	return tools.Tool{
		Name:        SubtaskToolName,
		Description: "Hand a task to an agent that knows only what you tell it, and get its report. Several calls run at once. Roles: " + strings.Join(names, ", "),
		Schema:      json.RawMessage(`{"type":"object","properties":{"task":{"type":"string"},"role":{"type":"string"}},"required":["task"]}`),
		Subject: func(args json.RawMessage) string {
			assignment, _ := ParseAssignment(args)
			return assignment.Role + ": " + session.Title(assignment.Task)
		},
		Run: func(ctx context.Context, call tools.Call) (tools.Result, error) {
			assignment, err := ParseAssignment(call.Args)
			if err != nil {
				return tools.Result{}, err
			}
			return run(ctx, assignment, call)
		},
	}
}
