package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"freegent/app"
	"freegent/app/config"
	"freegent/app/models"
	"freegent/app/protocol"
	"freegent/panels/style"
)

func newTrustCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "trust",
		Short: "Trust this repository's .freegent/config.toml and tracked .env, as they are now",
		Args:  usageArgs(cobra.NoArgs),
		RunE: func(command *cobra.Command, _ []string) error {
			root, err := app.ResolveWorkspace(flagValue(command, "workspace"))
			if err != nil {
				return err
			}
			settings, err := config.Load(config.Source{Environment: os.Environ(), File: flagValue(command, "config"), Workspace: root})
			if err != nil {
				return protocol.Usagef("%v", err)
			}
			for _, warning := range settings.Warnings() {
				fmt.Fprintln(command.ErrOrStderr(), "freegent:", style.Clean(warning))
			}
			files := settings.Untrusted(models.KeyVariables(settings.Settings()))
			if len(files) == 0 {
				fmt.Fprintf(command.OutOrStdout(), "Nothing in %s waits for trust.\n", style.Clean(root))
			}
			for _, file := range files {
				if err := settings.Trust(file); err != nil {
					return fmt.Errorf("cannot save the trust in %s: %w", file.Path, err)
				}
				fmt.Fprintf(command.OutOrStdout(), "Trusted %s, until it changes:\n", style.Clean(file.Path))
				for line := range strings.Lines(file.Shown) {
					fmt.Fprintln(command.OutOrStdout(), "   ", style.Clean(strings.TrimRight(line, "\r\n")))
				}
			}
			return nil
		},
	}
}
