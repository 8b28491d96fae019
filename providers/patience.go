package providers

import (
	"time"

	"freegent/providers/wire"
)

// Patience is how long one step waits for a model.
type Patience struct {
	// Limited is for a rate limit, or any wait that the server has named.
	Limited time.Duration
	// Gone is for a server that has answered before.
	Gone time.Duration
	// Failing and Absent are for one that never has, and that gives errors or
	// can't be reached. Its address is more likely to be wrong.
	Failing, Absent time.Duration
}

var (
	// Attended is for a person who can see the countdown and stop it.
	Attended = Patience{2 * longestCoolDown, time.Hour, 20 * time.Second, time.Second}
	// Unattended is for a script.
	Unattended = Patience{time.Hour, 5 * time.Minute, 20 * time.Second, time.Second}
	// Brief is for a person who waits without a countdown.
	Brief = Patience{10 * time.Second, 5 * time.Second, 5 * time.Second, time.Second}
)

// patience is how long a model is waited for after failures of one kind.
func (r Rotation) patience(c *candidate) time.Duration {
	switch {
	case c.Kind == wire.RateLimit || c.asked():
		return r.Patience.Limited
	case r.Health.hasAnswered(c.Provider):
		return r.Patience.Gone
	case c.Kind == wire.Unreachable:
		return r.Patience.Absent
	}
	return r.Patience.Failing
}
