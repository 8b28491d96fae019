// Package agent is the loop: ask the model, run the tools that it calls, repeat.
// It knows no disk and no screen.
package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tmc/langchaingo/llms"
	"golang.org/x/sync/errgroup"

	"freegent/providers/wire"
)

const (
	maxParallelCalls = 8
	// maxShrinks bounds the compactions that one step may ask for.
	maxShrinks = 3
)

// ErrBreak ends a turn that was asked to stop after its step.
var ErrBreak = errors.New("stopped after the step")

// Conversation is the history that the loop reads and adds to.
type Conversation interface {
	// Next returns the next request, and the model to put it to.
	Next(ctx context.Context) (llms.Model, wire.Request, error)
	// Shrink makes room after a request did not fit.
	Shrink(ctx context.Context, overflow *wire.Error) error
	AddReply(reply wire.Reply) error
	// Instruct tells the model something that the user did not say.
	Instruct(text string) error
	// Continues is asked once the model has stopped calling tools. It reports
	// whether it has added something that the model must still answer.
	Continues(ctx context.Context) (bool, error)
}

// Tools answers calls, and adds each result to the conversation. Its errors
// are failures to do that, not failures of a tool.
type Tools interface {
	// Concurrent reports whether calls of the tool may run beside each other.
	Concurrent(tool string) bool
	Run(ctx context.Context, call llms.ToolCall) (result string, err error)
	Refuse(call llms.ToolCall, reason string) error
}

// Loop runs one turn.
type Loop struct {
	Conversation Conversation
	Tools        Tools
	// MaxSteps of zero sets no limit.
	MaxSteps int
	// Breaking reports whether to stop before the next step.
	Breaking func() bool
}

// Run returns when the model has finished, or with the reason why it could
// not. Every call has been given a result by then.
func (l Loop) Run(ctx context.Context) error {
	var repeats repeats
	for step := 1; ; step++ {
		reply, err := l.ask(ctx)
		if err != nil {
			return err
		}
		if calls := reply.Calls(); len(calls) > 0 {
			results, err := l.answer(ctx, calls, reply.Truncated)
			if err != nil {
				return err
			}
			if err := repeats.check(calls, results, l.Conversation); err != nil {
				return err
			}
		} else if reply.Truncated {
			return errors.New("the reply was cut off at the model's output limit: ask it to go on")
		} else if more, err := l.Conversation.Continues(ctx); err != nil || !more {
			return err
		}
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case l.Breaking():
			return ErrBreak
		case step == l.MaxSteps:
			return fmt.Errorf("the turn reached its limit of %d steps: send a message to go on, or raise the max_steps setting", step)
		}
	}
}

func (l Loop) ask(ctx context.Context) (wire.Reply, error) {
	for shrinks := 0; ; shrinks++ {
		model, request, err := l.Conversation.Next(ctx)
		if err != nil {
			return wire.Reply{}, err
		}
		reply, err := wire.Generate(ctx, model, request)
		if err == nil {
			return reply, l.Conversation.AddReply(reply)
		}
		failure, ok := errors.AsType[*wire.Error](err)
		if !ok || failure.Kind != wire.Overflow || shrinks == maxShrinks {
			return reply, err
		}
		if err := l.Conversation.Shrink(ctx, failure); err != nil {
			return reply, err
		}
	}
}

// answer keeps the model's order: only neighbouring calls of concurrent tools
// overlap, so a read that follows a write sees it.
func (l Loop) answer(ctx context.Context, calls []llms.ToolCall, truncated bool) ([]string, error) {
	results := make([]string, len(calls))
	refusal := ""
	if last := calls[len(calls)-1].FunctionCall; truncated && !json.Valid([]byte(last.Arguments)) {
		refusal = "your reply hit the output limit inside a call, so none of its calls ran. Make smaller calls, such as writing a file in parts."
	}
	for from := 0; from < len(calls); {
		to := from + 1
		for to < len(calls) && l.Tools.Concurrent(calls[from].FunctionCall.Name) && l.Tools.Concurrent(calls[to].FunctionCall.Name) {
			to++
		}
		var group errgroup.Group
		group.SetLimit(maxParallelCalls)
		for at := from; at < to; at++ {
			group.Go(func() error {
				return Guard(func() (err error) {
					results[at], err = l.answerOne(ctx, calls[at], refusal)
					return err
				})
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		from = to
	}
	return results, nil
}

func (l Loop) answerOne(ctx context.Context, call llms.ToolCall, refusal string) (string, error) {
	arguments := strings.TrimSpace(call.FunctionCall.Arguments)
	switch {
	case refusal != "":
	case ctx.Err() != nil:
		refusal = "the turn was stopped before this call ran."
	case arguments != "" && !json.Valid([]byte(arguments)):
		refusal = "the arguments are not valid JSON, so nothing ran. Send the call again with one JSON object."
	default:
		return l.Tools.Run(ctx, call)
	}
	return refusal, l.Tools.Refuse(call, refusal)
}
