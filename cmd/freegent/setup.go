package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"freegent/app"
	"freegent/app/headless"
	"freegent/app/protocol"
	"freegent/app/setup"
	"freegent/panels"
	"freegent/panels/style"
	"freegent/panels/terminal"
)

const setupGreeting = `This assistant changes freegent's settings, and nothing else. Try "use a light theme", "add a second model for when the first is limited" or "is anything wrong?". Don't type a key here: it asks for one in a masked field.`

func newSetupCommand() *cobra.Command {
	var options protocol.Options
	var message string
	command := &cobra.Command{
		Use:   "setup",
		Short: "Change the configuration by talking to an assistant, which asks before each change",
		Args:  usageArgs(cobra.NoArgs),
		RunE: func(command *cobra.Command, _ []string) error {
			once := command.Flags().Changed("message")
			if once && strings.TrimSpace(message) == "" {
				return protocol.Usagef("the message (-m) is empty")
			} else if !once && !terminal.Available() {
				return protocol.Usagef("the assistant's screen needs a terminal; without one, use: freegent setup -m TEXT")
			}
			doctor, err := newDoctor(command, &options)
			if err == nil {
				err = ensureModel(command, doctor)
			}
			if err != nil {
				return err
			}
			if once {
				return askAssistant(command, doctor, message)
			}
			return runAssistantScreen(command, doctor, panels.Config{Options: doctor.Options, Greeting: setupGreeting})
		},
	}
	addModelFlags(command, &options)
	command.Flags().StringVarP(&message, "message", "m", "", "make the one request `TEXT`, without the screen")
	command.Flags().BoolVar(&options.Yes, "yes", false, "approve each change")
	return command
}

// ensureModel returns nil once a model has answered.
func ensureModel(command *cobra.Command, doctor *setup.Doctor) error {
	ctx := command.Context()
	if terminal.Available() {
		if err := makeEditable(command, doctor); err != nil {
			return err
		}
	}
	if doctor.ModelInDoubt() {
		return protocol.Usagef("%v", doctor.Config.Broken())
	}
	for configured := false; ; configured = true {
		findings := doctor.Model(ctx)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if !setup.HasFault(findings) {
			return nil
		}
		failure := &protocol.Error{Kind: protocol.ErrorFailed, Message: "the assistant needs a model that answers:"}
		why := []string{"The assistant needs a model that answers."}
		for _, finding := range findings {
			failure.Message += fmt.Sprintf("\n%s\n  %s", finding.Text, finding.Cure)
			if finding.Usage {
				failure.Kind = protocol.ErrorUsage
			} else {
				why = append(why, finding.Text)
			}
		}
		if configured || !terminal.Available() {
			return failure
		}
		if saved, err := configure(command, doctor, strings.Join(why, "\n")); err != nil {
			return err
		} else if !saved {
			return failure
		}
	}
}

// assistantEngine is always in this process: a gateway has the settings of its own machine.
func assistantEngine(command *cobra.Command, doctor *setup.Doctor) (*app.Engine, error) {
	engine, _, err := newEngine(command)
	if err == nil {
		engine.Specialist = setup.Assistant(*doctor)
	}
	return engine, err
}

// runAssistantScreen keeps neither the session nor what was typed.
func runAssistantScreen(command *cobra.Command, doctor *setup.Doctor, screen panels.Config) error {
	engine, err := assistantEngine(command, doctor)
	if err != nil {
		return err
	}
	defer engine.Close()
	screen.Engine, screen.Editing, screen.Options.Ephemeral = engine, &editing, true
	return panels.Run(command.Context(), screen)
}

func askAssistant(command *cobra.Command, doctor *setup.Doctor, message string) error {
	engine, err := assistantEngine(command, doctor)
	if err != nil {
		return err
	}
	defer engine.Close()
	script := headless.Script{Options: doctor.Options, Message: message, Say: func(line string) {
		fmt.Fprintln(command.ErrOrStderr(), "freegent:", style.Clean(line))
	}}
	script.Options.Ephemeral = true
	result, err := headless.Run(command.Context(), engine, script)
	if result.Turn == nil {
		return err
	}
	if reply := strings.TrimSpace(style.Clean(result.Turn.Final)); reply != "" {
		fmt.Fprintln(command.OutOrStdout(), reply)
	}
	if err == nil && len(result.Turn.Denied) > 0 {
		return exitStatus(exitFailed)
	}
	return err
}
