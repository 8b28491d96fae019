package harness

import (
	"errors"
	"flag"
	"fmt"
	"runtime"
	"testing"
	"time"
)

// Timeout bounds every wait. Only a failing test waits this long, so it leaves
// room for a loaded machine. A test's -wait flag changes it.
var Timeout = 45 * time.Second

// Update is set by a test's -update flag, to write golden files instead of comparing with them.
var Update bool

func init() {
	if testing.Testing() {
		flag.DurationVar(&Timeout, "wait", Timeout, "how long to wait for a condition")
		flag.BoolVar(&Update, "update", false, "write the golden files")
	}
}

// pollInterval is for conditions that nothing announces.
const pollInterval = 10 * time.Millisecond

// T is the part of testing.TB that the harness uses.
type T interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Do runs a scenario outside a test, cleans up, and returns its failures.
func Do(scenario func(T)) error {
	var t standalone
	t.run(func() { scenario(&t) })
	for len(t.cleanups) > 0 {
		last := t.cleanups[len(t.cleanups)-1]
		t.cleanups = t.cleanups[:len(t.cleanups)-1]
		t.run(last)
	}
	return t.err
}

type standalone struct {
	cleanups []func()
	err      error
}

// run gives f a goroutine for Fatalf to end.
func (t *standalone) run(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	<-done
}

func (t *standalone) Helper()          {}
func (t *standalone) Cleanup(f func()) { t.cleanups = append(t.cleanups, f) }

func (t *standalone) Errorf(format string, args ...any) {
	t.err = errors.Join(t.err, fmt.Errorf(format, args...))
}

func (t *standalone) Fatalf(format string, args ...any) {
	t.Errorf(format, args...)
	runtime.Goexit()
}

// Eventually waits for a condition outside the screen, such as a file's arrival.
func Eventually(t T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Timeout); !holds(); time.Sleep(pollInterval) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

// Await waits for a channel to be closed, such as one of a mockmodel.Gate.
func Await(t T, what string, closed <-chan struct{}) {
	t.Helper()
	select {
	case <-closed:
	case <-time.After(Timeout):
		t.Fatalf("timed out waiting for %s", what)
	}
}

func check(t T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}
