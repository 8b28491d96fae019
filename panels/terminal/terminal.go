// Package terminal owns the user's terminal: its modes, its input as events,
// and the gocui views that are drawn on it.
//
// One goroutine, the one in Run, reads, handles and draws, so a key is echoed
// without a hand-over. Other goroutines reach it through Post and PostLazily;
// every other method is for that goroutine alone.
package terminal

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

const (
	// The alternate screen, no wrapping, marked pastes, and
	// modified keys in xterm's way and in kitty's.
	enterModes = "\x1b[?1049h\x1b[?7l\x1b[?2004h\x1b[>4;2m\x1b[>5u"
	leaveModes = "\x1b[<u\x1b[>4m\x1b[?2004l\x1b[?7h\x1b[0m\x1b[?25h\x1b[?1049l"
	// Buttons and drags, but no bare movement, which would wake us for nothing.
	mouseOn  = "\x1b[?1000h\x1b[?1002h\x1b[?1006h"
	mouseOff = "\x1b[?1006l\x1b[?1002l\x1b[?1000l"

	askBackground = "\x1b]11;?\x1b\\"
)

// Terminal is a terminal in raw mode. gocui keeps its screen in a global, so a
// process can have only one at a time.
type Terminal struct {
	*canvas
	*queue
	device *os.File
	fd     int
	// found is the state to go back to. It is nil while we have let go.
	found   *term.State
	mouse   bool
	decoder decoder
	quit    bool
	// lent is set during Lend. Any goroutine may read it.
	lent atomic.Bool
	// redrawAt is when the frame on screen goes out of date by itself.
	redrawAt time.Time
}

// Available reports whether standard input and output are a terminal that can show a screen.
func Available() bool {
	return term.IsTerminal(syscall.Stdin) && term.IsTerminal(syscall.Stdout) && os.Getenv("TERM") != "dumb"
}

// Open takes over the terminal on standard input and output.
func Open() (*Terminal, error) {
	device, err := openDevice()
	if err != nil {
		return nil, fmt.Errorf("open the terminal: %w", err)
	}
	return New(device)
}

// New takes over device, which must support deadlines, and closes it in the end.
func New(device *os.File) (*Terminal, error) {
	t := &Terminal{device: device, queue: &queue{device: device}}
	// File.Fd would make the device blocking, and then no deadline could wake Run.
	raw, err := device.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { t.fd = int(fd) })
	}
	if err == nil {
		t.canvas, err = newCanvas()
	}
	if err == nil {
		err = t.enter()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("set up the terminal: %w", err), device.Close())
	}
	t.Send(askBackground)
	return t, nil
}

// Close leaves the terminal as it was found.
func (t *Terminal) Close() {
	t.leave()
	t.gui.Close()
	_ = t.device.Close() // nothing is buffered
}

func (t *Terminal) enter() error {
	found, err := term.MakeRaw(t.fd)
	if err != nil {
		return err
	}
	if t.found == nil {
		t.found = found
		t.Send(enterModes)
	}
	if t.mouse {
		t.Send(mouseOn)
	}
	t.Repaint()
	return nil
}

func (t *Terminal) leave() {
	if t.found == nil {
		return
	}
	t.Send(endUpdate + mouseOff + leaveModes)
	t.Flush()
	_ = term.Restore(t.fd, t.found) // fails only if the terminal is gone
	t.found = nil
}

func (t *Terminal) size() unix.Winsize {
	size, err := unix.IoctlGetWinsize(t.fd, unix.TIOCGWINSZ)
	if err != nil || size.Col == 0 || size.Row == 0 {
		return unix.Winsize{Col: 80, Row: 24}
	}
	return *size
}

// Repaint has the next frame drawn from scratch, at the terminal's present size.
func (t *Terminal) Repaint() {
	size := t.size()
	t.reset(int(size.Col), int(size.Row))
}

// catchUpOnSize covers a resize that came before we listened for them.
func (t *Terminal) catchUpOnSize() {
	if size := t.size(); int(size.Col) != t.grid.width || int(size.Row) != t.grid.height {
		t.Repaint()
	}
}

// CellSize is a cell's size in pixels, or zero where the terminal does not say.
func (t *Terminal) CellSize() (width, height int) {
	size := t.size()
	return int(size.Xpixel / size.Col), int(size.Ypixel / size.Row)
}

// Send writes escape sequences with the next frame, in order with its cells.
func (t *Terminal) Send(sequences string) { t.grid.output = append(t.grid.output, sequences...) }

// Flush writes out the frame. Run does so after each Draw.
func (t *Terminal) Flush() {
	if len(t.grid.output) > 0 {
		_, _ = t.device.Write(t.grid.output) // a terminal that is gone ends Run at the next read
	}
	t.grid.output = t.grid.output[:0]
	if cap(t.grid.output) > 1<<20 {
		t.grid.output = nil
	}
}

// SetMouse takes the mouse, or hands selection back to the terminal.
func (t *Terminal) SetMouse(on bool) {
	if on == t.mouse {
		return
	}
	if t.mouse = on; on {
		t.Send(mouseOn)
	} else {
		t.Send(mouseOff)
	}
}

// Bell rings the terminal's bell.
func (t *Terminal) Bell() { t.Send("\a") }

// Notify shows a desktop notice, in the dialect of the terminal at hand. The
// message must hold no control character.
func (t *Terminal) Notify(title, message string) {
	switch {
	case os.Getenv("TMUX") != "" || os.Getenv("STY") != "":
		t.Bell() // a multiplexer passes on nothing else
	case os.Getenv("TERM") == "xterm-kitty":
		t.Send("\x1b]99;;" + title + ": " + message + "\x1b\\")
	case os.Getenv("TERM_PROGRAM") == "iTerm.app" || os.Getenv("LC_TERMINAL") == "iTerm2":
		t.Send("\x1b]9;" + title + ": " + message + "\x1b\\")
	default:
		t.Send("\x1b]777;notify;" + title + ";" + message + "\x1b\\")
	}
}

// Lend gives the terminal to use, as it was found, and then takes it back.
func (t *Terminal) Lend(use func() error) error {
	t.leave()
	t.lent.Store(true)
	err := use()
	t.lent.Store(false)
	return errors.Join(err, t.enter())
}

// Suspend stops the job as Ctrl+Z does, and returns once it is continued.
func (t *Terminal) Suspend() error {
	return t.Lend(func() error {
		if !isJob() {
			return nil
		}
		continued := make(chan os.Signal, 1)
		signal.Notify(continued, syscall.SIGCONT)
		defer signal.Stop(continued)
		if err := syscall.Kill(0, syscall.SIGTSTP); err != nil {
			return err
		}
		select {
		case <-continued:
		case <-time.After(5 * time.Second): // the signal was lost
		}
		return nil
	})
}

// isJob reports whether there is a shell to continue us. A program that the
// terminal started itself is in the group that leads the session.
func isJob() bool {
	session, err := unix.Getsid(0)
	return err == nil && session != syscall.Getpgrp()
}

// onStopSignal stops the process, but only once the terminal is as it was found.
func (t *Terminal) onStopSignal(program Program) {
	switch {
	case !isJob():
	case t.lent.Load():
		// Go never gives a signal that it has caught its default action back.
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	default:
		t.Post(func() { program.Handle(Suspension{}) })
	}
}
