// Package helper is the process that starts commands: this same program, run
// once a session and kept. Commands then share one network, pay no set-up each,
// and die with freegent however it ends, because the helper sees its link close.
//
// On Linux the helper itself is not confined. Each View gets a thread that is,
// and commands are forked from that thread, so a new grant disturbs no running job.
package helper

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"reflect"
	"sync"
	"syscall"

	"freegent/workspace/policy"
)

// Level is how strongly a system can confine commands.
type Level string

// The levels.
const (
	None Level = "none"
	// Partial is Landlock without namespaces.
	Partial Level = "partial"
	// Namespaces is the full sandbox of Linux, with a network of its own.
	Namespaces Level = "namespaces"
	// Seatbelt is the sandbox-exec of macOS.
	Seatbelt Level = "seatbelt"
)

// The versions of Landlock that brought what is used here.
const (
	landlockRefer    = 2
	landlockTruncate = 3
	// LandlockTCP filters connections by port.
	LandlockTCP = 4
	// LandlockScopes keeps signals and abstract sockets inside.
	LandlockScopes = 6
	// LandlockSockets guards Unix sockets that have a path.
	LandlockSockets = 9
)

// View is the world as commands see it. Its Hidden and Guarded paths exist.
type View struct {
	policy.Bounds
	Env []string
	// StandIns are the links that commands find in place of some Guarded files.
	StandIns map[string]string
	// Open and Closed are ports, for levels that share the user's network:
	// commands connect to Open ones, and to those from 1024 up that are not Closed.
	Open, Closed []int
	// Landlock is the version of it to use.
	Landlock int
	// Stamp changes when a path has become another file, which voids its rule.
	Stamp uint64
}

// Exit is how a command ended.
type Exit struct {
	// Code is 128 plus the signal's number for a command that one killed.
	Code int `json:",omitempty"`
	// Others is set if any process that the helper started is still alive.
	Others bool `json:",omitempty"`
}

// ErrGone reports a helper that has ended, and all its commands with it.
var ErrGone = errors.New("the sandbox's helper process has ended")

// Helper is freegent's end of the link.
type Helper struct {
	link      *link
	listening func(ports []int)
	gone      chan struct{}

	running sync.Mutex // orders runs, as each may rely on the view before it
	view    *View

	mu      sync.Mutex
	lastID  int
	waiting map[int]chan message
	failure error
}

// Start does not wait for the helper to be ready. At the Namespaces level,
// listening is told each new set of ports that are listened on inside.
func Start(level Level, listening func(ports []int)) (*Helper, error) {
	ours, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	link, err := newLink(ours)
	if err != nil {
		return nil, err
	}
	// It only passes messages, and with one processor no thread is woken to help.
	process := &exec.Cmd{Args: []string{processName, string(level)}, Env: []string{"GOMAXPROCS=1"}, Dir: "/", ExtraFiles: []*os.File{theirs}}
	if err = describeProcess(process, level); err == nil {
		err = process.Start()
	}
	if err != nil {
		link.conn.Close()
		return nil, fmt.Errorf("cannot start the sandbox: %w", err)
	}
	h := &Helper{link: link, listening: listening, gone: make(chan struct{}), waiting: map[int]chan message{}}
	go func() {
		h.dispatch()
		_ = process.Wait() // Nobody waits for this: namespaces are slow to take down.
	}()
	return h, nil
}

func socketPair() (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(fds[0])
	syscall.CloseOnExec(fds[1])
	return os.NewFile(uintptr(fds[0]), "link"), os.NewFile(uintptr(fds[1]), "link"), nil
}

func (h *Helper) dispatch() {
	defer h.link.conn.Close()
	failure := ErrGone
	for {
		m, err := h.link.receive()
		if err != nil {
			break
		}
		h.mu.Lock()
		waiter := h.waiting[m.ID]
		delete(h.waiting, m.ID)
		h.mu.Unlock()
		switch {
		case waiter != nil:
			waiter <- m
		case m.Op == opListening:
			h.listening(m.Ports)
		case m.Error != "":
			failure = errors.New(m.Error)
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failure = failure
	close(h.gone)
}

// request leaves a failed send to await, which learns why the helper ended.
func (h *Helper) request(m message) (int, <-chan message) {
	answer := make(chan message, 1)
	h.mu.Lock()
	h.lastID++
	m.ID = h.lastID
	h.waiting[m.ID] = answer
	h.mu.Unlock()
	if err := h.link.send(m); err != nil {
		_ = h.link.conn.CloseWrite()
	}
	return m.ID, answer
}

func (h *Helper) await(answer <-chan message) (message, error) {
	var m message
	select {
	case m = <-answer:
	case <-h.gone:
		select {
		case m = <-answer:
		default:
			return m, h.failure
		}
	}
	if m.Error != "" {
		return m, errors.New(m.Error)
	}
	return m, nil
}

// Process is a command that the helper runs.
type Process struct {
	helper *Helper
	id     int
	answer <-chan message
}

// Run starts argv in the view's Root, with no input if input is nil. The
// caller still has to close the files.
func (h *Helper) Run(view *View, argv []string, output, input *os.File) *Process {
	m := message{Op: opRun, Argv: argv, files: []*os.File{output}}
	if input != nil {
		m.files = append(m.files, input)
	}
	h.running.Lock()
	defer h.running.Unlock()
	if !reflect.DeepEqual(view, h.view) {
		h.view, m.View = view, view
	}
	id, answer := h.request(m)
	return &Process{h, id, answer}
}

// Wait returns when the command's first process ends. Call it once.
func (p *Process) Wait() (Exit, error) {
	m, err := p.helper.await(p.answer)
	return m.Exit, err
}

// Kill returns when everything that the command started is dead.
func (p *Process) Kill() {
	_, answer := p.helper.request(message{Op: opKill, Target: p.id})
	_, _ = p.helper.await(answer) // A helper that has ended took its commands along.
}

// Listen listens on the commands' loopback. Port 0 picks a free one.
func (h *Helper) Listen(port int) (net.Listener, error) {
	return socket(h, opListen, port, net.FileListener)
}

// Dial connects to a server on the commands' loopback.
func (h *Helper) Dial(port int) (net.Conn, error) {
	return socket(h, opDial, port, net.FileConn)
}

// socket has the helper make a socket, which stays in its network when passed out.
func socket[T any](h *Helper, op operation, port int, wrap func(*os.File) (T, error)) (T, error) {
	_, answer := h.request(message{Op: op, Target: port})
	m, err := h.await(answer)
	defer closeAll(m.files)
	if err == nil && len(m.files) == 0 {
		err = syscall.EMFILE
	}
	if err != nil {
		var none T
		return none, err
	}
	return wrap(m.files[0])
}

// Gone reports whether the helper has ended.
func (h *Helper) Gone() bool {
	select {
	case <-h.gone:
		return true
	default:
		return false
	}
}

// Close returns when every command is dead.
func (h *Helper) Close() {
	h.running.Lock()
	used := h.view != nil
	h.running.Unlock()
	if used {
		_ = h.link.conn.CloseWrite()
	} else {
		// It may still be starting, and has nothing to clean up.
		h.link.conn.Close()
	}
	<-h.gone
}
