package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"freegent/app/config"
	"freegent/app/protocol"
)

// commit is set by the Makefile.
var commit string

// builtFrom falls back on what a plain go build records.
func builtFrom() string {
	if commit != "" {
		return commit
	}
	recorded := map[string]string{}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			recorded[setting.Key] = setting.Value
		}
	}
	if recorded["vcs.modified"] == "true" {
		return fmt.Sprintf("%.12s-dirty", recorded["vcs.revision"])
	}
	return fmt.Sprintf("%.12s", recorded["vcs.revision"])
}

func newRootCommand() *cobra.Command {
	root := newScreenCommand("freegent", "A coding agent that works in your project, sandboxed, and can undo whatever it did", localEngine)
	root.Version = strings.TrimSpace(protocol.Release + " " + builtFrom())
	root.SetVersionTemplate("freegent {{.Version}}\n")
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SuggestionsMinimumDistance = 2
	root.PersistentFlags().String("config", "", "read `FILE` in place of the default configuration")
	root.PersistentFlags().String("workspace", "", "work in `DIR` (default: the current folder)")
	root.PersistentFlags().String("log-file", "", "write the log to `PATH` (default "+defaultLogFile+")")
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return protocol.Usagef("%v: see `%s --help`", err, command.CommandPath())
	})
	help := root.HelpFunc()
	root.SetHelpFunc(func(command *cobra.Command, args []string) {
		help(command, args)
		if folders, err := config.FindFolders(os.Environ()); err == nil {
			fmt.Fprintf(command.OutOrStdout(), "\nConfiguration: %s\n", cmp.Or(flagValue(command, "config"), folders.ConfigFile()))
		}
	})
	root.AddCommand(
		newScreenCommand("chat", "Open the screen, with the engine in this process", localEngine),
		newTUICommand(),
		newAttachCommand(),
		newGatewayCommand(),
		newAgentCommand(),
		newACPCommand(),
		newTrustCommand(),
		newSecretsCommand(),
		newBrowserRelayCommand(),
		newSessionsCommand(),
		newModelsCommand(),
		newConfigCommand(),
		newConfigureCommand(),
		newDoctorCommand(),
		newSetupCommand(),
		newDocsCommand(),
		newCompletionCommand(),
	)
	return root
}

// newGroupCommand makes a command that only holds others.
func newGroupCommand(name, short string) *cobra.Command {
	return &cobra.Command{
		Use: name, Short: short, Args: usageArgs(cobra.NoArgs), SuggestionsMinimumDistance: 2,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
}

// flagValue reads a flag of the command or of a parent.
func flagValue(command *cobra.Command, name string) string {
	return command.Flag(name).Value.String()
}

// usageArgs makes a wrong count of arguments a usage error.
func usageArgs(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if err := check(command, args); err != nil {
			if len(args) == 0 {
				return protocol.Usagef("an argument is missing: %s %s", command.Parent().CommandPath(), command.Use)
			}
			if near := command.SuggestionsFor(args[0]); len(near) > 0 {
				return protocol.Usagef("%v: did you mean `%s %s`?", err, command.CommandPath(), near[0])
			}
			return protocol.Usagef("%v: see `%s --help`", err, command.CommandPath())
		}
		return nil
	}
}
