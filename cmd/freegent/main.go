// Command freegent is a terminal workspace in which a coding agent works on a project.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/spf13/cobra"

	"freegent/app/protocol"
	"freegent/panels/style"
	"freegent/workspace/sandbox"
)

const (
	exitFailed   = 1
	exitUsage    = 2
	exitBySignal = 128
)

// exitStatus ends the program with a status and no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// editing is above zero while the user's editor has the terminal, and so is the one that Ctrl+C means.
var editing atomic.Int32

func main() {
	sandbox.Main()
	root := newRootCommand()
	if len(os.Args) > 1 && strings.HasPrefix(os.Args[1], cobra.ShellCompRequestCmd) {
		addCompletions(root)
	}
	root.SetArgs(joinResumeID(os.Args[1:]))
	os.Exit(report(root.ExecuteContext(untilSignal())))
}

// untilSignal ends in good order on the first signal, and at once on the second.
func untilSignal() context.Context {
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	go func() {
		first := <-signals
		for first == syscall.SIGINT && editing.Load() > 0 {
			first = <-signals
		}
		status := exitBySignal + int(first.(syscall.Signal))
		cancel(exitStatus(status))
		// A closing terminal and its shell each send a hang-up.
		for <-signals == syscall.SIGHUP {
		}
		os.Exit(status)
	}()
	return ctx
}

func report(err error) int {
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	fmt.Fprintln(os.Stderr, "freegent:", style.Clean(err.Error()))
	if failure, ok := errors.AsType[*protocol.Error](err); ok && failure.Kind == protocol.ErrorUsage {
		return exitUsage
	}
	return exitFailed
}
