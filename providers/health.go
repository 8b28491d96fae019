package providers

import (
	"sync"
	"time"

	"freegent/providers/wire"
)

// longestCoolDown bounds what a server can ask for.
const longestCoolDown = 24 * time.Hour

// Health remembers which models have failed, across restarts and processes.
// Any goroutine may call it.
type Health struct {
	folder store

	mu       sync.Mutex
	cooling  map[account]coolDown
	answered map[server]bool
}

// coolDown is a model's latest failure.
type coolDown struct {
	Version int       `json:"version"`
	Kind    wire.Kind `json:"kind"`
	// Other models are preferred before Until. With none left, this one is
	// asked again from Retry on. The two are equal if the server named a time.
	Until time.Time `json:"until"`
	Retry time.Time `json:"retry"`
	// Streak counts the failures since the last answer.
	Streak int `json:"streak"`
}

func (c coolDown) asked() bool { return c.Until.Equal(c.Retry) }

// NewHealth keeps cool-downs in folder.
func NewHealth(folder string) *Health {
	return &Health{folder: store(folder), cooling: map[account]coolDown{}, answered: map[server]bool{}}
}

// account identifies a model as one user reaches it. It includes the key, since
// a new key has limits of its own.
type account [4]string

func (c Choice) account() account {
	return account{c.Provider.ID, c.Provider.URL, c.Provider.Key, c.Model}
}

func (c Choice) identity() []string {
	account := c.account()
	return account[:]
}

func (h *Health) get(choice Choice) coolDown {
	h.mu.Lock()
	defer h.mu.Unlock()
	var stored coolDown
	known := h.cooling[choice.account()]
	// A time too far off was written under a wrong clock.
	if h.folder.read(&stored, choice.identity()...) && stored.Version == storeVersion &&
		stored.Retry.After(known.Retry) && time.Until(stored.Until) <= longestCoolDown {
		return stored
	}
	return known
}

// CoolingUntil returns when the model's cool-down ends, or zero if it has none.
func (h *Health) CoolingUntil(choice Choice) time.Time {
	if until := h.get(choice).Until; until.After(time.Now()) {
		return until
	}
	return time.Time{}
}

// Forgive ends a model's cool-down.
func (h *Health) Forgive(choice Choice) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.cooling, choice.account())
	h.folder.remove(choice.identity()...)
}

// hasMet reports whether this process has met the model's cool-down before. One
// from an earlier run has yet to be explained to the user.
func (h *Health) hasMet(choice Choice) bool {
	stored := h.get(choice)
	h.mu.Lock()
	defer h.mu.Unlock()
	_, met := h.cooling[choice.account()]
	h.cooling[choice.account()] = stored
	return met
}

// hasAnswered tells a server that has gone away from one that never was there.
func (h *Health) hasAnswered(p *Provider) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.answered[server{p.ID, p.URL}]
}

func (h *Health) noteAnswer(p *Provider) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answered[server{p.ID, p.URL}] = true
}

// noteFailure starts a cool-down. took is how long the failed request lasted.
func (h *Health) noteFailure(choice Choice, failure *wire.Error, streak int, took time.Duration) coolDown {
	backOff := func(first, most time.Duration) time.Duration { return min(first<<min(streak, 12), most) }
	// A model that stalls costs minutes each time that it is tried.
	avoid, retry := max(backOff(15*time.Second, 5*time.Minute), 3*took), backOff(250*time.Millisecond, 30*time.Second)
	switch {
	case failure.RetryAfter > 0:
		// A server that keeps naming a moment is not hammered.
		retry = min(max(failure.RetryAfter, backOff(time.Millisecond, 5*time.Second)), longestCoolDown)
		avoid = retry
	case failure.Kind == wire.RateLimit:
		avoid, retry = avoid+time.Minute, backOff(time.Second, time.Minute)
	case !passes(failure):
		avoid, retry = 15*time.Minute, 0
	}
	now := time.Now().Round(0)
	cooling := coolDown{storeVersion, failure.Kind, now.Add(min(avoid, longestCoolDown)), now.Add(retry), streak + 1}

	h.mu.Lock()
	defer h.mu.Unlock()
	h.cooling[choice.account()] = cooling
	h.folder.write(cooling, choice.identity()...)
	return cooling
}

// passes reports whether a failure is likely to end by itself.
func passes(failure *wire.Error) bool {
	switch failure.Kind {
	case wire.RateLimit, wire.Outage, wire.Unreachable:
		return true
	}
	return failure.Kind == wire.Quota && failure.RetryAfter > 0
}
