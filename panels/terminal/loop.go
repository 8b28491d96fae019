package terminal

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// Program is what Run shows.
type Program interface {
	Handle(Event)
	// Draw calls Show with the whole frame. It follows each batch of events.
	Draw()
}

// Run handles input and posted work until Quit, the end of ctx or a hang-up.
func (t *Terminal) Run(ctx context.Context, program Program) {
	defer t.watch(ctx, program)()

	buffer := make([]byte, 16<<10)
	events := t.typedAhead(buffer)
	giveUpAt := time.Now().Add(t.decoder.patience())
	for {
		posted := t.take()
		for _, work := range posted {
			work()
		}
		for _, event := range events {
			if !t.quit {
				program.Handle(event)
			}
		}
		if t.quit {
			return
		}
		if len(posted) > 0 || len(events) > 0 || t.fresh || !t.redrawAt.IsZero() && !time.Now().Before(t.redrawAt) {
			t.redrawAt = time.Time{}
			program.Draw()
			t.Flush()
		}

		t.wakeBy(t.redrawAt)
		if t.decoder.waiting() {
			t.wakeBy(giveUpAt)
		}
		n, gone := t.read(buffer)
		if gone {
			return
		}
		events = t.decoder.feed(buffer[:n])
		if n > 0 {
			giveUpAt = time.Now().Add(t.decoder.patience())
		} else if !time.Now().Before(giveUpAt) {
			events = t.decoder.flush()
		}
	}
}

// Quit makes Run return.
func (t *Terminal) Quit() { t.quit = true }

// RedrawAt asks, during Draw, for another frame by then.
func (t *Terminal) RedrawAt(when time.Time) {
	if t.redrawAt.IsZero() || when.Before(t.redrawAt) {
		t.redrawAt = when
	}
}

func (t *Terminal) read(buffer []byte) (n int, gone bool) {
	n, err := t.device.Read(buffer)
	if !errors.Is(err, os.ErrDeadlineExceeded) {
		return n, err != nil
	}
	// A read that is past its deadline does not look, so a flood of posts
	// would keep the keys out.
	n, _ = syscall.Read(t.fd, buffer)
	return max(n, 0), false
}

// typedAhead returns what was typed before raw mode, when the terminal still
// turned Enter into a line feed.
func (t *Terminal) typedAhead(buffer []byte) []Event {
	n, _ := syscall.Read(t.fd, buffer)
	return t.decoder.feed(bytes.ReplaceAll(buffer[:max(n, 0)], []byte("\n"), []byte("\r")))
}

// watch turns resizes, being stopped or continued and the end of ctx into posted work.
func (t *Terminal) watch(ctx context.Context, program Program) (stop func()) {
	done := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		signals := make(chan os.Signal, 3)
		signal.Notify(signals, syscall.SIGWINCH, syscall.SIGCONT, syscall.SIGTSTP)
		defer signal.Stop(signals)
		t.Post(t.catchUpOnSize)
		for {
			select {
			case <-done:
				return
			case <-ctx.Done():
				// A terminal that has stopped reading must not keep us alive.
				_ = t.device.SetWriteDeadline(time.Now().Add(time.Second))
				t.Post(t.Quit)
				return
			case received := <-signals:
				switch received {
				case syscall.SIGWINCH:
					t.Post(t.Repaint)
				case syscall.SIGTSTP:
					t.onStopSignal(program)
				default:
					// The shell has had the terminal, and has put its own modes back.
					t.Post(func() { _ = t.enter() })
				}
			}
		}
	})
	return func() {
		close(done)
		watcher.Wait()
	}
}
