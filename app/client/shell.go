// Package client is what a client does on its own machine, wherever the engine
// runs: the user's own commands and editor, the clipboard, and the input
// history and draft on disk. Most of it blocks, so a screen calls it off its
// own goroutine.
package client

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"freegent/app/protocol"
)

const (
	// liveInterval is the least time between two reports of output.
	liveInterval = 25 * time.Millisecond
	// interruptGrace lets an interrupted command clean up, as git does its locks.
	interruptGrace = 500 * time.Millisecond
)

// withLifeline runs "$0 -c $1" beside a watcher that kills the process group
// when descriptor 3 ends, which it does however freegent dies.
const withLifeline = `( (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec "$0" -c "$1" 3<&-`

// RunShell runs a command in the user's shell and environment, with no input
// and no terminal. It calls onOutput, on the caller's goroutine, with what was
// written since the last call; a flood loses its start.
//
// When the shell ends so does all that it started, but for programs that made
// themselves daemons, such as a tmux server or gpg-agent. Ending ctx interrupts
// the command, and the result holds the output so far. The error is only for a
// command that could not be started.
func RunShell(ctx context.Context, dir, command string, onOutput func(string)) (protocol.ShellRun, error) {
	run := protocol.ShellRun{Command: command}
	shell, err := exec.LookPath(cmp.Or(os.Getenv("SHELL"), "/bin/sh"))
	if err != nil {
		return run, fmt.Errorf("the shell that $SHELL names can't be run: %w", err)
	}
	lifeline, alive, err := os.Pipe()
	if err != nil {
		return run, err
	}
	defer alive.Close()
	defer lifeline.Close()
	reader, writer, err := os.Pipe()
	if err != nil {
		return run, err
	}
	defer reader.Close()
	defer writer.Close()

	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", withLifeline, shell, command)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = dir, writer, writer, []*os.File{lifeline}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) }
	cmd.WaitDelay = interruptGrace
	started := time.Now()
	if err := cmd.Start(); err != nil {
		return run, fmt.Errorf("starting the command in %s: %w", dir, err)
	}

	output := newOutput()
	done := make(chan struct{})
	go func() {
		defer close(done)
		_, _ = io.Copy(output, reader) // until the deadline below
		drain(reader, output)
	}()
	go func() {
		_ = cmd.Wait() // the status is in ProcessState
		killSession(cmd.Process.Pid)
		_ = reader.SetReadDeadline(time.Now())
	}()
	output.report(onOutput, done)

	run.Output, run.Millis = output.String(), time.Since(started).Milliseconds()
	run.ExitCode = cmd.ProcessState.ExitCode()
	if status := cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		run.ExitCode = 128 + int(status.Signal())
	}
	return run, nil
}

// drain takes what is in a pipe without waiting for more: a daemon may keep it open.
func drain(pipe *os.File, to io.Writer) {
	conn, err := pipe.SyscallConn()
	if err != nil {
		return
	}
	_ = conn.Control(func(fd uintptr) {
		buffer := make([]byte, 1<<20) // the most that a pipe can hold
		if n, _ := syscall.Read(int(fd), buffer); n > 0 {
			_, _ = to.Write(buffer[:n])
		}
	})
}

// killSession reaches the processes that left the leader's group too, as
// timeout(1) and a shell's jobs do.
func killSession(leader int) {
	_ = syscall.Kill(-leader, syscall.SIGKILL)
	for _, pid := range processes() {
		if session, err := unix.Getsid(pid); err == nil && session == leader {
			if group, err := unix.Getpgid(pid); err == nil {
				_ = syscall.Kill(-group, syscall.SIGKILL)
			}
		}
	}
}
