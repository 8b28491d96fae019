package app

import (
	"context"
	"errors"
	"fmt"

	"freegent/app/protocol"
)

var errStopped = errors.New("stopped by the user")

// slot is held by the one turn or idle-only command that a task is running.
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
