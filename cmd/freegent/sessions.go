package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/joho/godotenv"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"freegent/app"
	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/app/rewind"
	"freegent/app/secrets"
	"freegent/app/session"
	"freegent/panels/style"
)

func newSessionsCommand() *cobra.Command {
	command := newGroupCommand("sessions", "List, export, rewind, redo, delete and prune stored sessions")
	command.AddCommand(newListCommand(), newExportCommand(), newRewindCommand(), newRedoCommand(), newDeleteCommand(), newPruneCommand())
	return command
}

// storedSessions is what the sessions commands work on. They need no key,
// and work on a broken configuration.
type storedSessions struct {
	*cobra.Command
	store       session.Store
	checkpoints *rewind.Stores
	folders     config.Folders
	root        string
}

func sessionsVerb(use, short string, args cobra.PositionalArgs, run func(s storedSessions, args []string) error) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: usageArgs(args), RunE: func(command *cobra.Command, args []string) error {
		folders, err := config.FindFolders(os.Environ())
		if err != nil {
			return protocol.Usagef("%v", err)
		}
		root, err := app.ResolveWorkspace(flagValue(command, "workspace"))
		if err != nil {
			return err
		}
		return run(storedSessions{command, app.Sessions(folders), app.Checkpoints(folders), folders, root}, args)
	}}
}

// budget is the default one where the settings can't be read.
func (s storedSessions) budget() int64 {
	settings, _ := config.Load(config.Source{Environment: os.Environ(), File: flagValue(s.Command, "config")})
	if settings == nil {
		return rewind.DefaultBudget
	}
	return settings.Settings().SnapshotBudget()
}

// choose returns the id in args, else that of this folder's latest session.
func (s storedSessions) choose(args []string, withMessages bool) (string, error) {
	if len(args) > 0 {
		return args[0], nil
	}
	infos, err := s.store.List(s.root)
	if err != nil {
		return "", err
	}
	at := slices.IndexFunc(infos, func(info protocol.SessionInfo) bool { return info.Messages > 0 || !withMessages })
	if at < 0 {
		return "", errors.New("this folder has no session: name one from `freegent sessions list --all`")
	}
	return infos[at].ID, nil
}

func explainSession(id string, err error) error {
	switch {
	case errors.Is(err, session.ErrNotFound):
		return protocol.Usagef("there is no session %q: `freegent sessions list` shows this folder's", id)
	case errors.Is(err, session.ErrOpenElsewhere):
		return fmt.Errorf("session %s is open in another freegent process: do it there, or close that first", id)
	}
	return err
}

func (s storedSessions) say(format string, args ...any) {
	fmt.Fprintln(s.OutOrStdout(), style.Clean(fmt.Sprintf(format, args...)))
}

func newListCommand() *cobra.Command {
	var asJSON, all bool
	command := sessionsVerb("list", "List this folder's sessions, newest first", cobra.NoArgs, func(s storedSessions, _ []string) error {
		list := func() ([]protocol.SessionInfo, error) { return s.store.List(s.root) }
		if all {
			list = s.store.ListAll
		}
		infos, err := list()
		if err != nil {
			return err
		}
		infos = slices.DeleteFunc(infos, func(info protocol.SessionInfo) bool { return info.Messages == 0 && !all })
		if asJSON {
			return json.NewEncoder(s.OutOrStdout()).Encode(append([]protocol.SessionInfo{}, infos...))
		}
		if len(infos) == 0 {
			fmt.Fprintln(s.ErrOrStderr(), "No sessions here yet.")
			return nil
		}
		out := bufio.NewWriter(s.OutOrStdout())
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		row := func(id, updated, messages any, folder, title string) {
			if fmt.Fprintf(table, "%v\t%v\t%v\t", id, updated, messages); all {
				fmt.Fprintf(table, "%s\t", style.Clean(folder))
			}
			fmt.Fprintln(table, style.Clean(title))
		}
		row("ID", "UPDATED", "MESSAGES", "FOLDER", "TITLE")
		for _, info := range infos {
			row(info.ID, info.Updated.Local().Format("2006-01-02 15:04"), info.Messages, info.Workspace, info.Title)
		}
		return errors.Join(table.Flush(), out.Flush())
	})
	command.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	command.Flags().BoolVar(&all, "all", false, "list every folder's sessions, and those rewound to their start")
	return command
}

func newExportCommand() *cobra.Command {
	return sessionsVerb("export [ID]", "Print a session's chat as Markdown", cobra.MaximumNArgs(1), func(s storedSessions, args []string) error {
		id, err := s.choose(args, true)
		if err != nil {
			return err
		}
		journal, err := s.store.Read(id)
		if err != nil {
			return explainSession(id, err)
		}
		masker := secrets.NewMasker(journal.Workspace())
		masker.Refresh(true)
		for _, variable := range os.Environ() {
			name, value, _ := strings.Cut(variable, "=")
			masker.AddVariable(name, value)
		}
		saved, _ := godotenv.Read(s.folders.CredentialsFile()) // most users have none
		for name, value := range saved {
			masker.Add(name, value)
		}
		_, err = fmt.Fprint(s.OutOrStdout(), masker.Mask(style.Clean(journal.Markdown())))
		return err
	})
}

func newDeleteCommand() *cobra.Command {
	return sessionsVerb("delete ID...", "Delete sessions for good, with the checkpoints that only they need", cobra.MinimumNArgs(1), func(s storedSessions, ids []string) error {
		var folders []string
		defer func() {
			// If a store is in use now, a later prune drops what is left.
			for _, folder := range slices.Compact(folders) {
				_, _ = s.prune(folder, s.budget())
			}
		}()
		for _, id := range ids {
			if journal, err := s.store.Read(id); err == nil {
				folders = append(folders, journal.Workspace())
			}
			if err := s.store.Delete(id); err != nil {
				return explainSession(id, err)
			}
			s.say("Deleted session %s.", id)
		}
		return nil
	})
}

func newPruneCommand() *cobra.Command {
	var keep uint32
	command := sessionsVerb("prune", "Drop this folder's oldest checkpoints, but never a session's last ten turns", cobra.NoArgs, func(s storedSessions, _ []string) error {
		budget := int64(keep) << 20
		if !s.Flags().Changed("keep") {
			budget = s.budget()
		}
		pruned, err := s.prune(s.root, budget)
		if err != nil {
			return fmt.Errorf("cannot prune: %w", err)
		}
		s.checkpoints.RemoveUnused(s.Context())
		s.say("This folder's checkpoints took %.1f MiB, and now take %.1f MiB. No session was deleted.", float64(pruned.Before)/(1<<20), float64(pruned.After)/(1<<20))
		return nil
	})
	command.Flags().Uint32Var(&keep, "keep", 0, "keep up to `MIB` of older turns' files (default: the setting snapshot_store_mb)")
	return command
}

// prune rewrites a folder's whole store, which is a wait worth explaining to a person.
func (s storedSessions) prune(folder string, budget int64) (rewind.Pruned, error) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprintln(os.Stderr, "Repacking the checkpoints…")
	}
	return s.checkpoints.Prune(s.Context(), folder, budget)
}
