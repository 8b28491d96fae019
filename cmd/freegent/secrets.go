package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/app/secrets"
	"freegent/panels/style"
)

func newSecretsCommand() *cobra.Command {
	var hosts []string
	store := &cobra.Command{
		Use:     "store NAME --host HOST",
		Short:   "Store a secret. Its value is asked for, or read from standard input",
		Example: "  freegent secrets store GITHUB_TOKEN --host api.github.com",
		Args: func(command *cobra.Command, args []string) error {
			if len(args) > 1 {
				return protocol.Usagef("give only the name: an argument shows in your shell's history, so the value is asked for, or read from standard input")
			}
			return usageArgs(cobra.ExactArgs(1))(command, args)
		},
		RunE: withSecrets(func(command *cobra.Command, args []string, store secrets.Store) error {
			return storeSecret(command, store, args[0], hosts)
		}),
	}
	store.Flags().StringArrayVar(&hosts, "host", nil, "a `HOST` that it may be sent to, such as api.example.com, *.example.com or localhost:8080 (repeatable)")
	list := &cobra.Command{Use: "list", Short: "List the stored secrets and their hosts, without the values", Args: usageArgs(cobra.NoArgs), RunE: withSecrets(listSecrets)}
	remove := &cobra.Command{
		Use: "delete NAME", Short: "Delete a stored secret", Args: usageArgs(cobra.ExactArgs(1)),
		RunE: withSecrets(func(command *cobra.Command, args []string, store secrets.Store) error {
			if err := store.Delete(args[0]); err != nil {
				return err
			}
			fmt.Fprintf(command.OutOrStdout(), "Deleted %s.\n", strings.ToUpper(args[0]))
			return nil
		}),
	}
	command := &cobra.Command{Use: "secrets", Short: "Keep keys that the agent can use in fetch, but never sees", Args: usageArgs(cobra.NoArgs), RunE: list.RunE}
	command.SuggestionsMinimumDistance = 2
	command.AddCommand(store, list, remove)
	return command
}

func withSecrets(run func(*cobra.Command, []string, secrets.Store) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		folders, err := config.FindFolders(os.Environ())
		if err != nil {
			return err
		}
		return run(command, args, secrets.Store{Folder: folders.Data})
	}
}

func storeSecret(command *cobra.Command, store secrets.Store, name string, hosts []string) error {
	stored, err := store.List()
	if err != nil {
		return err
	}
	if old, _ := secrets.Find(stored, name); len(hosts) == 0 {
		hosts = old.Hosts
	}
	secret, err := secrets.Describe(name, hosts)
	if err != nil {
		return protocol.Usagef("%v (freegent secrets store NAME --host HOST)", err)
	}
	where := strings.Join(secret.Hosts, ", ")
	value, err := readSecret(command.Context(), fmt.Sprintf("%s, for %s (not shown): ", secret.Name, where))
	if err != nil {
		return err
	}
	if err := store.Put(secret, value); errors.Is(err, secrets.ErrValue) {
		return protocol.Usagef("%v", err)
	} else if err != nil {
		return err
	}
	fmt.Fprintf(command.OutOrStdout(), "Stored %s. The agent can send it to %s as {{secret:%s}}.\n", secret.Name, where, secret.Name)
	return nil
}

// terminalLine is where x/term silently stops taking characters.
const terminalLine = 4096

// readSecret takes a line from the terminal without showing it, or else all of standard input.
func readSecret(ctx context.Context, prompt string) (string, error) {
	read := func() (string, error) {
		// Room for white space around the longest value.
		data, err := io.ReadAll(io.LimitReader(transform.NewReader(os.Stdin, unicode.BOMOverride(transform.Nop)), 2*secrets.MaxStored))
		return string(data), err
	}
	if input := int(os.Stdin.Fd()); term.IsTerminal(input) {
		before, err := term.MakeRaw(input)
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(input, before) }()
		read = func() (string, error) {
			value, err := term.NewTerminal(struct {
				io.Reader
				io.Writer
			}{os.Stdin, os.Stderr}, "").ReadPassword(prompt)
			if errors.Is(err, io.EOF) {
				fmt.Fprint(os.Stderr, "\r\n")
				err = errors.New("cancelled: nothing was stored")
			} else if utf8.RuneCountInString(value) >= terminalLine {
				err = protocol.Usagef("the value is too long for this prompt, so nothing was stored: pass it on standard input")
			}
			return value, err
		}
	}
	var value string
	// After a signal the read ends with the process.
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}

func listSecrets(command *cobra.Command, _ []string, store secrets.Store) error {
	stored, err := store.List()
	if err != nil {
		return err
	}
	if len(stored) == 0 {
		fmt.Fprintln(command.ErrOrStderr(), "No secret is stored. Add one with `freegent secrets store NAME --host HOST`.")
	}
	table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, secret := range stored {
		fmt.Fprintf(table, "%s\t%s\n", style.Clean(secret.Name), style.Clean(strings.Join(secret.Hosts, ", ")))
	}
	return table.Flush()
}
