package wire

import "time"

// Kind says what can be done about a failed request.
type Kind string

// The kinds of failure.
const (
	// RateLimit passes by itself, soon.
	RateLimit Kind = "rate-limit"
	// Quota is a spent allowance or balance.
	Quota Kind = "quota"
	// Outage is a server error, or a stream that was cut or stalled.
	Outage Kind = "outage"
	// Unreachable is a server to which no connection could be made.
	Unreachable Kind = "unreachable"
	// Overflow is a request that does not fit the context window.
	Overflow Kind = "overflow"
	// Auth is a key that is missing or refused.
	Auth Kind = "auth"
	// Refused is any other request that will fail the same way again.
	Refused Kind = "refused"
)

// Error is a failed request. Its message is one line, and holds no key.
type Error struct {
	Kind    Kind
	Message string
	// Status is the HTTP status, or zero.
	Status int
	// RetryAfter is how long the server asked us to wait, or zero.
	RetryAfter time.Duration
	// Window is the context window that an Overflow named, or zero.
	Window int
}

func (e *Error) Error() string { return e.Message }
