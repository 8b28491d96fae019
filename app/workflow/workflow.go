// Package workflow runs a workflow's steps. The checks decide whether a step
// has passed, whatever the model says.
package workflow

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/roles"
)

// Host is the turn that a workflow runs in.
type Host interface {
	// Store records the progress. An opening starts the context anew: with a
	// step's brief, or after the run with how it went.
	Store(progress session.Workflow, opening string) error
	// Work has the role work until it stops, and returns its last reply.
	Work(ctx context.Context, role string) (string, error)
	Check(ctx context.Context, command string) (output string, passed bool, err error)
	Instruct(text string) error
	// Remarks returns what the user has said since the step began.
	Remarks() []string
	Announce(text string)
}

// Start runs a workflow from its first step.
func Start(ctx context.Context, host Host, workflow roles.Workflow, request string) error {
	progress := session.Workflow{Name: workflow.Name, Request: request, State: protocol.StepActive}
	for _, step := range workflow.Steps {
		progress.Steps = append(progress.Steps, session.WorkflowStep(step))
	}
	if err := host.Store(progress, brief(progress)); err != nil {
		return err
	}
	return Resume(ctx, host, progress)
}

// Resume goes on with the present step, in the context that it has so far.
// Any error but a check's last failure leaves the run to be resumed again.
func Resume(ctx context.Context, host Host, progress session.Workflow) error {
	for {
		step := progress.Steps[progress.At]
		if progress.Failures == 0 {
			host.Announce(fmt.Sprintf("%s, step %d of %d: %s", progress.Name, progress.At+1, len(progress.Steps), step.Role))
		}
		result, err := host.Work(ctx, step.Role)
		if err != nil {
			return err
		}
		output, passed := "", true
		if step.Check != "" {
			if output, passed, err = host.Check(ctx, step.Check); err != nil {
				return err
			}
		}
		if passed {
			progress, err = pass(host, progress, result)
		} else {
			progress, err = fail(host, progress, output)
		}
		if err != nil || !progress.Running() {
			return err
		}
	}
}

func pass(host Host, progress session.Workflow, result string) (session.Workflow, error) {
	progress.Results, progress.Failures = append(slices.Clip(progress.Results), result), 0
	progress.Request = strings.Join(slices.Insert(host.Remarks(), 0, progress.Request), "\n\nThe user added: ")
	if progress.At+1 < len(progress.Steps) {
		progress.At++
		return progress, host.Store(progress, brief(progress))
	}
	progress.State = protocol.StepDone
	// Only a check can be passed: a reviewer that reports faults ends its step too.
	how := "finished"
	if slices.ContainsFunc(progress.Steps, func(step session.WorkflowStep) bool { return step.Check != "" }) {
		how = "passed"
	}
	if err := host.Store(progress, outcome(progress, how)); err != nil {
		return progress, err
	}
	host.Announce(fmt.Sprintf("The workflow %s %s.", progress.Name, how))
	return progress, nil
}

func fail(host Host, progress session.Workflow, output string) (session.Workflow, error) {
	step := progress.Steps[progress.At]
	if progress.Failures++; progress.Failures < step.Tries {
		if err := host.Instruct(fmt.Sprintf("The check `%s` failed. Fix the cause.\n\n%s", step.Check, output)); err != nil {
			return progress, err
		}
		return progress, host.Store(progress, "")
	}
	progress.State = protocol.StepFailed
	failure := fmt.Sprintf("failed at step %d (%s): the check `%s` did not pass on try %d of %d", progress.At+1, step.Role, step.Check, progress.Failures, step.Tries)
	if err := host.Store(progress, outcome(progress, failure)+"\n\n## The check's output\n"+output); err != nil {
		return progress, err
	}
	return progress, fmt.Errorf("the workflow %s %s", progress.Name, failure)
}

// Abandon returns what to store for a run that is not to be resumed.
func Abandon(progress session.Workflow) (_ session.Workflow, opening string) {
	progress.State = protocol.StepFailed
	return progress, outcome(progress, "was cancelled")
}

func brief(progress session.Workflow) string {
	step := progress.Steps[progress.At]
	text := fmt.Sprintf("## The request\n%s%s\n\n## Your step, %d of %d\n%s", progress.Request, results(progress), progress.At+1, len(progress.Steps), step.Prompt)
	if step.Check != "" {
		text += fmt.Sprintf("\nIt counts as done only if `%s` then succeeds.", step.Check)
	}
	return text
}

func outcome(progress session.Workflow, how string) string {
	return fmt.Sprintf("The workflow %s %s.\n\n## The request\n%s%s", progress.Name, how, progress.Request, results(progress))
}

func results(progress session.Workflow) string {
	var text strings.Builder
	for at, result := range progress.Results[:min(len(progress.Results), len(progress.Steps))] {
		fmt.Fprintf(&text, "\n\n## Result of step %d (%s)\n%s", at+1, progress.Steps[at].Role, result)
	}
	return text.String()
}
