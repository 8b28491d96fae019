package rewind

import (
	"context"
	"sync"
)

const doubtQuestion = "changed while a command waited for your answer, by it or by you"

// questions are those that running commands have put to the user.
type questions struct {
	sync.Mutex
	open int
	// split ends a stretch of the running command with a checkpoint, if one is running.
	split func()
}

// WhileAsking calls wait, in which a command waits for the user. They may edit
// files meanwhile, so what changes then is not taken for the command's without
// asking. Any goroutine may call it, and several may at once.
func (h *History) WhileAsking(wait func()) {
	count := func(step int) {
		h.questions.Lock()
		defer h.questions.Unlock()
		if h.questions.split != nil && min(h.questions.open, h.questions.open+step) == 0 {
			h.questions.split()
		}
		h.questions.open += step
	}
	count(+1)
	defer count(-1)
	wait()
}

// runCommand runs change, and returns the doubt about its last stretch. The
// caller holds mu, so questions work on its behalf. Overlapped reports whether
// another session was at work since it was last called.
func (h *History) runCommand(change func() error, overlapped func() bool) (doubt string, err error) {
	h.questions.Lock()
	h.questions.split = func() {
		// After a failure the stretch goes on, and so does the doubt about it.
		if overlapped() {
			doubt = doubtOverlap
		} else if h.questions.open > 0 {
			doubt = doubtQuestion
		}
		if _, err := h.endCall(func(record *filesRecord) { record.Doubt = doubt }); err != nil {
			return
		}
		doubt = ""
		if err := h.beginCall(context.Background(), nil); err != nil {
			h.warn("Rewind does not cover the rest of this command: " + explain(err).Error())
		}
	}
	h.questions.Unlock()
	err = h.beatDuring(change)
	h.questions.Lock()
	defer h.questions.Unlock()
	if h.questions.split = nil; h.questions.open > 0 {
		doubt = doubtQuestion
	}
	return doubt, err
}
