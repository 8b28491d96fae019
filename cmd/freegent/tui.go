package main

import "github.com/spf13/cobra"

func newTUICommand() *cobra.Command {
	command := newScreenCommand("tui", "Open the screen on a gateway, or in this process if there is none", connectEngine)
	addGatewayFlags(command)
	return command
}
