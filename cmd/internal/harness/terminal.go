package harness

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// Options describe a terminal. The zero value is a dark one of the usual size.
type Options struct {
	Columns, Rows int
	Light         bool
	// Mute terminals answer no query.
	Mute bool
	// Prepare, if set, is given the program's end of the terminal before it starts.
	Prepare func(*os.File)
}

// Terminal is a program on a pseudo-terminal, and the screen that it draws.
type Terminal struct {
	child
	*display
	master *os.File
	// found is the line discipline before the program started.
	found *term.State
	// drained is closed once the program's last output is on the screen.
	drained chan struct{}
}

// StartTerminal starts any command in a terminal of its own.
func StartTerminal(t T, cmd *exec.Cmd, options Options) *Terminal {
	t.Helper()
	options.Columns, options.Rows = cmp.Or(options.Columns, Columns), cmp.Or(options.Rows, Rows)
	master, slave := openPty(t)
	defer slave.Close()
	terminal := &Terminal{child: child{t: t}, display: newDisplay(options, master), master: master, drained: make(chan struct{})}
	go func() {
		defer close(terminal.drained)
		terminal.play(master)
	}()
	t.Cleanup(func() {
		master.Close()
		<-terminal.drained
	})
	terminal.Resize(options.Columns, options.Rows)
	if options.Prepare != nil {
		options.Prepare(slave)
	}
	terminal.found = terminal.lineDiscipline()

	cmd.Stdin, cmd.Stdout, cmd.Stderr = slave, slave, slave
	cmd.SysProcAttr = &syscall.SysProcAttr{Setctty: true}
	terminal.child = startChild(t, cmd)
	return terminal
}

// openPty returns a master that does not block, so that closing it hangs up
// even while it is being read.
func openPty(t T) (master, slave *os.File) {
	t.Helper()
	blocking, slave, err := pty.Open()
	check(t, err)
	defer blocking.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	check(t, err)
	check(t, unix.SetNonblock(fd, true))
	return os.NewFile(uintptr(fd), "pty"), slave
}

func (t *Terminal) control(f func(fd int) error) {
	t.t.Helper()
	conn, err := t.master.SyscallConn()
	check(t.t, err)
	check(t.t, conn.Control(func(fd uintptr) { err = f(int(fd)) }))
	check(t.t, err)
}

func (t *Terminal) lineDiscipline() (state *term.State) {
	t.t.Helper()
	t.control(func(fd int) (err error) {
		state, err = term.GetState(fd)
		return err
	})
	return state
}

// Resize changes the window's size.
func (t *Terminal) Resize(columns, rows int) {
	t.t.Helper()
	t.resize(columns, rows)
	t.control(func(fd int) error {
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: uint16(columns), Row: uint16(rows)})
	})
}

// HangUp closes the terminal, as when its window is closed or SSH drops.
func (t *Terminal) HangUp() { t.master.Close() }

// WaitUntil checks a condition after each frame until it holds.
func (t *Terminal) WaitUntil(what string, holds func() bool) {
	t.t.Helper()
	if !t.await(holds) {
		t.t.Fatalf("waited in vain for %s\n%s", what, t)
	}
}

// await gives up after Timeout, or once no more output can come.
func (t *Terminal) await(holds func() bool) bool {
	for timeout := time.After(Timeout); ; {
		changed := t.changed()
		if holds() {
			return true
		}
		select {
		case <-changed:
		case <-t.drained:
			return holds()
		case <-timeout:
			return holds()
		}
	}
}

// Watch returns a channel that gets the moment at which the output was read that
// first makes shown true of the screen. It ends any earlier watch.
func (t *Terminal) Watch(shown func(screen string) bool) <-chan time.Time {
	moment, seen := make(chan time.Time, 1), false
	watch := func(read time.Time) {
		if !seen && shown(t.Text()) {
			seen = true
			moment <- read
		}
	}
	t.watch.Store(&watch)
	return moment
}

// WaitFor waits until the screen shows all these texts at once.
func (t *Terminal) WaitFor(texts ...string) {
	t.t.Helper()
	t.WaitUntil(fmt.Sprintf("%q", texts), func() bool { return containsAll(t.Text(), texts) })
}

// WaitForNo waits until the screen shows none of these texts.
func (t *Terminal) WaitForNo(texts ...string) {
	t.t.Helper()
	t.WaitUntil(fmt.Sprintf("none of %q", texts), func() bool {
		screen := t.Text()
		return !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(screen, text) })
	})
}

// WaitForQuiet waits until the program has written nothing for that long.
func (t *Terminal) WaitForQuiet(quiet time.Duration) {
	t.t.Helper()
	for timeout := time.After(Timeout); ; {
		select {
		case <-t.changed():
		case <-time.After(quiet):
			return
		case <-timeout:
			t.t.Fatalf("the output never paused for %s\n%s", quiet, t)
		}
	}
}

// Wait waits for the program's end and its last output. It returns the exit
// status, or a fatal signal's number negated.
func (t *Terminal) Wait() int {
	t.t.Helper()
	status := t.status(func() string {
		t.WaitForQuiet(100 * time.Millisecond)
		output := t.Output()
		return output[max(strings.LastIndex(output, "SIGQUIT"), 0):] + t.String()
	})
	Await(t.t, "all that the program started to let go of the terminal", t.drained)
	return status
}

// WantExit waits for the program's end, which must have this status and leave
// the terminal as it was found.
func (t *Terminal) WantExit(status int) {
	t.t.Helper()
	if got := t.Wait(); got != status {
		t.t.Fatalf("exit status %d, want %d\n%s", got, status, t)
	}
	t.WantRestored()
}

// WantRestored fails the test unless the terminal is as the program found it.
func (t *Terminal) WantRestored() {
	t.t.Helper()
	left := t.leftovers()
	if !reflect.DeepEqual(t.lineDiscipline(), t.found) {
		left = append(left, "the line discipline (echo, raw input)")
	}
	if len(left) > 0 {
		t.t.Errorf("the terminal was not restored: %s", strings.Join(left, ", "))
	}
}
