package main

import (
	"cmp"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"freegent/app"
	"freegent/app/config"
	"freegent/app/protocol"
)

const (
	defaultLogFile = "/tmp/fg-tui.log"
	// maxLogSize is the size past which the next start empties the log.
	maxLogSize = 8 << 20
)

// newEngine returns an engine in this process, which logs to the command's log file.
func newEngine(command *cobra.Command) (*app.Engine, config.Folders, error) {
	folders, err := config.FindFolders(os.Environ())
	if err != nil {
		return nil, folders, protocol.Usagef("%v", err)
	}
	log, err := openLog(flagValue(command, "log-file"), folders)
	return app.New(log), folders, err
}

func openLog(path string, folders config.Folders) (*slog.Logger, error) {
	file, err := openOwnFile(cmp.Or(path, defaultLogFile))
	if path != "" && errors.Is(err, os.ErrNotExist) {
		return nil, protocol.Usagef("--log-file: %v", err)
	}
	if err != nil && os.MkdirAll(folders.State, 0o700) == nil {
		file, err = openOwnFile(filepath.Join(folders.State, filepath.Base(defaultLogFile)))
	}
	if err != nil {
		// The work matters more than its log.
		return slog.New(slog.DiscardHandler), nil
	}
	return slog.New(slog.NewTextHandler(file, nil)).With("pid", os.Getpid()), nil
}

// openOwnFile refuses whatever another user of a shared folder could have put at path.
func openOwnFile(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND|syscall.O_NOFOLLOW|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err == nil {
		if owner := info.Sys().(*syscall.Stat_t); !info.Mode().IsRegular() || int(owner.Uid) != os.Geteuid() || owner.Nlink != 1 {
			err = os.ErrPermission
		} else if err = file.Chmod(0o600); err == nil && info.Size() > maxLogSize {
			err = file.Truncate(0)
		}
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
