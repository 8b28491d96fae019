package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"freegent/workspace/shell"
)

// endOfInput is Ctrl+D.
const endOfInput = "\x04"

func (t commandTools) jobTool() Tool {
	return Tool{
		Name:        "job",
		Description: "Get a background command's new output. wait: seconds to wait for its end. input: a line to send.",
		Schema: json.RawMessage(`{"type":"object","properties":{"id":{"type":"string"},"wait":{"type":"number"},"input":{"type":"string"},` +
			`"stop":{"type":"boolean"}},"required":["id"]}`),
		Subject: SubjectOf("id"),
		Run:     WithArguments(t.job),
	}
}

type jobArguments struct {
	ID, Input string
	Wait      float64
	Stop      bool
}

func (t commandTools) startJob(ctx context.Context, command shell.Command) (Result, error) {
	command.Output = t.runner.NewOutput()
	job, err := t.shell.StartJob(command)
	if err != nil {
		return Result{}, err
	}
	job.Settle(ctx, 0)
	return t.report(job)
}

func (t commandTools) job(ctx context.Context, call Call, args jobArguments) (result Result, err error) {
	job := t.shell.Job(strings.TrimSpace(strings.TrimPrefix(args.ID, "job")))
	if job == nil {
		return Result{}, t.unknownJob(args.ID)
	}
	if args.Input != "" {
		if err := t.policy.CheckInput(ctx, job.Text, args.Input, job.Permit); err != nil {
			return Result{}, err
		}
	}
	err = call.Bracket(ctx, nil, func() error {
		if args.Input != "" {
			printed := job.Printed()
			if err := send(job, args.Input); err != nil {
				return err
			}
			job.Settle(ctx, printed)
		}
		job.Wait(ctx, time.Duration(min(args.Wait, maxTimeout)*float64(time.Second)))
		if args.Stop {
			job.Stop()
		}
		return nil
	})
	result, failure := t.report(job)
	if err == nil {
		err = failure
	}
	return result, err
}

func send(job *shell.Job, input string) error {
	text, last := strings.CutSuffix(input, endOfInput)
	if last {
		defer job.CloseInput()
	} else if !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return job.Write(text)
}

func (t commandTools) unknownJob(id string) error {
	var running []string
	for _, job := range t.shell.Running() {
		running = append(running, fmt.Sprintf("%s (%s)", job.ID, cutEnd(job.Text, 60)))
	}
	if running == nil {
		return fmt.Errorf("there is no job %q, and none is running. Jobs end with freegent: start it again with shell and background", id)
	}
	return fmt.Errorf("there is no job %q. These are running: %s", id, strings.Join(running, ", "))
}

// report gives what the job has printed since the last report, and how it stands.
func (t commandTools) report(job *shell.Job) (Result, error) {
	output, ended := job.Output.(*Output), job.Ended()
	if ended {
		output.Close()
	}
	text := withNotes(output.Take(), t.shell.TakeNotes()...)
	result, state := Result{}, "is running"
	if ended {
		code, stopped, err := job.Outcome()
		switch {
		case err != nil:
			return Result{Text: text}, err
		case stopped:
			state = "was stopped"
		default:
			state, result.Failed, result.ExitCode = fmt.Sprintf("ended with exit status %d", code), code != 0, &code
		}
	}
	result.Shown = withNotes(text, "job "+job.ID+" "+state)
	result.Text = uncoloured(result.Shown)
	return result, nil
}
