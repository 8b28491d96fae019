package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"freegent/app/deliver"
	"freegent/app/headless"
	"freegent/app/protocol"
	"freegent/panels/style"
)

const exitTimeout = 124

// agentOutput says what goes to standard output in place of the reply.
type agentOutput struct{ json, events bool }

// outliveClosedPipes turns the death by SIGPIPE into a failed write, so that the
// turn is stopped in good order. Ignoring the signal would pass on to commands.
var outliveClosedPipes = sync.OnceFunc(func() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) })

func say(line string) {
	outliveClosedPipes()
	fmt.Fprintln(os.Stderr, "freegent:", style.Clean(line))
}

// printBytes ends quietly where the reader has left, as other programs do.
func printBytes(data []byte) error {
	_, err := os.Stdout.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		return exitStatus(exitBySignal + syscall.SIGPIPE)
	}
	return err
}

func printLines[T any](values []T) error {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return err
		}
	}
	return printBytes(lines.Bytes())
}

// printReply returns the run's error, or else its own.
func (o agentOutput) printReply(result headless.Result, err error) error {
	if o.json || o.events || result.Turn == nil || result.Turn.Stopped {
		return err
	}
	// The first line keeps its indentation.
	if reply := strings.TrimRight(strings.TrimLeft(style.Clean(result.Turn.Final), "\n"), " \t\n"); reply != "" {
		return cmp.Or(err, printBytes([]byte(reply+"\n")))
	}
	return err
}

// finish prints the JSON, if that was asked for, and returns what the program ends with.
func (o agentOutput) finish(result headless.Result, delivery *deliver.Outcome, err error, took time.Duration) error {
	report := headless.NewReport(result, err, took)
	report.Delivery = delivery
	if status, ok := errors.AsType[exitStatus](err); ok {
		report.Error = &protocol.Error{Kind: "signal", Message: "ended by a signal: " + syscall.Signal(status-exitBySignal).String()}
	}
	if report.Status == headless.ErrorTimeout {
		say(err.Error())
		err = exitStatus(exitTimeout)
	}
	if o.json {
		return cmp.Or(err, printLines([]headless.Report{report}))
	}
	return err
}
