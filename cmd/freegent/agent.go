package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"freegent/app/protocol"
	"freegent/panels/style"
)

func newAgentCommand() *cobra.Command {
	var options protocol.Options
	var message string
	command := &cobra.Command{
		Use:   "agent --message TEXT",
		Short: "Run one turn without a screen, and print the reply",
		Args:  usageArgs(cobra.NoArgs),
		RunE: func(command *cobra.Command, _ []string) error {
			if strings.TrimSpace(message) == "" {
				return protocol.Usagef("give the message with --message (-m)")
			}
			if err := completeOptions(command, &options); err != nil {
				return err
			}
			engine, _, err := newEngine(command)
			if err != nil {
				return err
			}
			defer engine.Close()
			result, err := runTurn(command.Context(), engine, options, message, command.ErrOrStderr())
			if err != nil {
				return err
			}
			if reply := strings.TrimSpace(style.Clean(result.Final)); reply != "" {
				_, err = fmt.Fprintln(command.OutOrStdout(), reply)
			}
			if result.Error != nil {
				return result.Error
			}
			return err
		},
	}
	addSessionFlags(command, &options)
	command.Flags().StringVarP(&message, "message", "m", "", "send `TEXT`")
	return command
}

// runTurn sends a message, and waits for the turn that takes it.
func runTurn(ctx context.Context, engine protocol.Engine, options protocol.Options, message string, warnings io.Writer) (*protocol.TurnResult, error) {
	conn, err := engine.Connect(ctx, options)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	sent, err := conn.Do(ctx, protocol.Command{Name: protocol.Send, Text: message})
	if err != nil {
		return nil, err
	}
	for {
		events, err := conn.Next(ctx)
		if err != nil {
			return nil, err
		}
		for _, event := range events {
			if event.Kind == protocol.EventTurnEnd && slices.Contains(event.Turn.MessageIDs, sent.MessageID) {
				return event.Turn, nil
			}
			items := event.Items
			if event.Item != nil {
				items = []protocol.Item{*event.Item}
			}
			for _, item := range items {
				// A reset also holds the stored warnings of earlier turns.
				if item.Kind == protocol.ItemWarning && (event.Item != nil || item.Passing) {
					fmt.Fprintln(warnings, "freegent:", style.Clean(item.Text))
				}
			}
		}
	}
}
