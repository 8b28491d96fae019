package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Run runs freegent with exactly these arguments, no terminal and no input.
func (p *Project) Run(args ...string) Result {
	p.t.Helper()
	return StartProcess(p.t, p.Freegent(args...)).Wait()
}

// Agent runs `freegent agent` with the project's Flags and then args.
func (p *Project) Agent(args ...string) Result {
	p.t.Helper()
	return p.StartAgent(args...).Wait()
}

// StartAgent is Agent in the background.
func (p *Project) StartAgent(args ...string) *Process {
	p.t.Helper()
	return StartProcess(p.t, p.Freegent(slices.Concat([]string{"agent"}, p.Flags, args)...))
}

// child is a started program, which ends with the test at the latest.
type child struct {
	t      T
	cmd    *exec.Cmd
	exited chan struct{}
}

// startChild starts a session, so that the program never sees the terminal that runs the tests.
func startChild(t T, cmd *exec.Cmd) child {
	t.Helper()
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setsid, cmd.WaitDelay = true, Timeout/2
	check(t, cmd.Start())
	c := child{t, cmd, make(chan struct{})}
	go func() {
		defer close(c.exited)
		_ = cmd.Wait() // the status is in ProcessState
	}()
	t.Cleanup(c.stop)
	return c
}

// stop lets the program end what it has started, before it is killed.
func (c child) stop() {
	_ = c.cmd.Process.Signal(syscall.SIGHUP)
	select {
	case <-c.exited:
	case <-time.After(5 * time.Second):
		_ = syscall.Kill(-c.Pid(), syscall.SIGKILL)
		<-c.exited
	}
}

// Pid returns the program's process id.
func (c child) Pid() int { return c.cmd.Process.Pid }

// Signal sends the program a signal.
func (c child) Signal(signal os.Signal) {
	c.t.Helper()
	check(c.t, c.cmd.Process.Signal(signal))
}

// Exited is closed once the program has ended.
func (c child) Exited() <-chan struct{} { return c.exited }

// status waits for the exit status. Death by a signal gives the signal's
// number negated, to tell it from an orderly exit with 128 and that number.
func (c child) status(describe func() string) int {
	c.t.Helper()
	select {
	case <-c.exited:
	case <-time.After(Timeout):
		// A Go program answers this with the stack of every goroutine.
		_ = c.cmd.Process.Signal(syscall.SIGQUIT)
		c.stop()
		c.t.Fatalf("%s did not end\n%s", c.cmd, describe())
	}
	if status := c.cmd.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return -int(status.Signal())
	}
	return c.cmd.ProcessState.ExitCode()
}

// Process is a program that runs without a terminal.
type Process struct {
	child
	stdout, stderr buffer
}

// StartProcess starts a command from Project.Freegent or Project.Command. Set its Stdin first to give it input.
func StartProcess(t T, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{}
	cmd.Stdout, cmd.Stderr = &p.stdout, &p.stderr
	p.child = startChild(t, cmd)
	return p
}

// Stdout returns the standard output so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr returns the standard error so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Wait waits for the program's end.
func (p *Process) Wait() Result {
	p.t.Helper()
	exit := p.status(func() string { return p.Stdout() + p.Stderr() })
	return Result{p.t, p.Stdout(), p.Stderr(), exit, p.cmd.ProcessState}
}

type buffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *buffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(data)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// Result is a finished run. Its Want methods can be chained.
type Result struct {
	t              T
	Stdout, Stderr string
	// Exit is the status, or a fatal signal's number negated.
	Exit int
	// State has the time and memory that it used.
	State *os.ProcessState
}

func (r Result) String() string {
	return fmt.Sprintf("exit status %d\n--- standard output\n%s\n--- standard error\n%s", r.Exit, r.Stdout, r.Stderr)
}

// WantExit ends the test unless the run had this exit status.
func (r Result) WantExit(status int) Result {
	r.t.Helper()
	if r.Exit != status {
		r.t.Fatalf("want exit status %d, got %s", status, r)
	}
	return r
}

// WantStdout fails the test unless standard output contains each part.
func (r Result) WantStdout(parts ...string) Result {
	r.t.Helper()
	return r.want("standard output", r.Stdout, parts)
}

// WantStderr fails the test unless standard error contains each part.
func (r Result) WantStderr(parts ...string) Result {
	r.t.Helper()
	return r.want("standard error", r.Stderr, parts)
}

func (r Result) want(name, text string, parts []string) Result {
	r.t.Helper()
	if !containsAll(text, parts) {
		r.t.Errorf("want %q on %s, got %s", parts, name, r)
	}
	return r
}

// JSON decodes standard output.
func (r Result) JSON(into any) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), into); err != nil {
		r.t.Fatalf("%v, in %s", err, r)
	}
}

func containsAll(text string, parts []string) bool {
	return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(text, part) })
}
