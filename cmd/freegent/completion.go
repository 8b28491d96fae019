package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"freegent/app"
	"freegent/app/config"
	"freegent/app/models"
	"freegent/app/protocol"
	"freegent/app/setup"
	"freegent/docs"
	"freegent/panels"
	"freegent/roles"
)

func newCompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "completion SHELL",
		Short:     "Print the completion script for bash, zsh, fish or powershell",
		Example:   "  source <(freegent completion bash)\n  source <(freegent completion zsh)\n  freegent completion fish | source",
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(command *cobra.Command, args []string) error {
			root, out := command.Root(), command.OutOrStdout()
			switch strings.Join(args, " ") {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(out)
			}
			return protocol.Usagef("name the shell: freegent completion bash, zsh, fish or powershell")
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
		"config get": first(settingKeys), "config set": settingThenValue, "docs": first(pageNames),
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
			// A repository names its roles, a server its models, and bash expands the words that it is given.
			if strings.HasPrefix(word, typed) && word == oneLine(word) && !strings.ContainsAny(word, "$`\\\"'(){}<>;&*?!~ ") {
				matches = append(matches, strings.TrimSuffix(word+"\t"+oneLine(description), "\t"))
			}
		}
		return matches, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}

func words(list string) source {
	return func(*cobra.Command, *setup.Doctor, []string) []string { return strings.Fields(list) }
}

func choicesOf(key string) source {
	setting, _, _ := config.Describe(key, "")
	return words(strings.Join(setting.Choices, " "))
}

// first offers a list for the first argument alone.
func first(list source) source {
	return func(command *cobra.Command, known *setup.Doctor, args []string) []string {
		if len(args) > 0 {
			return nil
		}
		return list(command, known, args)
	}
}

func sessionIDs(_ *cobra.Command, known *setup.Doctor, args []string) (items []string) {
	infos, _ := app.Sessions(known.Config.Folders).List(known.Options.Workspace)
	for _, info := range infos {
		if !slices.Contains(args, info.ID) {
			items = append(items, info.ID+"\t"+info.Title)
		}
	}
	return items
}

func roleNames(_ *cobra.Command, known *setup.Doctor, _ []string) (items []string) {
	set := roles.Load(known.Options.Workspace, known.Config.Folders.Config)
	for _, role := range set.Roles {
		items = append(items, role.Name+"\t"+role.Description)
	}
	for _, workflow := range set.Workflows {
		items = append(items, workflow.Name+"\t"+workflow.Description)
	}
	return items
}

func agentNames(_ *cobra.Command, known *setup.Doctor, _ []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(append(slices.Collect(maps.Keys(known.Config.Settings().Agents)), "main"))))
}

func providerIDs(_ *cobra.Command, known *setup.Doctor, _ []string) []string {
	all, err := known.AnyModels()
	if err != nil {
		return nil
	}
	return all.ProviderIDs()
}

// modelNames are those of the catalogue and of the servers' stored lists.
func modelNames(command *cobra.Command, known *setup.Doctor, _ []string) (items []string) {
	options := known.Options
	if options.Choosing = true; command.Flag("provider") != nil {
		options.Provider = flagValue(command, "provider")
	}
	all, err := models.New(known.Config, options, "")
	if err != nil {
		return nil
	}
	// With --provider, --model is an id alone.
	if options.Provider != "" {
		return all.IDs(options.Provider)
	}
	for _, info := range all.List() {
		if info.Problem == "" {
			items = append(items, info.Name)
		}
	}
	return items
}

func pageNames(*cobra.Command, *setup.Doctor, []string) (items []string) {
	for _, page := range docs.Pages() {
		items = append(items, page.Name+"\t"+page.Title)
	}
	return items
}

// settingKeys fills the names that are known into keys such as providers.NAME.url.
func settingKeys(_ *cobra.Command, known *setup.Doctor, _ []string) (items []string) {
	settings := known.Config.Settings()
	names := map[string][]string{
		"keys": slices.Sorted(maps.Keys(panels.DefaultKeys())), "providers": slices.Sorted(maps.Keys(settings.Providers)),
		"agents": slices.Sorted(maps.Keys(settings.Agents)), "mcp": slices.Sorted(maps.Keys(settings.MCP)), "channels": strings.Fields(channelNames),
	}
	for _, setting := range config.Declarations() {
		table, _, _ := strings.Cut(setting.Key, ".")
		keys := []string{setting.Key}
		for _, name := range names[table] {
			keys = append(keys, strings.NewReplacer("NAME", name, "ACTION", name).Replace(setting.Key))
		}
		for _, key := range keys {
			if key == strings.ToLower(key) {
				items = append(items, key+"\t"+setting.Help)
			}
		}
	}
	return items
}

func settingThenValue(command *cobra.Command, known *setup.Doctor, args []string) []string {
	if len(args) == 0 {
		return settingKeys(command, known, args)
	}
	switch setting, _, _ := config.Describe(args[0], ""); {
	case setting.Key == "models", len(args) == 1 && strings.HasSuffix(setting.Key, ".model"):
		return modelNames(command, known, args)
	case len(args) > 1:
		return nil
	case strings.HasSuffix("."+setting.Key, ".role"):
		return roleNames(command, known, args)
	default:
		return setting.Choices
	}
}
