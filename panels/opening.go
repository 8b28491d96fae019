package panels

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"freegent/app/protocol"
	"freegent/panels/picture"
)

// addWindow opens a window on a connection, and gives it the keyboard.
func (s *screen) addWindow(conn protocol.Conn, input *inputLine) *window {
	w := newWindow(newLink(s.ctx, conn, s.poster), &s.keys, input)
	w.log.ShowPictures(s.painter.Protocol != picture.None)
	s.windows = append(s.windows, w)
	s.activate(w)
	return w
}

// listen starts a window's events.
func (s *screen) listen(w *window) {
	w.listen(func(event protocol.Event) { s.apply(w, event) }, func(err error) {
		switch _, unopened := errors.AsType[connectError](err); {
		case !slices.Contains(s.windows, w):
		case unopened && len(s.windows) > 1:
			s.dropWindow(w)
			s.window.show(protocol.Reply{}, err)
		default:
			// Any other error says itself what has happened.
			if s.err = err; errors.Is(err, io.EOF) {
				s.err = errors.New("the connection to the engine was lost")
			}
			s.terminal.Quit()
		}
	})
}

// openWindow shows a window at once and connects it meanwhile, so that what is
// typed next goes to it. choose is called off the screen's goroutine.
func (s *screen) openWindow(choose func(context.Context) (protocol.Options, error)) {
	from, engine := s.window.status, s.config.Engine
	conn := connectLater(s.ctx, func(ctx context.Context) (protocol.Conn, error) {
		options, err := choose(ctx)
		if err != nil {
			return nil, err
		}
		return engine.Connect(ctx, options)
	})
	w := s.addWindow(conn, openInputLine(s.config.StateDir, s.config.Options))
	w.status = protocol.Status{Workspace: from.Workspace, Model: from.Model, Role: from.Role, Screen: from.Screen}
	w.log.SetUnfolded(from.Screen.Verbose)
	s.listen(w)
}

// optionsFor returns the options that the screen was started with, for
// another session: a stored one, or a fresh one if id is empty.
func (c Config) optionsFor(id string) protocol.Options {
	options := c.Options
	options.Resume, options.SessionKey = id, ""
	if id != "" {
		options.Role, options.Effort = "", ""
	}
	return options
}

// newWindow is /new.
func (s *screen) newWindow(args string) error {
	from, options := s.window, s.config.optionsFor("")
	switch {
	case args != "" && args != "--isolated":
		return errors.New("/new takes --isolated, or nothing")
	case len(s.windows) == mostWindows:
		return fmt.Errorf("%d windows are the most: /close one first", mostWindows)
	case args == "":
		if from.status.Parent == "" && from.status.Model != s.firstModel {
			options.KeepModel = from.status.Model
		}
		s.openWindow(func(context.Context) (protocol.Options, error) { return options, nil })
	default:
		config, earlier := s.config, from.settled
		s.openWindow(func(ctx context.Context) (protocol.Options, error) {
			waitFor(earlier, overtakeAfter)
			reply, err := from.conn.Do(ctx, protocol.Command{Name: protocol.NewIsolated})
			return config.optionsFor(reply.SessionID), err
		})
		s.window.status.Activity = "copying the project"
	}
	return nil
}

// split is /split: it shows a second window beside this one, or stops doing so.
func (s *screen) split(args string) (err error) {
	this, second := s.window, s.other()
	switch {
	case args != "":
		second, err = s.numbered(args)
	case s.beside != nil:
		second = this
	case len(s.windows) == 1:
		err, second = s.newWindow(""), this
	}
	if err == nil {
		if s.beside = second; second == s.window {
			s.beside = nil
		}
	}
	return err
}

// connectError is why a window never got its session.
type connectError struct{ error }

// laterConn stands in for a connection that is still being made.
type laterConn struct {
	cancel context.CancelFunc
	// ready is closed once conn or err is set.
	ready chan struct{}
	conn  protocol.Conn
	err   error
}

func connectLater(ctx context.Context, connect func(context.Context) (protocol.Conn, error)) *laterConn {
	c := &laterConn{ready: make(chan struct{})}
	ctx, c.cancel = context.WithCancel(ctx)
	go func() {
		defer close(c.ready)
		if c.conn, c.err = connect(ctx); c.err != nil {
			c.err = connectError{c.err}
		}
	}()
	return c
}

func (c *laterConn) await(ctx context.Context) error {
	select {
	case <-c.ready:
	case <-ctx.Done():
	}
	// A connection that is ready is used even if ctx has ended, as Next requires.
	select {
	case <-c.ready:
		return c.err
	default:
		return ctx.Err()
	}
}

func (c *laterConn) Do(ctx context.Context, command protocol.Command) (protocol.Reply, error) {
	if err := c.await(ctx); err != nil {
		return protocol.Reply{}, err
	}
	return c.conn.Do(ctx, command)
}

func (c *laterConn) Next(ctx context.Context) ([]protocol.Event, error) {
	if err := c.await(ctx); err != nil {
		return nil, err
	}
	return c.conn.Next(ctx)
}

func (c *laterConn) Close() error {
	c.cancel()
	if <-c.ready; c.err != nil {
		return nil
	}
	return c.conn.Close()
}
