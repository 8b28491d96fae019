package app

import (
	"sync"

	"freegent/app/protocol"
	"freegent/app/questions"
)

// board puts a family's questions before the user. Each window has a desk, which
// its sub-tasks share. A question shows at other desks only while no screen is at
// its own, and none is to come back there: a merge or a parent may be waiting for it.
//
// It has a lock of its own because a task may ask while it is being opened.
type board struct {
	mu       sync.Mutex
	main     *questions.Desk
	asked    map[*questions.Desk]*protocol.Question
	watchers map[*task]*watcher
}

type watcher struct {
	desk    *questions.Desk
	viewers int
	// shown is the question of the desk from.
	shown *protocol.Question
	from  *questions.Desk
}

// newDesk makes the main desk first.
func (b *board) newDesk() *questions.Desk {
	desk := &questions.Desk{}
	desk.Show = func(question *protocol.Question) { b.change(func() { b.asked[desk] = question }) }
	b.change(func() {
		if b.main == nil {
			b.main, b.asked, b.watchers = desk, map[*questions.Desk]*protocol.Question{}, map[*task]*watcher{}
		}
	})
	return desk
}

func (b *board) watch(t *task, desk *questions.Desk) {
	b.change(func() {
		if b.watchers[t] == nil {
			b.watchers[t] = &watcher{}
		}
		b.watchers[t].desk = desk
	})
}

func (b *board) unwatch(t *task) { b.change(func() { delete(b.watchers, t) }) }

// view counts the screens that show a task, up or down.
func (b *board) view(t *task, more int) {
	b.change(func() {
		if w := b.watchers[t]; w != nil {
			w.viewers += more
		}
	})
}

func (b *board) change(apply func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	apply()
	attended := map[*questions.Desk]bool{}
	for t, w := range b.watchers {
		attended[w.desk] = attended[w.desk] || w.viewers > 0 || t.window.Load()
	}
	for t, w := range b.watchers {
		if w.from == nil || attended[w.from] || b.asked[w.from] == nil || b.asked[w.desk] != nil {
			w.from = w.desk
		}
		for desk, question := range b.asked {
			if b.asked[w.from] == nil && question != nil && !attended[desk] {
				w.from = desk
			}
		}
		if question := b.asked[w.from]; question != w.shown {
			w.shown = question
			t.feed.Update(func(s *protocol.Status) { s.Question = question })
		}
	}
}

// viewersApart counts the screens that show isolated windows.
func (b *board) viewersApart() (viewers int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, w := range b.watchers {
		if w.desk != b.main {
			viewers += w.viewers
		}
	}
	return viewers
}

// deskOf returns the desk whose question a task shows.
func (b *board) deskOf(t *task) *questions.Desk {
	b.mu.Lock()
	defer b.mu.Unlock()
	if w := b.watchers[t]; w != nil {
		return w.from
	}
	return t.desk
}
