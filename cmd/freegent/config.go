package main

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/app/setup"
	"freegent/panels"
	"freegent/panels/style"
)

func newConfigCommand() *cobra.Command {
	command := newGroupCommand("config", "Show, change and validate settings")
	set := configVerb("set KEY [VALUE...]", "Save a setting, or without a value go back to its default", cobra.MinimumNArgs(1), setSetting)
	// A value may begin with a dash, as an MCP server's arguments do.
	set.Flags().SetInterspersed(false)
	command.AddCommand(
		configVerb("file", "Print the path of the configuration file", cobra.NoArgs, printConfigFile),
		configVerb("get [KEY]", "Print a setting's value, or list them all with their origins", cobra.MaximumNArgs(1), getSetting),
		set,
		configVerb("validate", "Check the configuration, without the network", cobra.NoArgs, validateConfig),
	)
	return command
}

func configVerb(use, short string, args cobra.PositionalArgs, run func(*cobra.Command, *setup.Doctor, []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: usageArgs(args), RunE: func(command *cobra.Command, args []string) error {
		doctor, err := newDoctor(command, &protocol.Options{})
		if err != nil {
			return err
		}
		return run(command, doctor, args)
	}}
}

// newDoctor completes options and loads the configuration, broken or not.
func newDoctor(command *cobra.Command, options *protocol.Options) (*setup.Doctor, error) {
	if err := completeOptions(command, options); err != nil {
		return nil, err
	}
	loaded, err := config.Load(config.Source{Environment: options.Environment, File: options.Config, Workspace: options.Workspace})
	if loaded == nil {
		return nil, protocol.Usagef("%v", err)
	}
	return &setup.Doctor{Config: loaded, Options: *options, CheckRebinding: panels.CheckRebinding}, nil
}

func printConfigFile(command *cobra.Command, doctor *setup.Doctor, _ []string) error {
	_, err := fmt.Fprintln(command.OutOrStdout(), doctor.Config.File)
	return err
}

func getSetting(command *cobra.Command, doctor *setup.Doctor, args []string) error {
	// The wrong line may be the very one that was meant to set it.
	if err := doctor.Config.Broken(); err != nil {
		return protocol.Usagef("%v", err)
	}
	entries := doctor.Config.List()
	if len(args) > 0 {
		entry, err := doctor.Config.Get(args[0])
		if err == nil {
			_, err = fmt.Fprintln(command.OutOrStdout(), style.Clean(entry.Value))
			return err
		}
		if entries = doctor.Config.Table(args[0]); len(entries) == 0 {
			return protocol.Usagef("%v", err)
		}
	}
	table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KEY\tVALUE\tORIGIN")
	for _, entry := range entries {
		fmt.Fprintf(table, "%s\t%s\t%s\n", oneLine(entry.Key), oneLine(entry.Value), oneLine(entry.Origin))
	}
	return table.Flush()
}

func setSetting(command *cobra.Command, doctor *setup.Doctor, args []string) error {
	key, words := args[0], args[1:]
	if name, value, found := strings.Cut(key, "="); found && len(words) == 0 {
		key, words = name, []string{value}
	}
	// Taken for a part of the value, such a flag would have the wrong file changed.
	for _, word := range words {
		if name, _, _ := strings.Cut(word, "="); strings.HasPrefix(name, "--") && command.Flag(name[2:]) != nil {
			return protocol.Usagef("put %s before the key; if it belongs to the value, quote the whole value", name)
		}
	}
	value := config.JoinWords(key, words)
	if _, _, err := config.Describe(key, value); err == nil && doctor.Options.Config != "" {
		if err := doctor.Config.Create(); err != nil {
			return err
		}
	}
	entry, err := doctor.Set(key, value)
	if err != nil {
		return protocol.Usagef("%v", cmp.Or(unusable(doctor.Config), err))
	}
	if err := doctor.Config.Broken(); err != nil {
		fmt.Fprintln(command.ErrOrStderr(), "freegent:", style.Clean(err.Error()))
	}
	_, err = fmt.Fprintln(command.OutOrStdout(), style.Clean(fmt.Sprintf("%s = %s (%s)", entry.Key, cmp.Or(entry.Value, "not set"), entry.Origin)))
	return err
}

func unusable(loaded *config.Config) error {
	if loaded.Unusable() {
		return loaded.Broken()
	}
	return nil
}

func validateConfig(command *cobra.Command, doctor *setup.Doctor, _ []string) error {
	findings := doctor.Settings(command.Context())
	for _, finding := range findings {
		out, text := command.ErrOrStderr(), fmt.Sprintf("%s: %s\n  %s", finding.Level, finding.Text, cureOf(finding))
		if finding.Level == setup.Fine {
			out, text = command.OutOrStdout(), finding.Text+"."
		}
		fmt.Fprintln(out, style.Clean(text))
	}
	if setup.HasFault(findings) {
		return exitStatus(exitUsage)
	}
	return nil
}
