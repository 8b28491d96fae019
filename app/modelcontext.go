package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tmc/langchaingo/llms"

	"freegent/app/compaction"
	"freegent/app/protocol"
	"freegent/app/session"
	"freegent/app/tasks"
	"freegent/providers"
	"freegent/providers/wire"
)

// smallContext fits any window that can be worked in. Past it, a server is
// asked for its window if that is not known.
const smallContext = 2500

// prepare compacts the journal's context if it would not fit after request,
// which holds the system message and the tools, and returns the model to ask.
func (m *modelChoice) prepare(ctx context.Context, request wire.Request) (llms.Model, error) {
	m.followSettings()
	reading := m.meter.Read(request, m.task.journal.Context())
	if reading.Tokens > smallContext {
		m.models.LearnWindow(ctx)
	}
	m.updateWindow()
	if window := m.models.Window(); reading.Full(window) {
		err := m.compact(ctx, compaction.Job{Request: request, Window: window})
		if err != nil && !errors.Is(err, compaction.ErrNothingToDrop) {
			return nil, err
		}
	}
	return m.models.Model(rotationLog{m.task, "waiting for the model"})
}

// shrink is prepare after the server has said that the context does not fit.
func (m *modelChoice) shrink(ctx context.Context, request wire.Request, overflow *wire.Error) error {
	if overflow.Window > 0 {
		m.models.LimitWindow(overflow.Window)
	} else {
		m.models.LearnWindow(ctx)
	}
	window := cmp.Or(overflow.Window, m.updateWindow())
	if window == 0 {
		// All that is known is that it is smaller than this request.
		m.models.LimitWindow(max(m.meter.Read(request, m.task.journal.Context()).Tokens, compaction.LeastWindow))
	}
	err := m.compact(ctx, compaction.Job{Request: request, Window: window, Overflowed: true})
	if errors.Is(err, compaction.ErrNothingToDrop) {
		return &wire.Error{Kind: wire.Overflow, Message: overflow.Message + " (there is no history to drop: the model needs a larger context window)"}
	}
	return err
}

// updateWindow looks up the window that the status shows.
func (m *modelChoice) updateWindow() int {
	window := m.models.NamedWindow()
	m.window.Store(int64(window))
	return window
}

// resultLimit is the size in bytes of a tool result that takes about a quarter
// of the window, or zero while that is unknown.
func (m *modelChoice) resultLimit() int {
	m.models.LearnWindow(m.task.life)
	return m.updateWindow()
}

// compact completes job from the journal, runs it and stores the result.
func (m *modelChoice) compact(ctx context.Context, job compaction.Job) (err error) {
	t := m.task
	if job.Model, err = m.models.Model(rotationLog{t, "compacting"}); err != nil {
		return err
	}
	job.History, job.Branch = t.journal.Context(), t.journal.Branch()
	plan, _ := t.journal.Plan()
	job.Plan = tasks.Checklist(plan)
	job.Reading = m.meter.Read(job.Request, job.History)
	t.setActivity("compacting")
	result, err := job.Run(ctx)
	if err != nil {
		return err
	}
	if _, err := t.journal.Append(session.Entry{Kind: session.KindCompaction, Compaction: result.Compaction}); err != nil {
		return err
	}
	for _, warning := range result.Warnings {
		t.notify(protocol.ItemWarning, warning)
	}
	t.log.Info("compacted", "tokens", job.Reading.Tokens, "window", job.Window, "overflowed", job.Overflowed)
	t.refresh()
	return nil
}

func (t *task) compactNow(ctx context.Context, _ protocol.Command) (protocol.Reply, error) {
	m, request := t.model, t.request()
	before := m.meter.Read(request, t.journal.Context())
	t.showWork("compacting")
	switch err := m.compact(ctx, compaction.Job{Request: request, Window: m.models.Window(), Asked: true}); {
	case errors.Is(err, compaction.ErrNothingToDrop):
		return say("There is nothing to compact yet.")
	case err != nil && ctx.Err() != nil:
		return say("Stopped. The history is as it was.")
	case err != nil:
		return protocol.Reply{}, fmt.Errorf("there is no summary, and the history is as it was: %w", err)
	}
	if err := t.journal.Sync(); err != nil {
		return protocol.Reply{}, err
	}
	return say("Compacted from %d tokens to about %d.", before.Tokens, m.meter.Read(request, t.journal.Context()).Tokens)
}

func (t *task) describeContext(ctx context.Context, _ protocol.Command) (protocol.Reply, error) {
	m, request, history := t.model, t.request(), t.journal.Context()
	m.models.LearnWindow(ctx)
	return say("%s", compaction.Describe(request, history, m.meter.Read(request, history), m.updateWindow()))
}

// rotationLog shows what the rotation does in the task's log and status.
type rotationLog struct {
	task *task
	// activity is what the request is for.
	activity string
}

func (l rotationLog) Notice(text string) { l.task.notify(protocol.ItemWarning, text) }

func (l rotationLog) Waiting(until time.Time, reason string) {
	l.task.feed.Update(func(s *protocol.Status) { s.WaitingUntil, s.Activity = until, cmp.Or(reason, l.activity) })
}

func (l rotationLog) Turning(providers.Choice) {
	m := l.task.model
	if name := m.models.Name(); name != l.task.feed.Status().Model {
		l.task.log.Info("rotating", "model", name)
		window := m.updateWindow()
		l.task.feed.Update(func(s *protocol.Status) { s.Model, s.Window = name, window })
	}
}
