// Package sandbox starts commands within a policy's bounds, and is their only
// way to the network: a proxy for hosts, and relays for ports on loopback.
package sandbox

import (
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"freegent/workspace/policy"
	"freegent/workspace/sandbox/helper"
)

// prepareDelay is shorter than any real model's reply, and longer than a turn
// that costs less than the helper's start would.
const prepareDelay = 40 * time.Millisecond

// Main must come first in main, and in the TestMain of tests that run
// commands: the helper is this same program.
func Main() {
	helper.Main()
	// They point into the memory that eraseKeys overwrites.
	for i, arg := range os.Args {
		os.Args[i] = strings.Clone(arg)
	}
}

// LevelFor returns how commands are confined in mode on this system. Off has a
// level too, for roles that may not write.
func LevelFor(mode policy.Mode) helper.Level {
	if mode == policy.Partial && helper.LandlockVersion() > 0 {
		return helper.Partial
	}
	level := helper.Available()
	if mode == policy.Partial && level == helper.Namespaces {
		return helper.None
	}
	return level
}

// Options configure a Sandbox.
type Options struct {
	Policy *policy.Policy
	// Keys returns the names of the providers' key variables, and the values of known keys.
	Keys func() (names, values []string)
	// Landlock, if set, is an older version of it to keep to.
	Landlock int
}

// Sandbox belongs to one session. It starts nothing until it is used.
type Sandbox struct {
	options Options
	policy  *policy.Policy
	gate    *gate
	notes   notes
	sweeper sweeper

	mu       sync.Mutex
	closed   bool
	prepare  *time.Timer
	missing  missingPaths
	confined *cell
	outside  *helper.Helper
	// Environments are made once, by whether they are for outside.
	environments map[bool][]string
}

// cell is a confined helper with its network.
type cell struct {
	helper  *helper.Helper
	network *network
}

// New returns a Sandbox that the caller has to close.
func New(options Options) *Sandbox {
	if options.Landlock == 0 {
		options.Landlock = helper.LandlockVersion()
	}
	s := &Sandbox{options: options, policy: options.Policy, environments: map[bool][]string{}}
	s.gate = newGate(s.policy, &s.notes)
	s.sweeper.notes, s.sweeper.policy = &s.notes, s.policy
	return s
}

// Prepare starts the helper in the background, so that a first command need not wait.
func (s *Sandbox) Prepare() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.prepare != nil {
		return
	}
	s.prepare = time.AfterFunc(prepareDelay, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		// A failure comes again with the first command, which reports it.
		if s.closed {
			return
		} else if s.policy.Unbounded() || LevelFor(s.policy.Mode()) == helper.None {
			_ = s.startOutside()
		} else {
			_ = s.startConfined()
		}
	})
}

func (s *Sandbox) startOutside() (err error) {
	if s.outside == nil || s.outside.Gone() {
		s.eraseKeys()
		s.outside, err = helper.Start(helper.None, nil)
	}
	return err
}

// eraseKeys is for commands that can see this process.
func (s *Sandbox) eraseKeys() {
	if _, values := s.options.Keys(); len(values) > 0 {
		helper.EraseFromProc(values)
	}
}

func (s *Sandbox) startConfined() error {
	if s.confined != nil {
		if !s.confined.helper.Gone() {
			return nil
		}
		s.confined.network.close()
		s.confined = nil
	}
	level := LevelFor(s.policy.Mode())
	if level != helper.Namespaces {
		s.eraseKeys()
	}
	network := newNetwork(level, s.policy, s.gate, &s.notes)
	started, err := helper.Start(level, network.forward)
	if err != nil {
		return err
	}
	network.helper = started
	s.confined = &cell{started, network}
	return nil
}

// Command is a program to start in the workspace.
type Command struct {
	Argv []string
	// Text is the command as the user would read it.
	Text   string
	Permit policy.Permit
	// Input may be nil. The caller closes both files once Start returns.
	Output, Input *os.File
}

// Process is a started Command.
type Process struct {
	*helper.Process
	ended func(helper.Exit)
}

// Wait returns the exit status of the command's first process. Call it once.
func (p *Process) Wait() (int, error) {
	exit, err := p.Process.Wait()
	p.ended(exit)
	return exit.Code, err
}

// Start starts a command.
func (s *Sandbox) Start(command Command) (*Process, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return nil, errors.New("the session is closed")
	case command.Permit.Outside:
	case LevelFor(s.policy.Mode()) != helper.None:
		return s.startInside(command)
	case s.policy.ReadOnly() && !policy.PlainlyReadOnly(command.Text):
		return nil, errors.New("this session is read-only and this system has no sandbox, so only commands that plainly just read can run, such as ls, cat, grep and git diff")
	}
	bounds, err := s.policy.Bounds(command.Text, policy.Permit{Outside: true})
	if err == nil {
		err = s.startOutside()
	}
	if err != nil {
		return nil, err
	}
	view := &helper.View{Bounds: bounds, Env: s.environment(true)}
	return &Process{s.outside.Run(view, command.Argv, command.Output, command.Input), func(helper.Exit) {}}, nil
}

func (s *Sandbox) startInside(command Command) (*Process, error) {
	if err := s.startConfined(); err != nil {
		return nil, err
	}
	bounds, err := s.policy.Bounds(command.Text, command.Permit)
	if err != nil {
		return nil, err
	}
	network := s.confined.network
	view, absent := s.view(bounds, network.level)
	if err := network.open(command, view); err != nil {
		return nil, err
	}
	view.Env = s.confinedEnvironment(network.proxyPort, command.Permit.ReadOnly)
	sweep := s.sweeper.before(command, network.level, view, absent)
	s.gate.commandStarts(command.Text, command.Permit.Ports)
	process := s.confined.helper.Run(view, command.Argv, command.Output, command.Input)
	return &Process{process, func(exit helper.Exit) {
		s.gate.commandEnded(command.Text, exit.Others)
		network.commandEnded(exit.Others)
		sweep()
	}}, nil
}

// Waited is how long commands have waited for the user's answers so far.
func (s *Sandbox) Waited() time.Duration { return s.gate.waited() }

// TakeNotes returns what the model should know of the sandbox's doings since the last call.
func (s *Sandbox) TakeNotes() []string { return s.notes.take() }

// HasNotes reports whether TakeNotes would return any.
func (s *Sandbox) HasNotes() bool { return s.notes.any() }

// Close returns when everything that commands started is dead.
func (s *Sandbox) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	if s.prepare != nil {
		s.prepare.Stop()
	}
	s.gate.close()
	if s.outside != nil {
		s.outside.Close()
	}
	if s.confined != nil {
		s.confined.helper.Close()
		s.confined.network.close()
		s.sweeper.sweepRedirects()
	}
}
