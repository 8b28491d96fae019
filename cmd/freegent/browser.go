package main

import (
	"os"

	"github.com/spf13/cobra"

	"freegent/workspace/browser"
)

// newBrowserRelayCommand is started by the browser, through the launcher that /browser-setup writes.
func newBrowserRelayCommand() *cobra.Command {
	return &cobra.Command{
		Use: "browser-relay FOLDER ORIGIN", Hidden: true, Args: usageArgs(cobra.ExactArgs(2)),
		RunE: func(command *cobra.Command, args []string) error {
			return browser.Home(args[0]).Relay(command.Context(), args[1], os.Stdin, os.Stdout)
		},
	}
}
