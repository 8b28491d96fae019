package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"freegent/workspace/sandbox"
)

const (
	maxJobs = 32
	// A job has settled when its output has paused for settlePause, or after settleLimit.
	settlePause = 400 * time.Millisecond
	settleLimit = 2 * time.Second
	inputLimit  = 5 * time.Second
)

// Job is a command in the background. It runs for as long as its shell does,
// or anything that holds its output.
type Job struct {
	ID string
	Command

	shell   *Shell
	process *sandbox.Process
	output  *capture
	input   *os.File
	stopped atomic.Bool
	// code and err may be read once done is closed.
	done chan struct{}
	code int
	err  error
}

// StartJob starts a command in the background.
func (s *Shell) StartJob(command Command) (*Job, error) {
	if len(s.Running()) >= maxJobs {
		return nil, fmt.Errorf("%d jobs are running already. Stop one first", maxJobs)
	}
	read, write, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer read.Close()
	process, output, err := s.start(command, read)
	if err != nil {
		write.Close()
		return nil, err
	}
	job := &Job{Command: command, shell: s, process: process, output: output, input: write, done: make(chan struct{})}
	s.changeJobs(func() {
		s.jobs = append(s.jobs, job)
		job.ID = strconv.Itoa(len(s.jobs))
	})
	s.workers.Go(func() {
		job.code, job.err = process.Wait()
		<-output.done
		write.Close()
		s.changeJobs(func() { close(job.done) })
	})
	return job, nil
}

func (s *Shell) changeJobs(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	if s.jobsChanged != nil {
		s.jobsChanged(s.running())
	}
}

// Running lists the jobs that have not ended.
func (s *Shell) Running() []*Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running()
}

func (s *Shell) running() []*Job { return slices.DeleteFunc(slices.Clone(s.jobs), (*Job).Ended) }

// Job finds a job, running or not. It returns nil if there is none.
func (s *Shell) Job(id string) *Job {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at := slices.IndexFunc(s.jobs, func(job *Job) bool { return job.ID == id }); at >= 0 {
		return s.jobs[at]
	}
	return nil
}

// Ended reports whether the job has ended, and all its output has been written.
func (j *Job) Ended() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

// Outcome is for a job that has ended.
func (j *Job) Outcome() (code int, stopped bool, err error) { return j.code, j.stopped.Load(), j.err }

// Wait returns when the job or ctx ends, or after limit.
func (j *Job) Wait(ctx context.Context, limit time.Duration) {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case <-j.done:
	case <-ctx.Done():
	case <-timer.C:
	}
}

// Settle gives a job the time to fail, answer or start listening, which saves
// the model a step.
func (j *Job) Settle(ctx context.Context, since int64) {
	start := time.Now()
	for changed := start; time.Since(start) < settleLimit && !j.Ended() && ctx.Err() == nil && !j.shell.sandbox.HasNotes(); {
		j.Wait(ctx, 20*time.Millisecond)
		if size := j.Printed(); size != since {
			since, changed = size, time.Now()
		} else if changed != start && time.Since(changed) > settlePause {
			return
		}
	}
}

// Printed is how many bytes the job has printed.
func (j *Job) Printed() int64 { return j.output.size.Load() }

// Write sends the job input.
func (j *Job) Write(text string) error {
	_ = j.input.SetWriteDeadline(time.Now().Add(inputLimit)) // A closed pipe fails the write too.
	if _, err := j.input.WriteString(text); errors.Is(err, os.ErrDeadlineExceeded) {
		return errors.New("the job is not reading its input")
	} else if err != nil {
		return errors.New("the job takes no more input")
	}
	return nil
}

// CloseInput ends the job's input.
func (j *Job) CloseInput() { j.input.Close() }

// Stop kills all that the job started, also if its shell has ended.
func (j *Job) Stop() {
	j.stopped.Store(j.stopped.Load() || !j.Ended())
	j.process.Kill()
	j.output.finish()
	j.Wait(context.Background(), time.Second)
}
