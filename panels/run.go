// Package panels is freegent's screen: the layout, the keys, and a file for
// each panel. It holds no engine state, and speaks only the protocol.
package panels

import (
	"context"
	"errors"

	"freegent/app/protocol"
)

// Config says what the screen opens on.
type Config struct {
	Engine  protocol.Engine
	Options protocol.Options
	// Prompt is sent as the first message.
	Prompt string
	// StateDir keeps drafts and the input history.
	StateDir string
}

// Run shows the screen until the user quits or ctx ends. The caller turns
// signals into the end of ctx; Run then restores the terminal and returns the
// context's cause.
func Run(ctx context.Context, config Config) error {
	conn, err := config.Engine.Connect(ctx, config.Options)
	if err != nil {
		return err
	}
	return errors.Join(protocol.Usagef("the screen is not built yet: use `freegent agent -m TEXT`"), conn.Close())
}
