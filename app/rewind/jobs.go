package rewind

import (
	"context"

	"freegent/app/session"
	"freegent/snapshot"
)

func (h *History) jobsRunning() bool { return h.JobsRunning != nil && h.JobsRunning() }

// watchJobs starts a stretch between tool calls in which background jobs may
// write, if there are any. Now is the workspace's present state, if the caller has it.
func (h *History) watchJobs(now snapshot.Tree) {
	if !h.jobsRunning() || h.unfinished != nil {
		return
	}
	release, err := h.store.Hold()
	if err != nil {
		return // the next checkpoint fails too, and says why
	}
	if now == "" {
		now, _ = h.checkpoint(h.background, snapshot.Before)
	}
	if now == "" {
		release()
		return
	}
	h.turn.jobsSince, h.turn.releaseJobs = now, release
}

func (h *History) forgetJobs() {
	if h.turn.releaseJobs != nil {
		h.turn.releaseJobs()
	}
	h.turn.jobsSince, h.turn.releaseJobs = "", nil
}

// recordJobs ends that stretch. Nothing tells a job's writes from the user's,
// so they join the turn as changes that a rewind asks about.
func (h *History) recordJobs() error {
	since := h.turn.jobsSince
	if since == "" {
		return nil
	}
	defer h.forgetJobs()
	now, err := h.checkpoint(context.Background(), snapshot.After)
	if err != nil || now == "" || now == since {
		return err
	}
	return h.append(session.Entry{Kind: session.KindFiles}, filesRecord{From: since, To: now, Doubt: doubtJob})
}
