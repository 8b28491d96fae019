// Package panels is freegent's screen: the layout, the keys, and a file for
// each panel. It holds no engine state, and speaks only the protocol.
//
// A screen joins the terminal to a window, which is all that is kept for one
// session. Both live on the terminal's goroutine, and a link does their waiting.
package panels

import (
	"context"
	"errors"
	"fmt"
	"os"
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
	// Editing, if given, is set while the user's editor has the terminal. An
	// interrupt is then meant for the editor, and should not end ctx.
	Editing *atomic.Bool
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
	stored := make(chan *inputLine, 1)
	go func() { stored <- openInputLine(config.StateDir, config.Options) }()

	// Connecting comes first, so that its errors are printed on a plain terminal.
	conn, events, err := connect(ctx, config)
	input := <-stored
	if err != nil {
		input.close()
		return err
	}
	term, err := openTerminal()
	if err != nil {
		input.close()
		return errors.Join(err, conn.Close())
	}

	s := newScreen(config, term, newLink(ctx, conn, term), input, events)
	defer func() {
		s.dropPictures()
		term.Close()
		if err = errors.Join(err, s.window.close()); err == nil {
			err = input.failure
		}
	}()
	s.window.listen(s.apply, func(err error) {
		s.err = fmt.Errorf("the connection to the engine was lost: %w", err)
		term.Quit()
	})
	term.Run(ctx, s)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return s.err
}

// connect also waits for the first events, so that the first frame is whole.
func connect(ctx context.Context, config Config) (protocol.Conn, []protocol.Event, error) {
	conn, err := config.Engine.Connect(ctx, config.Options)
	if err != nil {
		return nil, nil, err
	}
	events, err := conn.Next(ctx)
	if err != nil {
		return nil, nil, errors.Join(err, conn.Close())
	}
	return conn, events, nil
}

func newScreen(config Config, term *terminal.Terminal, engine *link, input *inputLine, events []protocol.Event) *screen {
	s := &screen{config: config, terminal: term, painter: picture.Painter{Protocol: picture.Detect(os.Getenv)}}
	w := newWindow(engine, &s.keys, input)
	s.window = w
	w.log.ShowPictures(s.painter.Protocol != picture.None)
	for _, event := range events {
		s.apply(event)
	}
	if input.failure != nil {
		w.note(protocol.ItemWarning, input.failure.Error())
	}
	switch {
	case config.Prompt == "":
	case w.status.Model != "":
		input.Remember(config.Prompt)
		w.send(config.Prompt)
	case !input.Empty() || input.SetText(config.Prompt) != nil:
		input.Remember(config.Prompt)
	}
	return s
}
