package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"freegent/app"
	"freegent/app/config"
	"freegent/app/models"
	"freegent/app/secrets"
	"freegent/app/setup"
	"freegent/docs"
	"freegent/panels"
	"freegent/roles"
)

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

func secretNames(_ *cobra.Command, known *setup.Doctor, _ []string) (items []string) {
	stored, _ := secrets.Store{Folder: known.Config.Folders.Data}.List()
	for _, secret := range stored {
		items = append(items, secret.Name)
	}
	return items
}
