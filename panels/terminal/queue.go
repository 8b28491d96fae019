package terminal

import (
	"os"
	"sync"
	"time"
)

// lazyFrame is the least time between frames that only lazy posts ask for.
const lazyFrame = 50 * time.Millisecond

// queue carries work to Run's goroutine in order. It wakes that goroutine by
// moving the deadline of its read, so any number of posts cost one wake-up.
type queue struct {
	device *os.File

	mu        sync.Mutex
	posted    []func()
	deadline  time.Time
	lastFrame time.Time
}

// Post runs work on Run's goroutine and draws a frame. It never blocks.
func (q *queue) Post(work func()) { q.post(work, 0) }

// PostLazily is Post for streamed text, which may wait a moment to share a frame.
func (q *queue) PostLazily(work func()) { q.post(work, lazyFrame) }

func (q *queue) post(work func(), gap time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.posted = append(q.posted, work)
	q.advance(q.lastFrame.Add(gap))
}

// wakeBy makes the read end by then. A zero time asks for nothing.
func (q *queue) wakeBy(when time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.advance(when)
}

func (q *queue) advance(when time.Time) {
	if !when.IsZero() && (q.deadline.IsZero() || when.Before(q.deadline)) {
		q.deadline = when
		_ = q.device.SetReadDeadline(when) // fails only once the device is closed
	}
}

// take returns the posted work, and clears the deadline.
func (q *queue) take() []func() {
	q.mu.Lock()
	defer q.mu.Unlock()
	posted := q.posted
	q.posted, q.lastFrame = nil, time.Now()
	if !q.deadline.IsZero() {
		q.deadline = time.Time{}
		_ = q.device.SetReadDeadline(q.deadline)
	}
	return posted
}
