package main

import (
	_ "embed"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"freegent/app/protocol"
	"freegent/app/setup"
)

// Cobra's own scripts for these two shells turn provider|model into a pipeline.
var (
	//go:embed completion.bash
	bashScript string
	//go:embed completion.fish
	fishScript string
)

func newCompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "completion SHELL",
		Short:     "Print the completion script for bash, zsh or fish",
		Example:   "  source <(freegent completion bash)\n  source <(freegent completion zsh)\n  freegent completion fish | source",
		ValidArgs: []string{"bash", "zsh", "fish"},
		RunE: func(command *cobra.Command, args []string) error {
			root, out := command.Root(), command.OutOrStdout()
			write := func(script string) error {
				_, err := io.WriteString(out, script)
				return err
			}
			switch strings.Join(args, " ") {
			case "bash":
				return write(bashScript)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return write(fishScript)
			}
			return protocol.Usagef("name the shell: freegent completion bash, zsh or fish")
		},
	}
}

// A source lists what can follow the arguments so far, each with a tab and a description or without.
type source func(command *cobra.Command, known *setup.Doctor, args []string) []string

// addCompletions is called only when a shell asks, so other runs don't pay for it.
func addCompletions(root *cobra.Command) {
	flags := map[string]source{
		"resume": sessionIDs, "session-id": sessionIDs, "role": roleNames, "model": modelNames, "fallback": modelNames,
		"provider": providerIDs, "agent": agentNames, "thinking": choicesOf("thinking_level"), "sandbox": choicesOf("sandbox.mode"),
		"verbose": words("on off"), "channel": words(channelNames), "reply-channel": words(channelNames),
	}
	arguments := map[string]source{
		"sessions export": first(sessionIDs), "sessions rewind": first(sessionIDs), "sessions redo": first(sessionIDs), "sessions delete": sessionIDs,
		"config get": first(settingKeys), "config set": settingThenValue, "docs": first(pageNames), "secrets delete": first(secretNames),
	}
	walkCommands(root, func(command *cobra.Command) {
		if list := arguments[strings.TrimPrefix(command.CommandPath(), "freegent ")]; list != nil {
			command.ValidArgsFunction = completeFrom(list)
		}
		for name, list := range flags {
			_ = command.RegisterFlagCompletionFunc(name, completeFrom(list)) // Most commands lack most flags.
		}
		for _, name := range []string{"config", "log-file", "message-file"} {
			_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault))
		}
		_ = command.RegisterFlagCompletionFunc("workspace", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	})
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
}

const channelNames = "whatsapp slack telegram discord webhook"

func completeFrom(list source) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) (matches []string, _ cobra.ShellCompDirective) {
		known, err := newDoctor(command, &protocol.Options{})
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		// Some shells hand the word over as it was typed.
		typed = strings.ReplaceAll(strings.TrimLeft(typed, `"'`), `\`, "")
		for _, item := range list(command, known, args) {
			word, description, _ := strings.Cut(item, "\t")
			// A repository names its roles, a server its models, and the word lands on a command line.
			if strings.HasPrefix(word, typed) && word == oneLine(word) && !strings.ContainsAny(word, "$`\\\"'(){}<>;&*?!~ ") {
				matches = append(matches, strings.TrimSuffix(word+"\t"+oneLine(description), "\t"))
			}
		}
		return matches, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}
