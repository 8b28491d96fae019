package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"freegent/app/protocol"
	"freegent/providers"
)

const manEnd = `.SH FILES
.TP
.I ~/.config/freegent/config.toml
The settings. XDG_CONFIG_HOME moves this folder.
.TP
.I ~/.config/freegent/credentials
Keys, as KEY=VALUE lines.
.TP
.I ~/.local/share/freegent
Sessions and checkpoints. XDG_DATA_HOME moves it.
.SH EXIT STATUS
0 done; 1 the run failed; 2 wrong arguments, a wrong setting or no key; 124 timed out; 130 and 143 on signals.
.SH SEE ALSO
The whole manual is built in:
.B freegent docs
lists its pages.
`

// manPage is made from the commands themselves. It has no date, so that a build can be repeated.
func manPage(root *cobra.Command) string {
	var page strings.Builder
	fmt.Fprintf(&page, ".TH FREEGENT 1 \"\" \"freegent %s\"\n.nh\n.ad l\n.SH NAME\nfreegent \\- %s\n", protocol.Release, roff(root.Short))
	page.WriteString(".SH SYNOPSIS\n.B freegent\n.RI [ COMMAND \"] [\" FLAGS ]\n.SH DESCRIPTION\n")
	page.WriteString("Without a command, freegent opens its screen on the current folder. Alt+H there lists the keys.\n.SH FLAGS\n")
	item := func(term, text string) { fmt.Fprintf(&page, ".TP\n\\fB%s\\fR\n%s\n", roff(term), roff(text)) }
	describe := func(flag *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(flag)
		term := strings.TrimSpace("--" + flag.Name + " " + value)
		if flag.Shorthand != "" {
			term = "-" + flag.Shorthand + ", " + term
		}
		item(term, usage)
	}
	root.InitDefaultVersionFlag()
	root.LocalFlags().VisitAll(describe)

	page.WriteString(".SH COMMANDS\n")
	walkCommands(root, func(command *cobra.Command) {
		if command == root || !command.IsAvailableCommand() {
			return
		}
		item(command.Parent().CommandPath()+" "+command.Use, command.Short+".")
		var shared []string
		page.WriteString(".RS\n")
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if same := root.Flag(flag.Name); same != nil && same.Usage == flag.Usage {
				shared = append(shared, "--"+flag.Name)
			} else if !flag.Hidden && flag.Name != "help" {
				describe(flag)
			}
		})
		if len(shared) > 0 {
			page.WriteString(".PP\nAs above: " + roff(strings.Join(shared, ", ")) + ".\n")
		}
		page.WriteString(".RE\n")
	})

	page.WriteString(".SH ENVIRONMENT\nWith no model chosen, the first of these that is set decides.\n")
	for _, provider := range providers.BuiltIn() {
		if provider.Detected {
			item(strings.Join(provider.KeyVariables, ", "), "The key for "+provider.ID+".")
		}
	}
	return page.String() + manEnd
}

func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "`", `\(ga`, "\n", " ").Replace(text)
}

func walkCommands(command *cobra.Command, visit func(*cobra.Command)) {
	visit(command)
	for _, below := range command.Commands() {
		walkCommands(below, visit)
	}
}
