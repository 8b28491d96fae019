package workspace

import (
	"errors"
	"path/filepath"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
)

// quietTime is the least time between two notices, however busy the folder is.
const quietTime = 100 * time.Millisecond

// Watcher tells its subscribers when a listing has gone out of date. It watches
// only the folders that were listed through it, so its cost follows what is on
// screen and not the size of the project, and is nil before the first List.
type Watcher struct {
	root string

	mu          sync.Mutex
	events      *fsnotify.Watcher
	closed      bool
	subscribers map[*func()]struct{}
}

// NewWatcher returns a Watcher of root that watches nothing yet.
func NewWatcher(root string) *Watcher {
	return &Watcher{root: root, subscribers: map[*func()]struct{}{}}
}

// List is the function List, and watches the folder from then on. Where the
// system has no watch left to give, the listing is merely not live.
func (w *Watcher) List(folder string) ([]Entry, error) {
	if filepath.IsLocal(filepath.Clean(folder)) {
		w.watch(filepath.Join(w.root, folder)) // first, so that no change falls in between
	}
	return List(w.root, folder)
}

func (w *Watcher) watch(path string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return
	}
	if w.events == nil {
		events, err := fsnotify.NewWatcher()
		if err != nil {
			return
		}
		w.events = events
		go w.relay(events)
	}
	_ = w.events.Add(path)
}

// Subscribe has changed called, on the watcher's goroutine, until cancel is.
func (w *Watcher) Subscribe(changed func()) (cancel func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.subscribers[&changed] = struct{}{}
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.subscribers, &changed)
	}
}

// relay reports the first change at once, and merges those that follow.
func (w *Watcher) relay(events *fsnotify.Watcher) {
	var quiet <-chan time.Time
	for pending, open := false, true; open; {
		var err error
		select {
		case _, open = <-events.Events:
			pending = open
		case err, open = <-events.Errors:
			pending = pending || errors.Is(err, fsnotify.ErrEventOverflow)
		case <-quiet:
			quiet = nil
		}
		if pending && quiet == nil {
			pending, quiet = false, time.After(quietTime)
			w.notify()
		}
	}
}

func (w *Watcher) notify() {
	w.mu.Lock()
	calls := make([]func(), 0, len(w.subscribers))
	for changed := range w.subscribers {
		calls = append(calls, *changed)
	}
	w.mu.Unlock()
	for _, changed := range calls {
		changed()
	}
}

// Close stops watching.
func (w *Watcher) Close() error {
	w.mu.Lock()
	events := w.events
	w.events, w.closed = nil, true
	w.mu.Unlock()
	if events == nil {
		return nil
	}
	return events.Close()
}
