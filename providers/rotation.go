package providers

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"freegent/providers/wire"
)

// Rotation is the one layer that retries. It puts a request to the first of
// its models that is not cooling down, until one answers or none can.
type Rotation struct {
	// Choices are in order of preference. There is at least one.
	Choices []Choice
	// Replaced, once closed, ends any wait with ErrReplaced.
	Replaced <-chan struct{}
	Health   *Health
	// Ask makes one attempt.
	Ask      func(ctx context.Context, choice Choice, request wire.Request) (wire.Reply, error)
	Patience Patience
	Observer Observer
}

// ErrReplaced means that the request is for another Rotation now.
var ErrReplaced = errors.New("another model was chosen")

// Observer is told what a rotation does, on the goroutine of the request.
type Observer interface {
	// Notice is a line for the log.
	Notice(text string)
	// Turning names the model that is to be asked next.
	Turning(choice Choice)
	// Waiting starts a countdown, or with a zero time ends it.
	Waiting(until time.Time, reason string)
}

// maxBrokenReplies bounds the replies of one model that are paid for and then
// break off, in one step.
const maxBrokenReplies = 8

// maxTooLarge is how often a request may be refused as more than a minute's
// allowance of tokens before it is clear that no wait will help.
const maxTooLarge = 3

// candidate is how a model has fared in this step.
type candidate struct {
	Choice
	coolDown
	failure *wire.Error
	// since is when failures of the present kind began.
	since            time.Time
	broken, tooLarge int
	out              bool
}

// Next returns the model that a request would go to now.
func (r Rotation) Next() Choice {
	if len(r.Choices) == 1 {
		return r.Choices[0]
	}
	return pick(r.candidates()).Choice
}

func (r Rotation) candidates() []*candidate {
	all := make([]*candidate, len(r.Choices))
	for i, choice := range r.Choices {
		c := &candidate{Choice: choice, coolDown: r.Health.get(choice)}
		// A guess from an earlier step is no reason to wait: the user may
		// have put things right since.
		if !c.asked() {
			c.Retry = time.Time{}
		}
		all[i] = c
	}
	return all
}

// pick returns the first candidate that is not cooling, else the one that may
// be asked soonest, else nil.
func pick(all []*candidate) *candidate {
	now := time.Now()
	var soonest *candidate
	for _, c := range all {
		switch {
		case c.out:
		case !c.Until.After(now):
			return c
		case soonest == nil || c.Retry.Before(soonest.Retry):
			soonest = c
		}
	}
	return soonest
}

// Generate answers one request. As a wire.Func, it is an llms.Model.
func (r Rotation) Generate(ctx context.Context, request wire.Request) (wire.Reply, error) {
	all := r.candidates()
	for _, c := range all {
		c.since = time.Now()
		if c.Retry.Sub(c.since) > r.patience(c) {
			c.out, c.failure = true, &wire.Error{Kind: c.Kind, Message: "still cooling down (" + string(c.Kind) + ")"}
		}
	}
	streamed := false
	request.Stream = watch(request.Stream, &streamed)
	var failed *candidate
	var told string
	for c := pick(all); c != nil; c = pick(all) {
		// The same failure is told once, and one that is about to be final not at all.
		quiet := failed == c && (c.failure.Message == told || r.patience(c) <= r.Patience.Absent)
		switch {
		case failed != nil && !quiet, failed == nil && time.Until(c.Retry) > 0:
			r.Observer.Notice(describe(failed, c))
		case failed == nil && c != all[0] && !r.Health.hasMet(all[0].Choice):
			r.Observer.Notice(fmt.Sprintf("%s is cooling down (%s), so %s stands in.", all[0].Name(), all[0].Kind, c.Name()))
		}
		if failed != nil {
			told = failed.failure.Message
		}
		r.Observer.Turning(c.Choice)
		if err := r.wait(ctx, c); err != nil {
			return wire.Reply{}, err
		}
		started := time.Now()
		reply, err := r.Ask(ctx, c.Choice, request)
		if err == nil {
			r.Health.noteAnswer(c.Provider)
			if c.Streak > 0 {
				r.Health.Forgive(c.Choice)
			}
			return reply, nil
		}
		failure, ok := errors.AsType[*wire.Error](err)
		if !ok || ctx.Err() != nil {
			return wire.Reply{}, err
		}
		if streamed {
			streamed = false
			c.broken++
			if request.Stream.Restart != nil {
				request.Stream.Restart()
			}
		}
		if failure.Kind == wire.RateLimit && failure.Status == http.StatusRequestEntityTooLarge {
			if c.tooLarge++; c.tooLarge == maxTooLarge {
				r.Health.Forgive(c.Choice)
				failure = asOverflow(failure)
			}
		}
		// Only a stand-in is passed over for refusing: the user must learn
		// that the model of their choice does.
		if failure.Kind == wire.Overflow || failure.Kind == wire.Refused && c == all[0] {
			c.failure = failure
			return wire.Reply{}, giveUp([]*candidate{c})
		}
		r.noteFailure(c, failure, started)
		failed = c
	}
	return wire.Reply{}, giveUp(all)
}

func (r Rotation) noteFailure(c *candidate, failure *wire.Error, started time.Time) {
	if c.failure == nil || c.failure.Kind != failure.Kind {
		// A stall may take longer than all our patience, and still earns another try.
		if c.since = time.Now(); failure.Kind == wire.Unreachable {
			c.since = started
		}
	}
	streak := c.Streak
	if c.failure == nil && len(r.Choices) == 1 {
		streak = 0
	}
	c.failure, c.coolDown = failure, r.Health.noteFailure(c.Choice, failure, streak, time.Since(started))
	c.out = !passes(failure) || c.broken >= maxBrokenReplies || c.Retry.Sub(c.since) > r.patience(c)
}

func (r Rotation) wait(ctx context.Context, c *candidate) error {
	if time.Until(c.Retry) > 0 {
		r.Observer.Waiting(c.Retry, fmt.Sprintf("waiting for %s (%s)", c.Name(), c.Kind))
		defer r.Observer.Waiting(time.Time{}, "")
	}
	// Timers stand still while the machine sleeps, and the server's clock does not.
	for left := time.Until(c.Retry); left > 0; left = time.Until(c.Retry) {
		select {
		case <-time.After(min(left, time.Minute)):
		case <-r.Replaced:
			return ErrReplaced
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// watch makes stream set streamed when anything arrives.
func watch(stream wire.Stream, streamed *bool) wire.Stream {
	wrap := func(receive func(string)) func(string) {
		return func(delta string) {
			*streamed = true
			if receive != nil {
				receive(delta)
			}
		}
	}
	stream.Text, stream.Reasoning = wrap(stream.Text), wrap(stream.Reasoning)
	return stream
}
