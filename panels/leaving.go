package panels

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"freegent/app/protocol"
)

// workUnderWay says what leaving the window would end, and is empty if nothing.
func (w *window) workUnderWay() string {
	switch jobs := len(w.status.Jobs); {
	case w.status.Busy():
		return "a turn"
	case w.shell != nil:
		return "your command"
	case slices.ContainsFunc(w.status.Subtasks, func(subtask protocol.Subtask) bool { return subtask.State == protocol.Working }):
		return "a sub-task"
	case jobs > 0:
		return protocol.Count(jobs, "background job")
	}
	if slow, ok := w.slowCommand(); ok {
		return commandName(slow.Command)
	}
	return ""
}

// isolated reports whether the window shows the copy that it was opened on.
func (w *window) isolated() bool { return w.status.Isolated && w.status.SessionID == w.firstSession }

// quit asks first if that would end work, or leave some behind.
func (s *screen) quit() {
	yes := answer{"y", "Yes, stop and quit", func() {
		s.dismissing = true
		s.terminal.Quit()
	}}
	var lines []string
	for _, w := range append([]*window{s.window}, s.windows...) {
		if work := w.workUnderWay(); work != "" {
			if w != s.window {
				work += fmt.Sprint(" in window ", slices.Index(s.windows, w)+1)
			}
			lines = []string{"Quit with " + work + " still running?"}
			break
		}
	}
	if slices.ContainsFunc(s.windows, (*window).isolated) {
		if lines == nil {
			lines, yes.text = []string{"Quit with an isolated window open?"}, "Yes, quit"
		}
		lines = append(lines, "Work that is not merged is kept, and /tasks opens it again.")
	}
	if lines == nil {
		yes.do()
		return
	}
	answers := []answer{yes, keepWorking}
	if s.config.Lasting {
		answers = append(answers, answer{"d", "Detach, and leave it all running", s.terminal.Quit})
	}
	s.window.confirm("Quit", lines, answers)
}

func (s *screen) detach() error {
	if !s.config.Lasting {
		return errors.New("nothing would go on without this screen: start with `freegent attach` to be able to detach")
	}
	if slices.ContainsFunc(s.windows, func(w *window) bool { return w.shell != nil }) {
		s.window.confirm("Detach", []string{"Your own command can't go on without this screen. Detach?"},
			[]answer{{"y", "Yes, stop it and detach", s.terminal.Quit}, keepWorking})
	} else {
		s.terminal.Quit()
	}
	return nil
}

// closeWindow is /close. The engine asks about unmerged work.
func (s *screen) closeWindow() {
	w := s.window
	dismiss := func() {
		w.urgent(protocol.Command{Name: protocol.Dismiss}, func(reply protocol.Reply, err error) {
			switch {
			case err != nil || reply.Declined:
				w.show(reply, err)
			case !slices.Contains(s.windows, w):
			case len(s.windows) == 1:
				s.terminal.Quit()
			default:
				s.dropWindow(w)
			}
		})
	}
	if work := w.workUnderWay(); work != "" {
		w.confirm("Close", []string{"Close this window with " + work + " still running?"},
			[]answer{{"y", "Yes, stop and close", dismiss}, keepWorking})
	} else {
		dismiss()
	}
}

func (s *screen) dropWindow(w *window) {
	s.remove(w)
	s.closing.Go(w.release(false))
}

// release returns what ends the window, which may run on any goroutine: the
// window itself is not to be used again.
func (w *window) release(dismiss bool) func() error {
	closeInput, settled, patience := w.input.release(), w.settled, lastCall
	if w.status.Offline {
		patience = 0
	}
	return func() error {
		// The draft first: it must be safe even if the engine is slow to let go.
		err := closeInput()
		waitFor(settled, patience)
		if dismiss {
			ctx, cancel := context.WithTimeout(w.ctx, patience)
			defer cancel()
			_, _ = w.conn.Do(ctx, protocol.Command{Name: protocol.Dismiss}) // an engine that is gone has nothing to end
		}
		return errors.Join(err, w.close())
	}
}

// close ends every window. The isolated ones go first, since the engine lets a
// session go only when it is dismissed by its last client, and they count as such.
func (s *screen) close() error {
	err := s.closing.Wait()
	for _, isolated := range []bool{true, false} {
		for _, w := range s.windows {
			if w.isolated() == isolated {
				err = errors.Join(err, w.release(s.dismissing && !isolated)())
			}
		}
	}
	return err
}
