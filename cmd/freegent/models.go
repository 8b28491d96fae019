package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"freegent/app/config"
	"freegent/app/models"
	"freegent/app/protocol"
	"freegent/panels/style"
)

func newModelsCommand() *cobra.Command {
	var options protocol.Options
	var asJSON bool
	command := &cobra.Command{
		Use:   "models",
		Short: "List the models that can be used now, and why others can't",
		Args:  usageArgs(cobra.NoArgs),
		RunE: func(command *cobra.Command, _ []string) error {
			if err := completeOptions(command, &options); err != nil {
				return err
			}
			settings, err := config.Load(config.Source{Environment: options.Environment, File: options.Config, Workspace: options.Workspace})
			if err != nil {
				return protocol.Usagef("%v", err)
			}
			// Having nothing set up is no error here: the list says what is missing.
			options.Interactive = true
			known, err := models.New(settings, options, "")
			if err != nil {
				return err
			}
			infos := known.Refresh(command.Context())
			for _, notice := range known.Notices() {
				fmt.Fprintln(command.ErrOrStderr(), style.Clean(notice))
			}
			if asJSON {
				return json.NewEncoder(command.OutOrStdout()).Encode(infos)
			}
			return printModels(command.OutOrStdout(), infos, known.Chosen())
		},
	}
	addModelFlags(command, &options)
	command.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	return command
}

func printModels(out io.Writer, infos []protocol.ModelInfo, chosen string) error {
	var usable, unusable []string
	for _, info := range infos {
		name := oneLine(info.Name)
		if info.Problem != "" {
			unusable = append(unusable, name+"\t"+strings.TrimPrefix(oneLine(info.Problem), name+" "))
			continue
		}
		window, price := "", ""
		if info.Window > 0 {
			window = fmt.Sprintf("%dK", (info.Window+500)/1000)
		}
		if info.InputPrice > 0 {
			price = fmt.Sprintf("$%.2f / $%.2f", info.InputPrice, info.OutputPrice)
		}
		usable = append(usable, strings.Join([]string{name, window, price, standing(info, chosen)}, "\t"))
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if len(usable) == 0 {
		fmt.Fprintln(table, "No model can be used yet. Set one of the keys below, or start a local server.")
	} else {
		fmt.Fprintf(table, "MODEL\tCONTEXT\tIN / OUT PER 1M\t\n%s\n", strings.Join(usable, "\n"))
	}
	fmt.Fprintf(table, "\nNOT USABLE\tWHY\n%s\n", strings.Join(unusable, "\n"))
	return table.Flush()
}

func standing(info protocol.ModelInfo, chosen string) string {
	var notes []string
	if info.Name == chosen {
		notes = append(notes, "in use")
	} else if info.Rotation > 0 {
		notes = append(notes, fmt.Sprintf("number %d in the rotation", info.Rotation))
	}
	if !info.CoolingUntil.IsZero() {
		notes = append(notes, "cooling down for "+time.Until(info.CoolingUntil).Round(time.Second).String())
	}
	return strings.Join(notes, ", ")
}

// oneLine makes a server's text safe for a cell of the table.
func oneLine(text string) string { return strings.Join(strings.Fields(style.Clean(text)), " ") }
