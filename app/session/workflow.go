package session

import (
	"fmt"

	"freegent/app/protocol"
)

// Workflow is how far a run has got. It holds the steps as they were at its
// start, so that no step can edit away its own check.
type Workflow struct {
	Name    string         `json:"name"`
	Request string         `json:"request"`
	Steps   []WorkflowStep `json:"steps"`
	// At is the index of the present step, which has had Failures failed checks.
	At       int `json:"at"`
	Failures int `json:"failures,omitzero"`
	// Results are the last replies of the steps that passed.
	Results []string `json:"results,omitzero"`
	// State is that of the present step: active until the run ends.
	State string `json:"state"`
}

// WorkflowStep is one role's part in a workflow.
type WorkflowStep struct {
	Role   string `json:"role"`
	Prompt string `json:"prompt"`
	Check  string `json:"check,omitzero"`
	Tries  int    `json:"tries"`
}

// Running reports whether the run has yet to pass or fail.
func (w *Workflow) Running() bool { return w.State == protocol.StepActive }

func (w *Workflow) plan() (plan []protocol.PlanStep) {
	for at, step := range w.Steps {
		shown := protocol.PlanStep{Text: step.Role + ": " + Title(step.Prompt), State: protocol.StepPending}
		if at < w.At {
			shown.State = protocol.StepDone
		} else if at == w.At {
			shown.State = w.State
			if w.Running() && w.Failures > 0 {
				shown.Text += fmt.Sprintf(" (try %d of %d)", w.Failures+1, step.Tries)
			}
		}
		plan = append(plan, shown)
	}
	return plan
}

// inView returns the entries that the model may see. A workflow's step sees
// only itself, and afterwards the whole run is known by its last entry.
func inView(branch []*Entry) []*Entry {
	outside, step := make([]*Entry, 0, len(branch)), -1
	for at, entry := range branch {
		if entry.Kind == KindWorkflow && entry.Text != "" {
			if step = at; !entry.Workflow.Running() {
				step = -1
			}
		}
		if step < 0 {
			outside = append(outside, entry)
		}
	}
	if step >= 0 {
		return branch[step:]
	}
	return outside
}
