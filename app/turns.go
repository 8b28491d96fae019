package app

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"freegent/app/protocol"
	"freegent/app/session"
)

// What a message that is sent during a turn does.
const (
	modeFollowup  = "followup"
	modeSteer     = "steer"
	modeCollect   = "collect"
	modeInterrupt = "interrupt"
)

// turns runs one turn or idle-only command at a time, and then what was queued.
type turns struct {
	task *task
	// reporting keeps an older status from overwriting a newer one.
	reporting sync.Mutex

	mu sync.Mutex
	// running is nil while the task is idle.
	running *slot
	// held keeps the queue waiting after a stop, a failure or a restart: its
	// messages were written for a turn that was expected to finish.
	held bool
	// urgent is the queued message to send first, held or not.
	urgent int
	closed bool
}

func newTurns(t *task) *turns { return &turns{task: t, held: true} }

func (ts *turns) mode() string {
	return cmp.Or(ts.task.journal.Choices().QueueMode, ts.task.config.Settings().QueueMode, modeFollowup)
}

// submit stores a message, and returns its id. It starts a turn or joins the queue.
func (ts *turns) submit(message session.Message, mode string) (int, error) {
	ts.lockSettled()
	defer ts.mu.Unlock()
	if ts.closed {
		return 0, errClosed
	}
	if ts.running == nil {
		return ts.start(message)
	}
	message.Joins = mode == modeSteer
	entry, err := ts.task.journal.Append(session.Entry{Kind: session.KindQueue, Message: &message})
	if err != nil {
		return 0, err
	}
	if mode == modeInterrupt {
		ts.hurry(entry.ID)
	}
	ts.publishQueue()
	return entry.ID, nil
}

// resend has a message sent as soon as the running command ends, ahead of the queue.
func (ts *turns) resend(message session.Message) error {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	message.Joins, message.Dequeues = false, nil
	entry, err := ts.task.journal.Append(session.Entry{Kind: session.KindQueue, Message: &message})
	if err == nil {
		ts.urgent = entry.ID
	}
	return err
}

func (ts *turns) occupy(parent context.Context) context.Context {
	ctx, stop := context.WithCancelCause(parent)
	ts.running = &slot{stop: stop, done: make(chan struct{})}
	return ctx
}

func (ts *turns) start(message session.Message) (int, error) {
	t := ts.task
	if err := t.recover(); err != nil {
		return 0, err
	}
	entry, err := t.journal.Append(session.Entry{Kind: session.KindUser, Message: &message})
	if err != nil {
		return 0, err
	}
	ctx := ts.occupy(t.life)
	ts.running.messages = append([]int{entry.ID}, message.Dequeues...)
	ts.held = false
	ts.publishQueue()
	t.showWork("starting")
	go func() {
		result := newTurn(t, entry).run(ctx)
		ts.vacate(&result)
	}()
	return entry.ID, nil
}

// showWork turns the status to working, until the slot is vacated.
func (t *task) showWork(activity string) {
	t.feed.Update(func(s *protocol.Status) {
		s.State, s.TurnStarted, s.Activity = protocol.Working, time.Now(), activity
	})
}

// vacate ends a turn, or with no result a command, and goes on with the queue.
// Clients hear of the end only when the task can take their next command.
func (ts *turns) vacate(result *protocol.TurnResult) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	t, finished := ts.task, ts.running
	defer close(finished.done)
	finished.stop(nil)
	ts.running = nil
	t.feed.Update(func(s *protocol.Status) {
		s.State, s.TurnStarted, s.Activity, s.WaitingUntil, s.Breaking = protocol.InputRequired, time.Time{}, "", time.Time{}, false
	})
	t.refresh()
	if result != nil {
		ts.held = (result.Stopped || finished.stopped) && ts.urgent == 0 || result.Error != nil
		t.feed.EndTurn(*result)
	}
	ts.advance()
	if t.engine.Lasting {
		// Closing waits for this goroutine.
		go t.engine.reconsider(t.family.top)
	}
}

// advance starts the next queued message, if the task is free to.
func (ts *turns) advance() {
	defer ts.publishQueue()
	queue := ts.task.journal.Queue()
	if ts.running != nil || ts.closed {
		return
	}
	urgent := slices.IndexFunc(queue, func(q session.Queued) bool { return q.ID == ts.urgent })
	switch ts.urgent = 0; {
	case urgent >= 0:
		queue = queue[urgent : urgent+1]
	case ts.held || len(queue) == 0:
		return
	case ts.mode() != modeCollect:
		queue = queue[:1]
	}
	if _, err := ts.start(merge(queue)); err != nil {
		ts.held = true
		ts.task.mention(protocol.ItemError, err.Error())
	}
}

func merge(queue []session.Queued) session.Message {
	message := session.Message{Author: queue[0].Author, Report: true}
	var texts []string
	for _, queued := range queue {
		texts = append(texts, queued.Text)
		message.Images = append(message.Images, queued.Images...)
		message.Dequeues = append(message.Dequeues, queued.ID)
		message.Merges = append(message.Merges, queued.Merges...)
		message.Workflow, message.Report = cmp.Or(message.Workflow, queued.Workflow), message.Report && queued.Report
	}
	message.Text = strings.Join(texts, "\n\n")
	return message
}

func (ts *turns) hurry(id int) {
	ts.urgent = id
	if ts.running != nil {
		ts.running.cancel()
	}
	ts.advance()
}
