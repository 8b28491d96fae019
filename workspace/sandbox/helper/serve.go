package helper

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"freegent/workspace/policy"
)

const (
	processName = "freegent-helper"
	linkFD      = 3
)

// Main serves and exits if this process is a helper, and else returns at once.
func Main() {
	if len(os.Args) != 2 || os.Args[0] != processName {
		return
	}
	link, err := newLink(os.NewFile(linkFD, "link"))
	if err != nil {
		os.Exit(1)
	}
	s := &server{link: link, level: Level(os.Args[1]), born: make(chan struct{}, 1), commands: map[int]int{}, sessions: map[int]int{}}
	if err := s.prepare(); err != nil {
		_ = link.send(message{Op: opAnswer, Error: "cannot set up the sandbox: " + err.Error()})
		os.Exit(1)
	}
	go s.reap()
	s.serve()
	// At once, since exiting takes the namespaces down first.
	link.conn.Close()
	syscall.Exit(0)
}

// server is the helper's end of the link.
type server struct {
	link  *link
	level Level
	// born wakes the reaper, which has nothing to wait on without children.
	born chan struct{}

	view    *View
	spawner *spawner

	mu       sync.Mutex
	commands map[int]int // by process id, until the command ends
	sessions map[int]int // by command, while any process is alive
	alive    bool

	watching sync.Mutex
	ports    []int
	watch    *time.Timer
}

func (s *server) prepare() error {
	// Caught and not ignored, which commands would inherit. Only the link ends the helper.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	// Whatever freegent's parent left open must not reach commands.
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
	return prepareProcess(s.level)
}

func (s *server) serve() {
	for {
		m, err := s.link.receive()
		if err != nil {
			break
		}
		switch m.Op {
		case opRun:
			if err := s.run(m); err != nil {
				s.answer(m.ID, nil, err)
			}
			closeAll(m.files)
		case opKill:
			go s.kill(m.ID, m.Target)
		case opListen:
			file, err := listen(m.Target)
			s.answer(m.ID, file, err)
		case opDial:
			go func() {
				file, err := dial(m.Target)
				s.answer(m.ID, file, err)
			}()
		}
	}
	if s.isAlive() || !adoptsOrphans {
		killTree(func(p process) bool { return p.parent == os.Getpid() || !adoptsOrphans && hasMark(p.id, markPrefix()) })
	}
	if s.view != nil && s.view.Temp != "" {
		_ = policy.RemoveTemp(s.view.Temp) // In case freegent was killed. Nobody is left to tell.
	}
}

func (s *server) answer(id int, file *os.File, err error) {
	m := message{Op: opAnswer, ID: id}
	if err != nil {
		m.Error = err.Error()
	} else if file != nil {
		defer file.Close()
		m.files = []*os.File{file}
	}
	_ = s.link.send(m) // A broken link ends serve.
}

func (s *server) run(m message) error {
	if m.View != nil {
		s.view = m.View
		// An unconfined thread suits every view.
		if s.spawner != nil && s.level != None {
			s.spawner.retire()
			s.spawner = nil
		}
	}
	if len(m.files) == 0 {
		return syscall.EMFILE
	}
	if s.spawner == nil {
		spawner, err := newSpawner(s.level, s.view)
		if err != nil {
			return fmt.Errorf("cannot set up the sandbox: %w", err)
		}
		s.spawner = spawner
	}
	// Freegent may have been killed while the helper was starting.
	if s.link.abandoned() {
		return ErrGone
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	pid, err := s.spawner.spawn(m.Argv, append(slices.Clip(s.view.Env), mark(m.ID)), s.view.Root, descriptors(m.files))
	if err != nil {
		return fmt.Errorf("cannot start %s in %s: %w", m.Argv[0], s.view.Root, err)
	}
	s.commands[pid], s.sessions[m.ID] = m.ID, pid
	if !s.alive {
		s.alive = true
		s.born <- struct{}{}
	}
	return nil
}

// reap collects every process that ends, orphans included.
func (s *server) reap() {
	for range s.born {
		s.watchPorts()
		for alive := true; alive; {
			var status syscall.WaitStatus
			pid, _ := syscall.Wait4(-1, &status, 0, nil)
			var ended []message
			if ended, alive = s.collect(pid, status); len(ended) > 0 || !alive {
				// First, so that a server is forwarded by the time that its command returns.
				s.reportPorts(alive)
			}
			for _, m := range ended {
				m.Exit.Others = alive
				_ = s.link.send(m) // A broken link ends serve.
			}
		}
	}
}

// collect notes the end of pid and of any others that have ended, and reports
// whether any process is left.
func (s *server) collect(pid int, status syscall.WaitStatus) (ended []message, alive bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		if id, ok := s.commands[pid]; ok {
			delete(s.commands, pid)
			ended = append(ended, message{Op: opAnswer, ID: id, Exit: Exit{Code: exitCode(status)}})
		}
		var err error
		if pid, err = syscall.Wait4(-1, &status, syscall.WNOHANG, nil); pid <= 0 {
			if s.alive = !errors.Is(err, syscall.ECHILD); !s.alive {
				clear(s.sessions)
			}
			return ended, s.alive
		}
	}
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

func (s *server) kill(request, command int) {
	s.mu.Lock()
	session := s.sessions[command]
	s.mu.Unlock()
	if session != 0 || !adoptsOrphans {
		killTree(func(p process) bool {
			orphan := p.parent == os.Getpid() || !adoptsOrphans
			return session != 0 && p.session == session || orphan && hasMark(p.id, mark(command)+"\x00")
		})
	}
	s.reportPorts(s.isAlive())
	s.answer(request, nil, nil)
}

func (s *server) isAlive() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.alive
}
