// Package questions puts questions to whoever is watching a session, one at a time.
package questions

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"freegent/app/protocol"
)

// ErrExpired is returned for a question that nobody answered in time.
var ErrExpired = errors.New("the question expired")

// lastID is shared by all sessions, so that an answer that arrives after its
// client has switched sessions can't settle another question.
var lastID atomic.Int64

// Desk holds a session's pending questions.
type Desk struct {
	// Show is told of the question that is now first, or nil. It must not call the Desk.
	Show func(*protocol.Question)

	mu      sync.Mutex
	pending []*pending
}

type pending struct {
	question protocol.Question
	answer   chan protocol.Answer
}

// Ask waits for the answer. It has one part for each of the question's, or
// none if the user declined.
func (d *Desk) Ask(ctx context.Context, question protocol.Question) (protocol.Answer, error) {
	p := &pending{question: question}
	if expires := p.question.Expires; !expires.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, time.Until(expires), ErrExpired)
		defer cancel()
	}
	p.question.ID, p.answer = strconv.FormatInt(lastID.Add(1), 10), make(chan protocol.Answer, 1)
	d.mu.Lock()
	if d.pending = append(d.pending, p); len(d.pending) == 1 {
		d.Show(&p.question)
	}
	d.mu.Unlock()
	select {
	case answer := <-p.answer:
		return answer, nil
	case <-ctx.Done():
		d.mu.Lock()
		defer d.mu.Unlock()
		d.remove(p)
		return protocol.Answer{}, context.Cause(ctx)
	}
}

func (d *Desk) remove(p *pending) {
	at := slices.Index(d.pending, p)
	if at < 0 {
		return
	}
	switch d.pending = slices.Delete(d.pending, at, at+1); {
	case len(d.pending) == 0:
		d.Show(nil)
	case at == 0:
		d.Show(&d.pending[0].question)
	}
}

// Answer settles the question that is showing.
func (d *Desk) Answer(answer protocol.Answer) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.pending) == 0 || d.pending[0].question.ID != answer.QuestionID {
		return errors.New("that question has already been settled")
	}
	p := d.pending[0]
	if !fits(answer, p.question) {
		return protocol.Usagef("the answer does not fit the question")
	}
	p.answer <- answer
	d.remove(p)
	return nil
}

func fits(answer protocol.Answer, question protocol.Question) bool {
	if len(answer.Parts) != 0 && len(answer.Parts) != len(question.Parts) {
		return false
	}
	for at, part := range answer.Parts {
		asked := question.Parts[at]
		unknown := func(option int) bool { return option < 0 || option >= len(asked.Options) }
		if slices.ContainsFunc(part.Chosen, unknown) || len(part.Chosen) > 1 && !asked.Multi {
			return false
		}
	}
	return true
}

// AnswerWithMessage reports whether text has settled a question of the agent's.
func (d *Desk) AnswerWithMessage(text string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.pending) == 0 || !d.pending[0].question.ByMessage {
		return false
	}
	p := d.pending[0]
	parts := make([]protocol.AnswerPart, len(p.question.Parts))
	parts[0].Text = text
	p.answer <- protocol.Answer{QuestionID: p.question.ID, Parts: parts}
	d.remove(p)
	return true
}

// Confirm asks a question with two options, and reports whether the user chose yes.
func (d *Desk) Confirm(ctx context.Context, title, text, yes, no string) (bool, error) {
	answer, err := d.Ask(ctx, protocol.Question{Title: title, Parts: []protocol.QuestionPart{{Text: text, Options: []string{yes, no}}}})
	return len(answer.Parts) > 0 && slices.Contains(answer.Parts[0].Chosen, 0), err
}
