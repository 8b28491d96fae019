package app

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/tmc/langchaingo/llms"

	"freegent/app/agent"
	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/providers/wire"
)

// turn is a message and all that follows it. It is the agent loop's
// Conversation, and in calls.go its Tools.
type turn struct {
	task    *task
	message *session.Message
	result  protocol.TurnResult
	stream  *stream
	check   check
	// asked is when the latest request was made.
	asked time.Time
	// instructed holds the instructions that this step has added.
	instructed sync.Map
}

func newTurn(t *task, message *session.Entry) *turn {
	tn := &turn{task: t, message: message.Message, stream: &stream{task: t}}
	if tn.took(message.Message.Dequeues); len(message.Message.Dequeues) == 0 {
		tn.took([]int{message.ID})
	}
	return tn
}

func (tn *turn) took(messages []int) {
	for _, id := range messages {
		tn.result.MessageIDs = append(tn.result.MessageIDs, session.ItemID(id))
	}
}

func (tn *turn) run(ctx context.Context) protocol.TurnResult {
	t, started, used := tn.task, time.Now(), tn.task.journal.Totals().Usage
	t.recorder().beginTurn()
	err := t.guard(func() error { return tn.work(ctx) })
	t.turns.windDown()
	stopped := err != nil && ctx.Err() != nil
	// What was streamed has been read, so the model must know of it too.
	if text := tn.stream.text(); text != "" && stopped {
		if _, err := t.journal.Append(session.Entry{ID: tn.stream.id, Kind: session.KindReply, Reply: session.TextReply(text)}); err != nil {
			t.mention(protocol.ItemError, err.Error())
		}
	}
	tn.stream.end()
	switch {
	case stopped:
		tn.result.Stopped = true
		t.notify(protocol.ItemNotice, "Stopped.")
	case errors.Is(err, agent.ErrBreak):
		tn.result.Stopped = true
		t.notify(protocol.ItemNotice, "Stopped after the step. Send a message to go on.")
	case err != nil:
		tn.fail(err)
	}
	t.mentionInterruptedWorkflow()

	tn.result.Files, tn.result.Denied = t.recorder().endTurn(), t.takeDenied()
	tn.result.Usage = t.journal.Totals().Usage.Minus(used)
	tn.result.Millis = time.Since(started).Milliseconds()
	if _, err = t.journal.Append(session.Entry{Kind: session.KindTurnEnd, TurnEnd: &session.TurnEnd{Millis: tn.result.Millis, Files: tn.result.Files}}); err == nil {
		err = t.journal.Sync()
	}
	if err != nil && tn.result.Error == nil {
		tn.fail(err)
	}
	t.log.Info("turn ended", "steps", tn.result.Steps, "ms", tn.result.Millis, "stopped", tn.result.Stopped)
	return tn.result
}

func (tn *turn) work(ctx context.Context) error {
	t := tn.task
	if err := t.ensureCopy(ctx); err != nil {
		return err
	}
	if err := tn.takeInOrphans(ctx); err != nil {
		return err
	}
	clashed, err := tn.takeInSubtasks(ctx)
	if err != nil || tn.message.Report && !clashed {
		return err
	}
	if err := t.bounds.beginTurn(ctx); err != nil {
		return err
	}
	t.family.servers.await(ctx, t)
	if err := t.equip(); err != nil {
		return err
	}
	t.refresh()
	if ran, err := tn.runAnyWorkflow(ctx); ran {
		return err
	}
	return tn.loop(ctx)
}

func (tn *turn) loop(ctx context.Context) error {
	t := tn.task
	return agent.Loop{Conversation: tn, Tools: tn, MaxSteps: t.config.Settings().MaxSteps, Breaking: t.turns.breaking}.Run(ctx)
}

func (tn *turn) fail(err error) {
	failure := &protocol.Error{Kind: protocol.ErrorFailed, Message: tn.task.project.masker.Mask(err.Error())}
	if model, ok := errors.AsType[*wire.Error](err); ok {
		failure.Kind = string(model.Kind)
	} else if known, ok := errors.AsType[*protocol.Error](err); ok {
		failure.Kind = known.Kind
	}
	tn.result.Error = failure
	tn.task.notify(protocol.ItemError, failure.Message)
	// The message may quote the chat.
	tn.task.log.Error("turn failed", "kind", failure.Kind)
}

// request returns a request whose only message is the system prompt.
func (t *task) request() wire.Request {
	kit := t.kit.Load()
	return wire.Request{Messages: []llms.MessageContent{kit.system}, Tools: kit.offered, Effort: t.effort(), CacheKey: t.journal.ID()}
}

// Next implements agent.Conversation.
func (tn *turn) Next(ctx context.Context) (llms.Model, wire.Request, error) {
	t := tn.task
	if _, err := tn.takeSteering(); err != nil {
		return nil, wire.Request{}, err
	}
	if t.kit.Load().serverChanges != t.family.servers.changes.Load() || t.browser.arrived(t) {
		if err := t.equip(); err != nil {
			return nil, wire.Request{}, err
		}
	}
	tn.instructed.Clear()
	request := t.request()
	model, err := t.model.prepare(ctx, request)
	if err != nil {
		return nil, request, err
	}
	request.Messages = slices.Concat(request.Messages, t.journal.Context().Messages)
	request.Stream, tn.asked = tn.stream.begin(), time.Now()
	t.setActivity("waiting for the model")
	return model, request, nil
}

func (tn *turn) takeSteering() (bool, error) {
	taken, err := tn.task.turns.takeSteering()
	tn.took(taken)
	return len(taken) > 0, err
}

// Shrink implements agent.Conversation.
func (tn *turn) Shrink(ctx context.Context, overflow *wire.Error) error {
	return tn.task.model.shrink(ctx, tn.task.request(), overflow)
}

// AddReply implements agent.Conversation.
func (tn *turn) AddReply(from wire.Reply) error {
	t, reply := tn.task, session.NewReply(from)
	reply.Millis = time.Since(tn.asked).Milliseconds()
	rate := tn.stream.finish(reply.Usage.Output)
	_, err := t.journal.Append(session.Entry{ID: tn.stream.id, Kind: session.KindReply, Reply: reply})
	tn.stream.end()
	if err != nil {
		return err
	}
	tn.result.Steps++
	tn.result.Final = reply.Text()
	if from.Warning != "" {
		t.notify(protocol.ItemWarning, from.Warning)
	}
	if rate > 0 {
		t.feed.Update(func(s *protocol.Status) { s.Rate = rate })
	}
	t.refresh()
	return nil
}

// Instruct implements agent.Conversation.
func (tn *turn) Instruct(text string) error {
	_, err := tn.task.journal.Append(session.Entry{Kind: session.KindInstruction, Text: text})
	return err
}

// Continues implements agent.Conversation.
func (tn *turn) Continues(ctx context.Context) (bool, error) {
	if steered, err := tn.takeSteering(); steered || err != nil {
		return steered, err
	}
	if tn.result.Final == "" && tn.result.Steps == 1 {
		tn.task.notify(protocol.ItemWarning, "The model's reply was empty.")
	}
	return tn.runCheck(ctx)
}
