package main

import (
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"freegent/app/protocol"
	"freegent/cmd/internal/heapfloor"
	"freegent/panels"
)

// startupTime is well past the first frame.
const startupTime = 250 * time.Millisecond

// releaseStartupMemory is for a screen, which may stay open and idle for days.
func releaseStartupMemory() {
	heapfloor.Ballast = nil
	debug.FreeOSMemory()
}

// engineSource completes a command's options, and returns the engine to open them with.
type engineSource func(*cobra.Command, *protocol.Options) (chosenEngine, error)

func newScreenCommand(name, short string, source engineSource) *cobra.Command {
	screen := panels.Config{Editing: &editing}
	command := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  usageArgs(cobra.NoArgs),
		RunE: func(command *cobra.Command, _ []string) error {
			engine, err := source(command, &screen.Options)
			if err != nil {
				return err
			}
			defer engine.close()
			screen.Engine, screen.StateDir, screen.Lasting = engine, engine.folders.State, engine.lasting
			screen.Reattach = name == attachName && screen.Options.Resume == "" && screen.Prompt == ""
			defer time.AfterFunc(startupTime, releaseStartupMemory).Stop()
			return panels.Run(command.Context(), screen)
		},
	}
	addSessionFlags(command, &screen.Options)
	command.Flags().StringVar(&screen.Prompt, "prompt", "", "send `TEXT` as the first message")
	return command
}
