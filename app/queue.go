package app

import (
	"context"
	"slices"
	"strconv"

	"freegent/app/protocol"
	"freegent/app/session"
)

func (ts *turns) showQueue() {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.publishQueue()
}

func (ts *turns) publishQueue() {
	var shown []protocol.QueuedMessage
	for at, queued := range ts.task.journal.Queue() {
		when := "after this turn"
		switch {
		case queued.ID == ts.urgent:
			when = "now"
		case ts.running == nil:
			when = "on hold: /queue " + strconv.Itoa(at+1) + " sends it"
		case queued.Joins:
			when = "before the next request"
		case ts.mode() == modeCollect:
			when = "together, after this turn"
		}
		shown = append(shown, protocol.QueuedMessage{ID: session.ItemID(queued.ID), Text: session.Title(queued.Text), When: when, Held: ts.running == nil && queued.ID != ts.urgent})
	}
	ts.task.feed.Update(func(s *protocol.Status) { s.Queue = shown })
}

// takeSteering moves the messages that join the running turn into the conversation.
func (ts *turns) takeSteering() (taken []int, _ error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	for _, queued := range ts.task.journal.Queue() {
		if queued.Joins && queued.ID != ts.urgent {
			queued.Dequeues = []int{queued.ID}
			if _, err := ts.task.journal.Append(session.Entry{Kind: session.KindUser, Message: &queued.Message}); err != nil {
				return nil, err
			}
			taken = append(taken, queued.ID)
		}
	}
	if len(taken) > 0 {
		ts.running.messages = append(ts.running.messages, taken...)
		ts.publishQueue()
	}
	return taken, nil
}

// withQueued calls change on the queued message that the user numbered.
func (ts *turns) withQueued(number string, change func(session.Queued) error) (protocol.Reply, error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	queue := ts.task.journal.Queue()
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > len(queue) {
		return protocol.Reply{}, protocol.Usagef("there is no queued message %s: the queue has %s", number, protocol.Count(len(queue), "message"))
	}
	defer ts.publishQueue()
	return protocol.Reply{}, change(queue[n-1])
}

func isNumber(text string) bool {
	_, err := strconv.Atoi(text)
	return err == nil
}

func (t *task) queue(_ context.Context, command protocol.Command) (protocol.Reply, error) {
	if isNumber(command.Text) {
		return t.turns.withQueued(command.Text, func(queued session.Queued) error {
			queued.Joins = false
			if _, err := t.journal.Append(session.Entry{Kind: session.KindQueue, To: queued.ID, Message: &queued.Message}); err != nil {
				return err
			}
			if t.turns.running == nil {
				t.turns.hurry(queued.ID)
			}
			return nil
		})
	}
	if command.Text != "" {
		mode, err := oneOf("/queue", command.Text, modeFollowup, modeSteer, modeCollect, modeInterrupt)
		if err == nil {
			err = t.journal.Choose(func(c *session.Choices) { c.QueueMode = mode })
		}
		if err != nil {
			return protocol.Reply{}, err
		}
		t.turns.showQueue()
	}
	mode := t.turns.mode()
	return say("Queue mode: %s. A message sent during a turn %s.", mode, map[string]string{
		modeFollowup:  "waits for its own turn",
		modeSteer:     "joins before the next request",
		modeCollect:   "merges with the others into one turn",
		modeInterrupt: "stops the turn and runs",
	}[mode])
}

func (c *conn) steer(ctx context.Context, t *task, command protocol.Command) (protocol.Reply, error) {
	if command.Text == "" {
		return protocol.Reply{}, protocol.Usagef("/steer takes the number of a queued message, or text to add to the turn")
	}
	if !isNumber(command.Text) {
		return c.submit(ctx, t, session.Message{Text: command.Text}, modeSteer)
	}
	return t.turns.withQueued(command.Text, func(queued session.Queued) error {
		t.turns.hurry(queued.ID)
		return nil
	})
}

// stop returns once the turn has ended, so that an idle-only command can follow it.
// A sub-task that has a window of its own is stopped from there.
func (t *task) stop(ctx context.Context, _ protocol.Command) (protocol.Reply, error) {
	return stopAll(ctx, slices.DeleteFunc(t.family.from(t), func(member *task) bool {
		for member != t && !member.window.Load() {
			member = member.parent
		}
		return member != t
	}))
}

func stopAll(ctx context.Context, members []*task) (protocol.Reply, error) {
	var ending []<-chan struct{}
	for _, member := range members {
		if done, wasRunning := member.turns.stop(); wasRunning {
			ending = append(ending, done)
		}
	}
	if len(ending) == 0 {
		return say("No turn is running.")
	}
	for _, done := range ending {
		select {
		case <-done:
		case <-ctx.Done():
			return protocol.Reply{}, context.Cause(ctx)
		}
	}
	return protocol.Reply{}, nil
}

func (t *task) withdraw(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	done, err := t.turns.withdraw(func(id int) bool { return session.ItemID(id) == command.Text })
	if done != nil {
		select {
		case <-done:
		case <-ctx.Done():
			err = context.Cause(ctx)
		}
	}
	return protocol.Reply{}, err
}

// withdraw returns a channel only if it has stopped a turn, which closes when that has ended.
func (ts *turns) withdraw(meant func(id int) bool) (<-chan struct{}, error) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.running != nil && slices.ContainsFunc(ts.running.messages, meant) {
		ts.running.cancel()
		return ts.running.done, nil
	}
	for _, queued := range ts.task.journal.Queue() {
		if meant(queued.ID) {
			defer ts.publishQueue()
			_, err := ts.task.journal.Append(session.Entry{Kind: session.KindUnqueue, To: queued.ID})
			return nil, err
		}
	}
	return nil, nil
}

func (t *task) breakAfterStep(context.Context, protocol.Command) (protocol.Reply, error) {
	if !t.turns.askToBreak() {
		return say("No turn is running.")
	}
	return protocol.Reply{}, nil
}
