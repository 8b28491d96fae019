package main

import (
	"github.com/spf13/cobra"

	"freegent/panels"
)

func newScreenCommand(name, short string) *cobra.Command {
	screen := panels.Config{Editing: &editing}
	command := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  usageArgs(cobra.NoArgs),
		RunE: func(command *cobra.Command, _ []string) error {
			if err := completeOptions(command, &screen.Options); err != nil {
				return err
			}
			engine, folders, err := newEngine(command)
			if err != nil {
				return err
			}
			defer engine.Close()
			screen.Engine, screen.StateDir = engine, folders.State
			return panels.Run(command.Context(), screen)
		},
	}
	addSessionFlags(command, &screen.Options)
	command.Flags().StringVar(&screen.Prompt, "prompt", "", "send `TEXT` as the first message")
	return command
}
