package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"freegent/app/rewind"
	"freegent/app/session"
)

func newRewindCommand() *cobra.Command {
	var options rewind.Options
	var turns int
	command := sessionsVerb("rewind [ID]", "Take back a session's last turn: files and chat", cobra.MaximumNArgs(1), func(s storedSessions, args []string) error {
		return s.restore(args, "`freegent sessions rewind --force` overwrites what clashed", func(h *rewind.History) (rewind.Outcome, error) {
			// The same command again, with --force, is an answer to the clash.
			if options.Force && !s.Flags().Changed("turns") {
				if outcome, found, err := h.ForceRewind(s.Context()); found {
					return outcome, err
				}
			}
			return h.Rewind(s.Context(), turns, options)
		})
	})
	command.Flags().IntVarP(&turns, "turns", "n", 1, "take back `N` turns")
	command.Flags().BoolVar(&options.Force, "force", false, "overwrite later changes that clash; redo brings them back")
	return command
}

func newRedoCommand() *cobra.Command {
	var options rewind.Options
	command := sessionsVerb("redo [ID]", "Return to the state before the last rewind", cobra.MaximumNArgs(1), func(s storedSessions, args []string) error {
		return s.restore(args, "`freegent sessions redo --force` overwrites what clashed", func(h *rewind.History) (rewind.Outcome, error) {
			if options.Force {
				if outcome, found, err := h.ForceRedo(s.Context()); found {
					return outcome, err
				}
			}
			return h.Redo(s.Context(), options)
		})
	})
	command.Flags().BoolVar(&options.Force, "force", false, "overwrite later changes that clash")
	return command
}

// restore opens a session as a resume would, runs travel and reports on it.
func (s storedSessions) restore(args []string, hint string, travel func(*rewind.History) (rewind.Outcome, error)) error {
	// A session that was rewound to its start still counts: one rewind too many must not reach the session before.
	id, err := s.choose(args, false)
	if err != nil {
		return err
	}
	journal, err := s.store.Open(id)
	if err != nil {
		return explainSession(id, err)
	}
	defer journal.Close()
	if err := s.locate(journal); err != nil {
		return err
	}
	history := s.checkpoints.Open(journal)
	defer history.Close()
	notice, err := history.Recover()
	if notice != "" {
		s.say("%s", notice)
	}
	if err == nil {
		err = journal.Recover(func(string, string) string { return "" })
	}
	if err != nil {
		return err
	}
	outcome, err := travel(history)
	if err != nil {
		return err
	}
	switch s.say("%s", outcome); {
	case outcome.Clashed():
		return fmt.Errorf("left %s as it is: %s", outcome.Unrestored(), hint)
	case outcome.Unrestored() != "":
		return fmt.Errorf("could not restore %s", outcome.Unrestored())
	}
	return nil
}

// locate follows a session whose folder has moved, but only to a folder that
// the user named: restoring files into any folder that they stand in is too bold.
func (s storedSessions) locate(journal *session.Session) error {
	if _, err := os.Stat(journal.Workspace()); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if flagValue(s.Command, "workspace") == "" {
		return fmt.Errorf("the session's folder %s is gone: if it has moved, name its new place with --workspace", journal.Workspace())
	}
	return s.store.Relocate(journal, s.root)
}
