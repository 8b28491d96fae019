// Package shell runs commands in the sandbox, to their end or as background jobs.
package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"freegent/workspace/policy"
	"freegent/workspace/sandbox"
)

// MaxCommand is below what Linux takes as one argument.
const MaxCommand = 120 << 10

// ErrTimeout reports a command that was killed for taking too long.
var ErrTimeout = errors.New("timed out")

// Shell belongs to one session.
type Shell struct {
	sandbox *sandbox.Sandbox
	// jobsChanged is told the running jobs.
	jobsChanged func([]*Job)
	program     func() []string
	workers     sync.WaitGroup

	mu   sync.Mutex
	jobs []*Job
	// pipes are those still being read.
	pipes map[*capture]bool
}

// New takes over box. JobsChanged may be nil, and must not call the Shell.
func New(box *sandbox.Sandbox, jobsChanged func([]*Job)) *Shell {
	return &Shell{sandbox: box, jobsChanged: jobsChanged, program: sync.OnceValue(findProgram), pipes: map[*capture]bool{}}
}

// findProgram prefers bash, whose language models write. It does not search
// PATH, which may lead into the workspace.
func findProgram() []string {
	for _, path := range []string{"/opt/homebrew/bin/bash", "/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash", "/run/current-system/sw/bin/bash"} {
		if _, err := os.Stat(path); err == nil {
			return []string{path, "--norc", "-c", "--"}
		}
	}
	return []string{"/bin/sh", "-c", "--"}
}

// Command is a script and where its output goes, errors included.
type Command struct {
	Text   string
	Permit policy.Permit
	Output io.Writer
}

// Check refuses text that cannot be a command.
func Check(text string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("the command is empty")
	case strings.ContainsRune(text, 0):
		return errors.New(`the command holds a NUL character. Write it as an escape, as in printf '\0'`)
	case len(text) > MaxCommand:
		return fmt.Errorf("the command is over %d KB. Put its content in a file with write, and run that", MaxCommand>>10)
	}
	return nil
}

func (s *Shell) start(command Command, input *os.File) (*sandbox.Process, *capture, error) {
	read, write, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	defer write.Close()
	argv := append(slices.Clip(s.program()), command.Text, "bash")
	process, err := s.sandbox.Start(sandbox.Command{Argv: argv, Text: command.Text, Permit: command.Permit, Output: write, Input: input})
	if err != nil {
		read.Close()
		return nil, nil, err
	}
	output := newCapture(read, command.Output)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pipes[output] = true
	s.workers.Go(func() {
		output.run()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.pipes, output)
	})
	return process, output, nil
}

// Run returns the exit status when the shell ends, and leaves running what the
// command put in the background. After timeout, not counting the time that the
// user takes over questions, or when ctx ends, it kills the whole tree.
func (s *Shell) Run(ctx context.Context, command Command, timeout time.Duration) (int, error) {
	process, output, err := s.start(command, nil)
	if err != nil {
		return 0, err
	}
	defer output.finish()
	var code int
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		code, err = process.Wait()
	}()
	kill := func(cause error) (int, error) {
		process.Kill()
		select {
		case <-ended:
		case <-time.After(time.Second): // It is stuck in the kernel, or has become another user's.
		}
		return 0, cause
	}
	deadline, waited := time.Now().Add(timeout), s.sandbox.Waited()
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	for {
		select {
		case <-ended:
			return code, err
		case <-ctx.Done():
			return kill(ctx.Err())
		case <-timer.C:
			left := time.Until(deadline) + s.sandbox.Waited() - waited
			if left <= 0 {
				return kill(ErrTimeout)
			}
			timer.Reset(max(left, 100*time.Millisecond))
		}
	}
}

// TakeNotes returns what the model should know of the sandbox's doings since the last call.
func (s *Shell) TakeNotes() []string { return s.sandbox.TakeNotes() }

// Close returns when everything that commands started is dead.
func (s *Shell) Close() {
	s.sandbox.Close()
	s.mu.Lock()
	for output := range s.pipes {
		output.pipe.Close()
	}
	s.mu.Unlock()
	s.workers.Wait()
}
