package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/app/setup"
	"freegent/panels"
	"freegent/panels/style"
	"freegent/panels/terminal"
)

func newConfigureCommand() *cobra.Command {
	var options protocol.Options
	command := &cobra.Command{
		Use:   "configure",
		Short: "Choose the default model, and store its key",
		Args:  usageArgs(cobra.NoArgs),
		RunE: func(command *cobra.Command, _ []string) error {
			if !terminal.Available() {
				return protocol.Usagef("configure needs a terminal; without one, set a key such as OPENAI_API_KEY, and use `freegent config set models MODEL`")
			}
			doctor, err := newDoctor(command, &options)
			if err != nil {
				return err
			}
			saved, err := configure(command, doctor, "")
			if err != nil || !saved {
				return err
			}
			if setup.HasFault(checkStart(command, doctor)) {
				return exitStatus(exitFailed)
			}
			return nil
		},
	}
	command.Flags().StringVar(&options.APIURL, "api-url", "", "also offer the models of the server at `URL`")
	return command
}

// configure shows the first-run page, and leaves doctor with what was saved.
func configure(command *cobra.Command, doctor *setup.Doctor, why string) (saved bool, _ error) {
	if url := doctor.Options.APIURL; url != "" && !config.IsAddress(url) {
		return false, protocol.Usagef("--api-url must be an http or https address, such as http://localhost:8080/v1")
	}
	if err := makeEditable(command, doctor); err != nil {
		return false, err
	}
	outcome := "Nothing was changed."
	screen := panels.Config{Options: doctor.Options, Greeting: why, Configured: func(text string) { outcome, saved = text, true }}
	screen.Options.Choosing = true
	if err := runAssistantScreen(command, doctor, screen); err != nil {
		return false, err
	}
	fmt.Fprintln(command.OutOrStdout(), style.Clean(outcome))
	_ = doctor.Config.Reload() // checkStart reports its problems.
	if saved {
		dropped, err := doctor.DropUnknownModels()
		if err != nil {
			return true, err
		}
		for _, name := range dropped {
			fmt.Fprintln(command.OutOrStdout(), style.Clean("Took "+name+" out of the models setting, as there is no such provider."))
		}
		doctor.Options.Provider, doctor.Options.Model, doctor.Options.APIURL, doctor.Options.APIKey = "", "", "", ""
	}
	return saved, nil
}

// makeEditable offers to start anew where nothing could be saved in the file.
func makeEditable(command *cobra.Command, doctor *setup.Doctor) error {
	loaded, out := doctor.Config, command.OutOrStdout()
	if !loaded.Unusable() {
		return nil
	}
	if doctor.Options.Config != "" {
		if _, err := os.Lstat(loaded.File); errors.Is(err, os.ErrNotExist) {
			return loaded.Create()
		}
	}
	fmt.Fprintf(out, "%s\nKeep it under another name, and start a new configuration? [y/N] ", style.Clean(loaded.Problems()[0].Error()))
	answers := make(chan string, 1)
	// A read of the terminal can't be called off. If it is still waiting, the program is ending.
	go func() {
		line, _ := bufio.NewReader(command.InOrStdin()).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-command.Context().Done():
		return context.Cause(command.Context())
	case answer := <-answers:
		if answer != "y" && answer != "yes" {
			return protocol.Usagef("nothing was changed: correct the file, and `freegent config validate` checks it")
		}
	}
	aside, err := loaded.SetAside()
	if aside != "" {
		fmt.Fprintf(out, "The old one is now %s.\n", style.Clean(aside))
	}
	return err
}

// checkStart prints whether freegent would now start and get an answer.
func checkStart(command *cobra.Command, doctor *setup.Doctor) []setup.Finding {
	ctx := command.Context()
	return doctor.Only("settings", "keys", "model").Examine(ctx, func(finding setup.Finding) {
		if finding.Level != setup.Fine || finding.Area == "model" {
			printFinding(command.OutOrStdout(), finding)
		}
	})
}
