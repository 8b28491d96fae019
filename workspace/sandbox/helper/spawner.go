package helper

import (
	"os"
	"runtime"
	"slices"
	"syscall"
)

// spawner is a confined thread. What it forks inherits the confinement.
type spawner struct {
	work chan func()
	// prefix goes before each command.
	prefix     []string
	attributes *syscall.SysProcAttr
	null       *os.File
}

func newSpawner(level Level, view *View) (*spawner, error) {
	s := &spawner{work: make(chan func()), attributes: commandAttributes(level)}
	go s.serve(nil)
	var err error
	s.do(func() {
		if s.prefix, err = confineThread(level, view); err == nil {
			// Opened inside, or it would lead to a mount that is writable.
			s.null, err = os.Open(os.DevNull)
		}
	})
	if err != nil {
		close(s.work)
		return nil, err
	}
	return s, nil
}

// serve never unlocks its thread, so the thread ends with it.
func (s *spawner) serve(locked chan<- struct{}) {
	runtime.LockOSThread()
	if locked != nil {
		close(locked)
	}
	if onMainThread() {
		// That one cannot end, and stands for the process in /proc.
		moved := make(chan struct{})
		go s.serve(moved)
		<-moved
		runtime.UnlockOSThread()
		return
	}
	for work := range s.work {
		work()
	}
}

func (s *spawner) do(work func()) {
	done := make(chan struct{})
	s.work <- func() {
		defer close(done)
		work()
	}
	<-done
}

// spawn takes the output, then perhaps the input, in files.
func (s *spawner) spawn(argv, env []string, dir string, files []int) (pid int, err error) {
	input, output := s.null.Fd(), uintptr(files[0])
	if len(files) > 1 {
		input = uintptr(files[1])
	}
	argv = slices.Concat(s.prefix, argv)
	s.do(func() {
		pid, err = syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{Dir: dir, Env: env, Files: []uintptr{input, output, output}, Sys: s.attributes})
	})
	return pid, err
}

// retire leaves running commands as they are.
func (s *spawner) retire() {
	close(s.work)
	s.null.Close()
}
