package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"freegent/docs"
)

func newDocsCommand() *cobra.Command {
	var man bool
	command := &cobra.Command{
		Use:   "docs [WORDS...]",
		Short: "Search the manual, print one of its pages, or list them",
		RunE: func(command *cobra.Command, words []string) error {
			query := strings.Join(words, " ")
			var text string
			switch {
			case man:
				text = manPage(command.Root())
			case query == "":
				text = docs.Contents() + "\n`freegent docs PAGE` prints a page, and `freegent docs WORDS` searches them all.\n"
			default:
				if text = docs.Answer(query); text == "" {
					return fmt.Errorf("the manual has nothing on %q: try other words, or `freegent docs` for its pages", query)
				}
			}
			_, err := fmt.Fprint(command.OutOrStdout(), text)
			return err
		},
	}
	command.Flags().BoolVar(&man, "man", false, "print the man page's source")
	return command
}
