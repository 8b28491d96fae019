package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

var errStopped = errors.New("stopped by the user")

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

type slot struct {
	stop     context.CancelCauseFunc
	done     chan struct{}
	breaking bool
	// messages are the ids of those that the turn has taken.
	messages []int
	// ending is set once nothing is left but tidying up.
	ending bool
	// stopped is also set by a stop that came too late to cut the turn short.
	stopped bool
}

func (s *slot) cancel() {
	s.ending, s.stopped = true, true
	s.stop(errStopped)
}

// lockSettled locks mu after any turn that is ending has ended. To a user who
// has seen its last words or stopped it, that turn is over.
func (ts *turns) lockSettled() {
	for ts.mu.Lock(); ts.running != nil && ts.running.ending; ts.mu.Lock() {
		done := ts.running.done
		ts.mu.Unlock()
		<-done
	}
}

func (ts *turns) settle() {
	ts.lockSettled()
	defer ts.mu.Unlock()
}

func (ts *turns) windDown() {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.running.ending = true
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

func busyError(command string) error {
	if command == protocol.RestorePoint {
		command = "history"
	}
	return &protocol.Error{Kind: protocol.ErrorBusy, Message: fmt.Sprintf("/%s can't run during a turn: wait for it to end, or /stop it", command)}
}

func (ts *turns) busy() bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.running != nil
}

// whileIdle runs a command that no turn may overlap. Messages queue meanwhile.
func (ts *turns) whileIdle(ctx context.Context, command string, run func(context.Context) error) error {
	ts.lockSettled()
	if ts.running != nil {
		ts.mu.Unlock()
		return busyError(command)
	}
	return ts.runInSlot(ctx, run)
}

// onceIdle is whileIdle for work that would rather wait than be refused.
func (ts *turns) onceIdle(ctx context.Context, run func(context.Context) error) error {
	for ts.mu.Lock(); ts.running != nil; ts.mu.Lock() {
		done := ts.running.done
		ts.mu.Unlock()
		select {
		case <-done:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return ts.runInSlot(ctx, run)
}

// runInSlot is entered with mu held and the slot free, and releases mu.
func (ts *turns) runInSlot(ctx context.Context, run func(context.Context) error) error {
	if ts.closed {
		ts.mu.Unlock()
		return errClosed
	}
	ctx = ts.occupy(ctx)
	ts.held = ts.held && len(ts.task.journal.Queue()) > 0
	ts.mu.Unlock()
	defer ts.vacate(nil)
	return run(ctx)
}

// stop cancels what is running, and returns a channel that closes when it has ended.
func (ts *turns) stop() (done <-chan struct{}, wasRunning bool) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.running == nil {
		return nil, false
	}
	ts.running.cancel()
	return ts.running.done, true
}

func (ts *turns) askToBreak() bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.running != nil {
		ts.running.breaking = true
		ts.task.feed.Update(func(s *protocol.Status) { s.Breaking = true })
	}
	return ts.running != nil
}

func (ts *turns) breaking() bool {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return ts.running.breaking
}

func (ts *turns) close() {
	ts.mu.Lock()
	ts.closed = true
	ts.mu.Unlock()
	if done, ok := ts.stop(); ok {
		<-done
	}
}
