// Package panels is freegent's screen: the layout, the keys, and a file for
// each panel. It holds no engine state, and speaks only the protocol.
//
// A screen joins the terminal to windows, each of which is all that is kept for
// one session. They live on the terminal's goroutine, and a link does their waiting.
package panels

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync/atomic"

	"freegent/app/protocol"
	"freegent/panels/picture"
	"freegent/panels/terminal"
)

// Config says what the screen opens on.
type Config struct {
	Engine  protocol.Engine
	Options protocol.Options
	// Prompt is sent as the first message.
	Prompt string
	// StateDir keeps drafts and the input history.
	StateDir string
	// Lasting is set if the engine outlives the screen, so that it can detach.
	Lasting bool
	// Reattach opens a window on each session that an earlier screen left open.
	Reattach bool
	// Configured, if given, makes the screen the first-run page and nothing else.
	// It is told what was saved, and the screen ends when the page is closed.
	Configured func(saved string)
	// Greeting is shown at the top of the log, or of that page.
	Greeting string
	// Editing, if given, is above zero while the user's editor has the terminal. An
	// interrupt is then meant for the editor, and should not end ctx.
	Editing *atomic.Int32
}

// Run shows the screen until the user quits, the terminal goes away or ctx
// ends. The caller turns signals into the end of ctx; Run then restores the
// terminal and returns the context's cause.
func Run(ctx context.Context, config Config) error {
	if !terminal.Available() {
		return protocol.Usagef("the screen needs a terminal; without one, use: freegent agent -m TEXT")
	}
	return run(ctx, config, terminal.Open)
}

func run(ctx context.Context, config Config, openTerminal func() (*terminal.Terminal, error)) (err error) {
	config.Options.Interactive = true
	input := openInputLine(config.StateDir, config.Options)
	// Connecting comes first, so that its errors are printed on a plain terminal.
	first, err := connect(ctx, config)
	if err != nil {
		return errors.Join(err, input.release()())
	}
	term, err := openTerminal()
	if err != nil {
		return errors.Join(err, input.release()(), first.conn.Close())
	}

	s := newScreen(ctx, config, term, term)
	defer func() {
		s.dropPictures()
		term.Close()
		err = errors.Join(err, s.close())
	}()
	s.begin(first, input)
	term.Run(ctx, s)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.err
}

// connection is the first window's, with what the screen needs for its first frame.
type connection struct {
	conn   protocol.Conn
	events []protocol.Event
	// detached are the other sessions to open windows on.
	detached []protocol.SessionInfo
}

func connect(ctx context.Context, config Config) (c connection, err error) {
	if c.conn, err = config.Engine.Connect(ctx, config.Options); err != nil {
		return c, err
	}
	if config.Reattach {
		var reply protocol.Reply
		reply, err = c.conn.Do(ctx, protocol.Command{Name: protocol.ListDetached})
		c.detached = reply.Sessions
		// The fresh session gives way, unless it was asked for something.
		if len(c.detached) > 0 && config.Options.Resume == "" && config.Prompt == "" {
			_, err = c.conn.Do(ctx, protocol.Command{Name: protocol.OpenSession, Text: c.detached[0].ID})
			c.detached = c.detached[1:]
		}
	}
	if err == nil {
		c.events, err = c.conn.Next(ctx)
	}
	if err != nil {
		return c, errors.Join(err, c.conn.Close())
	}
	// The session that gave way must open no first-run page over the one that came back.
	for at, event := range slices.Backward(c.events) {
		if event.Kind == protocol.EventReset {
			c.events = c.events[at:]
			break
		}
	}
	return c, nil
}

func newScreen(ctx context.Context, config Config, term *terminal.Terminal, poster poster) *screen {
	s := &screen{ctx: ctx, config: config, terminal: term, poster: poster}
	s.painter.Protocol = picture.Detect(os.Getenv)
	s.keys, _ = newKeymap(nil)
	return s
}

// begin opens the first windows, and sends the opening prompt.
func (s *screen) begin(first connection, input *inputLine) {
	w := s.addWindow(first.conn, input)
	// First, as a pending question takes the focus only from an empty draft.
	unrestored := input.restore(true)
	for _, event := range first.events {
		s.apply(w, event)
	}
	s.firstModel = w.status.Model
	s.listen(w)
	if unrestored != nil {
		w.note(protocol.ItemWarning, unrestored.Error())
	}
	for _, info := range first.detached[:min(len(first.detached), mostWindows-1)] {
		options := s.config.optionsFor(info.ID)
		s.openWindow(func(context.Context) (protocol.Options, error) { return options, nil })
	}
	s.activate(w)
	if s.config.Configured != nil {
		s.openConfigure()
	} else {
		w.note(protocol.ItemNotice, s.config.Greeting)
	}

	switch prompt := s.config.Prompt; {
	case prompt == "":
	case w.status.Model != "":
		input.Remember(prompt)
		w.send(prompt)
	case !input.Empty() || input.SetText(prompt) != nil:
		input.Remember(prompt)
	}
}
