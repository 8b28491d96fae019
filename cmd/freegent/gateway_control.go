package main

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"freegent/app/gateway"
	"freegent/panels/style"
)

func newGatewayStatusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Describe your running gateway; without one, the exit status is 1",
		Args:  usageArgs(cobra.NoArgs),
		RunE: func(command *cobra.Command, _ []string) error {
			folders, err := ownFolders()
			if err != nil {
				return err
			}
			status, err := gatewayHome(folders).Status(command.Context())
			if errors.Is(err, gateway.ErrNotRunning) {
				return fmt.Errorf("%w: `freegent attach` or `freegent gateway` starts one", err)
			} else if err == nil {
				printStatus(command.OutOrStdout(), status, "")
			}
			return err
		},
	}
}

func newGatewayStopCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "stop",
		Short: "Stop your gateway and its turns; the sessions can be resumed",
		Args:  usageArgs(cobra.NoArgs),
		RunE: func(command *cobra.Command, _ []string) error {
			folders, err := ownFolders()
			if err != nil {
				return err
			}
			status, err := gatewayHome(folders).Stop(command.Context())
			if errors.Is(err, gateway.ErrNotRunning) {
				_, err = fmt.Fprintln(command.OutOrStdout(), "No gateway is running.")
			} else if err == nil {
				_, err = fmt.Fprintf(command.OutOrStdout(), "Stopped the gateway (pid %d).\n", status.Pid)
			}
			return err
		},
	}
}

// printStatus writes once, so that a script that waits for any line has them all.
func printStatus(out io.Writer, status gateway.Status, token string) {
	var text strings.Builder
	fmt.Fprintf(&text, "The gateway of freegent %s is running.\n", status.Release)
	for _, row := range [][2]string{
		{"pid", strconv.Itoa(status.Pid)},
		{"since", status.Started.Local().Format(time.DateTime)},
		{"clients", strconv.Itoa(status.Clients)},
		{"socket", status.Socket},
		{"url", status.URL},
		{"tls-fingerprint", status.Fingerprint},
		{"token", token},
	} {
		if row[1] != "" {
			fmt.Fprintf(&text, "  %-16s %s\n", row[0], row[1])
		}
	}
	fmt.Fprint(out, style.Clean(text.String()))
}
