package main

import "github.com/spf13/cobra"

func newTUICommand() *cobra.Command {
	var delivery deliveryFlags
	command := newScreenCommand("tui", "Open the screen on a gateway, or in this process if there is none", delivery.delivering(connectEngine))
	addGatewayFlags(command)
	delivery.addTo(command)
	return command
}
