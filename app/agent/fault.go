package agent

import (
	"fmt"
	"runtime/debug"
)

// Fault is a panic that Guard has caught.
type Fault struct {
	Cause any
	// Stack holds no values but addresses, and so can be logged.
	Stack string
}

func (f *Fault) Error() string {
	return fmt.Sprintf("a fault in freegent (%v): please report it, with the log file", f.Cause)
}

// Guard turns a panic in run into a *Fault, so that it costs one turn or
// command, and not every session of the process and the state of the terminal.
func Guard(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Fault{Cause: cause, Stack: string(debug.Stack())}
		}
	}()
	return run()
}
