// Package headless runs one turn for a script: it sends the message, follows
// the events until that message's turn has ended, and sums the turn up.
package headless

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"freegent/app/protocol"
)

// stopPatience is how long a gateway that has gone silent can hold up a timeout or a signal.
const stopPatience = 5 * time.Second

var (
	errSilent  = errors.New("the engine did not confirm the stop, so the turn may still be running")
	errStopped = &protocol.Error{Kind: "stopped", Message: "the turn was stopped by another client of the session before it finished"}
	errDropped = &protocol.Error{Kind: "stopped", Message: "another client of the session dropped the message from the queue"}
)

// Script is what to run, and who hears of it.
type Script struct {
	Options protocol.Options
	Message string
	// Say gets the lines for standard error, not yet cleaned for a terminal.
	Say func(line string)
	// Events, if set, gets every event. If it fails, the turn is stopped.
	Events func([]protocol.Event) error
}

// Result is as much as is known of a run, also of one that failed.
type Result struct {
	// Status is the latest of the session, and zero if none was opened.
	Status protocol.Status
	// Turn is nil unless the turn was seen to end.
	Turn *protocol.TurnResult
}

// Run returns no error only if the turn ran to its end. When ctx ends, it stops
// the turn, which a gateway would otherwise go on with, and returns the cause.
func Run(ctx context.Context, engine protocol.Engine, script Script) (Result, error) {
	conn, err := engine.Connect(ctx, script.Options)
	if err != nil {
		return Result{}, cmp.Or(context.Cause(ctx), err)
	}
	defer conn.Close()
	r := &run{Script: script, conn: conn, progress: progress{say: script.Say}}
	ctx, r.abort = context.WithCancelCause(ctx)
	defer r.abort(nil)

	err = r.sendAndFollow(ctx)
	switch turn := r.result.Turn; {
	case turn != nil && turn.Error != nil:
		err = turn.Error
	case turn != nil && !turn.Stopped:
		err = r.unwritten
	case turn != nil:
		err = cmp.Or[error](context.Cause(ctx), errStopped)
	case errors.Is(err, errSilent):
		r.Say(err.Error())
		fallthrough
	default:
		err = cmp.Or(context.Cause(ctx), err)
	}
	return r.result, err
}

type run struct {
	Script
	conn     protocol.Conn
	abort    context.CancelCauseFunc
	progress progress
	result   Result
	// unwritten is why Events failed.
	unwritten error

	messageID string
	// queued is set once the message has been seen waiting, and taken once it is in the chat.
	queued, taken bool
}

func (r *run) sendAndFollow(ctx context.Context) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	// What is needed to stop the turn outlasts ctx by a little.
	patient, giveUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer giveUp(nil)
	defer context.AfterFunc(ctx, func() { time.AfterFunc(stopPatience, func() { giveUp(errSilent) }) })()

	sent, err := r.conn.Do(patient, protocol.Command{Name: protocol.Send, Text: r.Message})
	if err != nil {
		// The pending events name the session.
		giveUp(nil)
		r.drain(patient)
		return err
	}
	r.messageID = sent.MessageID

	// The stop has a goroutine of its own, as this one may be stuck writing to a full pipe.
	following, stopped := context.WithCancelCause(patient)
	defer stopped(nil)
	defer context.AfterFunc(ctx, func() {
		if _, err := r.conn.Do(patient, protocol.Command{Name: protocol.Withdraw, Text: sent.MessageID}); err != nil {
			stopped(errSilent)
		}
		stopped(nil)
	})()
	for r.result.Turn == nil {
		events, err := r.conn.Next(following)
		if err != nil {
			r.drain(following)
			return cmp.Or(context.Cause(following), err)
		}
		if r.take(events); r.result.Turn == nil && ctx.Err() == nil {
			if err := r.watchQueue(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// drain takes what is pending, given a context or a connection that has ended.
func (r *run) drain(ctx context.Context) {
	if events, err := r.conn.Next(ctx); err == nil {
		r.take(events)
	}
}

// take ignores what follows the turn's end, which belongs to other turns.
func (r *run) take(events []protocol.Event) {
	for at, event := range events {
		if event.Status != nil {
			r.result.Status = *event.Status
		}
		r.progress.report(event, r.result.Status.Screen.Verbose)
		if r.queued {
			r.taken = r.taken || r.isTakenIn(event)
		}
		r.queued = r.queued || event.Status != nil && r.placeInQueue() >= 0
		if event.Turn != nil && slices.Contains(event.Turn.MessageIDs, r.messageID) {
			r.result.Turn, events = event.Turn, events[:at+1]
			break
		}
	}
	if r.Events != nil && r.unwritten == nil {
		if r.unwritten = r.Events(events); r.unwritten != nil {
			r.abort(r.unwritten)
		}
	}
}

// isTakenIn goes by the text, since a queued message enters the chat under a new id, and maybe merged.
func (r *run) isTakenIn(event protocol.Event) bool {
	holds := func(item protocol.Item) bool {
		return item.Kind == protocol.ItemUser && strings.Contains(item.Text, r.Message)
	}
	return event.Item != nil && holds(*event.Item) || slices.ContainsFunc(event.Items, holds)
}

func (r *run) placeInQueue() int {
	return slices.IndexFunc(r.result.Status.Queue, func(queued protocol.QueuedMessage) bool { return queued.ID == r.messageID })
}

// watchQueue keeps a script from waiting for ever behind another client's turn.
func (r *run) watchQueue(ctx context.Context) error {
	place := r.placeInQueue()
	switch {
	case place < 0 && r.queued && !r.taken:
		return errDropped
	case place < 0:
	case r.result.Status.Queue[place].Held:
		// The turn that failed or was stopped is nothing to this message. If
		// the queue has changed meanwhile, the next status says so.
		_, _ = r.conn.Do(ctx, protocol.Command{Name: "queue", Text: strconv.Itoa(place + 1)})
	default:
		r.progress.once("the session is busy: the message waits for its turn")
	}
	return nil
}
