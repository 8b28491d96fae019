package providers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"freegent/providers/wire"
)

// describe says what has gone wrong and what happens next.
func describe(failed, next *candidate) string {
	wait := time.Until(next.Retry)
	switch {
	case failed == nil:
		return fmt.Sprintf("%s is cooling down (%s). Trying it in %s.", next.Name(), next.Kind, short(wait))
	case wait > 0 && failed == next:
		return fmt.Sprintf("%s. Trying again in %s.", failed.cause(), short(wait))
	case wait > 0:
		return fmt.Sprintf("%s. All models are cooling down: trying %s in %s.", failed.cause(), next.Name(), short(wait))
	}
	return fmt.Sprintf("%s. Going on with %s.", failed.cause(), next.Name())
}

// cause is the failure in one line that names the model.
func (c *candidate) cause() string {
	return c.Name() + ": " + strings.TrimRight(c.failure.Message, ". ")
}

// giveUp explains why no model is left, and what to do.
func giveUp(all []*candidate) error {
	var causes []string
	for _, c := range all {
		cause := c.cause()
		switch wait := time.Until(c.Retry); {
		case c.failure.Kind == wire.Auth && c.Provider.Key == "":
			cause += " (it needs a key: pass --api-key, or set key_env under [providers." + c.Provider.ID + "])"
		case c.failure.Kind == wire.Auth:
			cause += " (check " + cmp.Or(c.Provider.KeyOrigin, "the key") + ")"
		case c.failure.Kind == wire.Unreachable:
			cause += " (check the address, and that the server is running)"
		case c.asked() && wait > 0:
			cause += " (it asked us to wait " + short(wait) + ": try then, or name a --fallback)"
		}
		causes = append(causes, cause)
	}
	failure := *all[0].failure
	failure.Message = strings.Join(slices.Compact(causes), "; ")
	return &failure
}

// short writes a wait for people, rounded up to the second.
func short(wait time.Duration) string {
	if wait >= 10*time.Minute {
		return strings.TrimSuffix(wait.Round(time.Minute).String(), "0s")
	}
	return (wait + time.Second - 1).Truncate(time.Second).String()
}

// asOverflow takes an allowance of tokens per minute for the context window.
// Groq words it as "Limit 8000, Requested 12000".
func asOverflow(failure *wire.Error) *wire.Error {
	overflow := &wire.Error{Kind: wire.Overflow, Message: failure.Message, Status: failure.Status}
	if _, rest, found := strings.Cut(failure.Message, "Limit "); found {
		_, _ = fmt.Sscanf(rest, "%d", &overflow.Window) // Without a number the window stays unknown.
	}
	return overflow
}
