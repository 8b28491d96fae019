package main

import (
	"os"

	"github.com/spf13/cobra"

	"freegent/app/acp"
	"freegent/app/protocol"
)

func newACPCommand() *cobra.Command {
	var options protocol.Options
	command := &cobra.Command{
		Use:   "acp",
		Short: "Speak the Agent Client Protocol on standard input and output, for an editor",
		Args:  usageArgs(cobra.NoArgs),
		RunE: func(command *cobra.Command, _ []string) error {
			if options.Resume != "" {
				return protocol.Usagef("acp takes no --resume: the editor chooses the session")
			}
			if err := completeOptions(command, &options); err != nil {
				return err
			}
			engine, _, err := newEngine(command)
			if err != nil {
				return err
			}
			defer engine.Close()
			outliveClosedPipes()
			return acp.Serve(command.Context(), engine, options, os.Stdin, os.Stdout)
		},
	}
	addSessionFlags(command, &options)
	command.Flags().Lookup("resume").Hidden = true
	return command
}
