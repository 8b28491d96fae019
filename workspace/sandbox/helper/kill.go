package helper

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
	"time"
)

const (
	// killGrace lets git and the like remove their locks.
	killGrace = 300 * time.Millisecond
	// killLimit gives up on a process that is stuck in the kernel, or is another user's.
	killLimit = 5 * time.Second
)

// process is a live process.
type process struct{ id, parent, session int }

// mark is the variable by which a daemon that has left its session and lost
// its parent is still known as a command's.
func mark(command int) string { return markPrefix() + strconv.Itoa(command) }

func markPrefix() string { return "FREEGENT_COMMAND=" + strconv.Itoa(os.Getpid()) + "." }

func hasMark(pid int, mark string) bool {
	return bytes.Contains(environment(pid), []byte(mark))
}

// killTree ends the processes that match and all their descendants, and goes
// on looking until none is left, since they may fork meanwhile.
func killTree(matches func(process) bool) {
	doomed := map[int]bool{}
	for start := time.Now(); time.Since(start) < killLimit; time.Sleep(5 * time.Millisecond) {
		force := time.Since(start) > killGrace
		found := tree(func(p process) bool { return doomed[p.id] || matches(p) })
		if len(found) == 0 {
			return
		}
		for _, pid := range found {
			// An error means that it has ended, or is not ours to end.
			if force {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			} else if !doomed[pid] {
				_ = syscall.Kill(pid, syscall.SIGTERM)
			}
		}
		clear(doomed)
		for _, pid := range found {
			doomed[pid] = true
		}
	}
}

// tree lists parents before their children.
func tree(matches func(process) bool) []int {
	var found []int
	children := map[int][]int{}
	for _, p := range processes() {
		if p.id == os.Getpid() {
			continue
		}
		if matches(p) {
			found = append(found, p.id)
		} else {
			children[p.parent] = append(children[p.parent], p.id)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}
