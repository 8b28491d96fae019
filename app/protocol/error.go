package protocol

import "fmt"

// The kinds of Error that the engine itself reports. A failed model request
// carries the kind of its failure instead, such as "rate-limit".
const (
	// ErrorUsage is a wrong argument, a wrong setting or a missing key.
	ErrorUsage = "usage"
	// ErrorBusy refuses a command that needs an idle session.
	ErrorBusy = "busy"
	// ErrorFailed is any other failure.
	ErrorFailed = "failed"
)

// Error is a failure whose kind a client can act on.
type Error struct {
	Kind    string `json:"kind"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return e.Message }

// Usagef reports a mistake that the user can put right by asking differently.
func Usagef(format string, args ...any) error {
	return &Error{Kind: ErrorUsage, Message: fmt.Sprintf(format, args...)}
}
