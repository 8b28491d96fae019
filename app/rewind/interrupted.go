package rewind

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"freegent/workspace"
)

// A call that is cut off by a crash leaves no record of when it ended. So a
// long one touches a file as it runs, and what changed well after the last
// beat is not taken for its work without asking.
const (
	beatEvery = 200 * time.Millisecond
	beatSlack = beatEvery + 150*time.Millisecond
)

func (h *History) beatFile() string { return filepath.Join(h.store.folder, "beat-"+h.session.ID()) }

func (h *History) beatDuring(change func() error) error {
	var mu sync.Mutex
	var timer *time.Timer
	path := h.beatFile()
	mu.Lock()
	timer = time.AfterFunc(beatEvery, func() {
		mu.Lock()
		defer mu.Unlock()
		if timer != nil {
			_ = os.WriteFile(path, nil, 0o600) // a missed beat only costs a question
			timer.Reset(beatEvery)
		}
	})
	mu.Unlock()
	defer func() {
		mu.Lock()
		defer mu.Unlock()
		timer.Stop()
		timer = nil
	}()
	return change()
}

func (h *History) forgetBeats() { os.Remove(h.beatFile()) }

// finishCall records the end of a call that a crash or a failed checkpoint left without one.
func (h *History) finishCall() error {
	if h.unfinished == nil {
		return nil
	}
	release, err := h.store.Hold()
	if err != nil {
		return err
	}
	defer release()
	lastSeen := h.unfinished.Time
	if info, err := os.Stat(h.beatFile()); err == nil && info.ModTime().After(lastSeen) {
		lastSeen = info.ModTime()
	}
	for _, path := range filesOf(h.unfinished).Paths {
		workspace.RemoveLeftovers(filepath.Join(h.store.workspace, path), lastSeen.Add(beatSlack))
	}
	_, err = h.endCall(func(record *filesRecord) {
		// If the state before it is damaged, a rewind is going to say so.
		if record.Doubtful, _ = h.store.Touched(record.change(), lastSeen.Add(beatSlack)); len(record.Doubtful) > 0 {
			record.Doubt = doubtCrash
		}
	})
	if err != nil {
		return fmt.Errorf("cannot record what an interrupted call changed: %w", err)
	}
	return nil
}
