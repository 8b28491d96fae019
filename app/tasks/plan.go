// Package tasks has the tools with which the agent organises its work: a plan,
// and sub-tasks.
package tasks

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"freegent/app/protocol"
	"freegent/workspace/tools"
)

const maxPlanSteps = 50

// PlanTool returns the plan tool, which gives each new plan to store.
func PlanTool(store func([]protocol.PlanStep) error) tools.Tool {
	return tools.Tool{
		Name:        "plan",
		Description: "Set the whole plan that the user sees.",
		Schema:      json.RawMessage(`{"type":"object","properties":{"steps":{"type":"array","items":{"type":"object","properties":{"text":{"type":"string"},"status":{"type":"string","description":"pending, active or done"}},"required":["text"]}}},"required":["steps"]}`),
		Subject: func(args json.RawMessage) string {
			steps, err := parsePlan(args)
			if err != nil {
				return ""
			}
			return Progress(steps)
		},
		Run: func(_ context.Context, call tools.Call) (tools.Result, error) {
			steps, err := parsePlan(call.Args)
			if err == nil {
				err = store(steps)
			}
			return tools.Result{Text: "The plan is set: " + Progress(steps), Shown: Checklist(steps)}, err
		},
	}
}

func parsePlan(args json.RawMessage) ([]protocol.PlanStep, error) {
	var given struct {
		Steps []struct{ Text, Status string }
	}
	if err := json.Unmarshal(args, &given); err != nil {
		return nil, fmt.Errorf(`each step is an object such as {"text": "run the tests", "status": "pending"}: %w`, err)
	}
	if len(given.Steps) > maxPlanSteps {
		return nil, fmt.Errorf("a plan has at most %d steps: merge some", maxPlanSteps)
	}
	var steps []protocol.PlanStep
	for _, step := range given.Steps {
		state := protocol.StepPending
		// Models bring the words of the other agents that they were trained on.
		switch strings.ToLower(step.Status) {
		case "active", "in_progress", "in-progress", "in progress":
			state = protocol.StepActive
		case "done", "completed", "complete":
			state = protocol.StepDone
		}
		steps = append(steps, protocol.PlanStep{Text: step.Text, State: state})
	}
	return steps, nil
}

// Progress says how much of a plan is done.
func Progress(steps []protocol.PlanStep) string {
	done := 0
	for _, step := range steps {
		if step.State == protocol.StepDone {
			done++
		}
	}
	return fmt.Sprintf("%d of %d done", done, len(steps))
}

// Checklist gives each step a line.
func Checklist(steps []protocol.PlanStep) string {
	marks := map[string]string{protocol.StepPending: "○", protocol.StepActive: "●", protocol.StepDone: "✓", protocol.StepFailed: "✗"}
	var lines []string
	for _, step := range steps {
		lines = append(lines, marks[step.State]+" "+step.Text)
	}
	return strings.Join(lines, "\n")
}
