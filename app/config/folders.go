package config

import (
	"errors"
	"os/user"
	"path/filepath"
	"strings"

	"freegent/workspace"
)

// Folders are where freegent keeps its files. They may not exist yet.
type Folders struct {
	// Home is the user's home folder. The others are freegent's own.
	Home string
	// Config holds the settings, the credentials and the user's roles.
	Config string
	// Data holds sessions, snapshots and what the user has trusted.
	Data string
	// State holds what is useful after a restart, but can be lost.
	State string
	// Cache holds what can be fetched again.
	Cache string
}

// FindFolders follows the XDG base directory rules in the given environment,
// which is the client's and not necessarily this process's.
func FindFolders(environment []string) (Folders, error) {
	home := workspace.Getenv(environment, "HOME")
	if !filepath.IsAbs(home) {
		account, err := user.Current()
		if err != nil || !filepath.IsAbs(account.HomeDir) {
			return Folders{}, errors.New("there is no home folder: set HOME to an absolute path")
		}
		home = account.HomeDir
	}
	folder := func(variable, underHome string) string {
		// The rules say that a relative path is to be ignored.
		if base := workspace.Getenv(environment, variable); filepath.IsAbs(base) {
			return filepath.Join(base, "freegent")
		}
		return filepath.Join(home, underHome, "freegent")
	}
	return Folders{
		Home:   filepath.Clean(home),
		Config: folder("XDG_CONFIG_HOME", ".config"),
		Data:   folder("XDG_DATA_HOME", ".local/share"),
		State:  folder("XDG_STATE_HOME", ".local/state"),
		Cache:  folder("XDG_CACHE_HOME", ".cache"),
	}, nil
}

// ConfigFile is the default configuration file.
func (f Folders) ConfigFile() string { return filepath.Join(f.Config, "config.toml") }

// CredentialsFile holds the keys that the user has stored.
func (f Folders) CredentialsFile() string { return filepath.Join(f.Config, "credentials") }

// ExpandHome replaces a leading ~ with the home folder.
func (f Folders) ExpandHome(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return filepath.Join(f.Home, path[1:])
	}
	return path
}
