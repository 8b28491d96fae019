// Package config reads and edits what the user has set up: settings, keys, and
// the files of a repository that they have trusted. It takes the environment
// as an argument, since a gateway's clients each bring their own.
package config

import (
	"errors"
	"io/fs"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// Source says where a Config comes from.
type Source struct {
	// Environment is the client's, as KEY=VALUE.
	Environment []string
	// File is read in place of the default file, and must exist.
	File string
	// Workspace is where .env and .freegent/config.toml are looked for. It is
	// absolute, or empty for the user's settings alone.
	Workspace string
}

// Config is the configuration for one client in one workspace. Its methods may
// be called from any goroutine.
type Config struct {
	Folders Folders
	// File is the user's configuration file. It may not exist yet.
	File string

	source Source
	// loading keeps a slow load from replacing the result of a later one.
	loading sync.Mutex
	current atomic.Pointer[loaded]
}

// loaded is the files as they were at one moment.
type loaded struct {
	settings *Settings
	values   []value
	// own is the user's file.
	own *document
	// project is nil where the repository has no configuration.
	project        *document
	projectTrusted bool
	keys           *keyFiles
}

// Load reads the configuration. Its error, a line for each Problem and one of
// advice, is for the user to put right. Unless there is no home folder, a Config is returned
// along with it, holding all that was right, so that repairs can be made.
func Load(source Source) (*Config, error) {
	folders, err := FindFolders(source.Environment)
	if err != nil {
		return nil, err
	}
	c := &Config{Folders: folders, File: folders.ConfigFile(), source: source}
	if source.File != "" {
		if c.File, err = filepath.Abs(folders.ExpandHome(source.File)); err != nil {
			return nil, err
		}
	}
	_ = c.Reload() // Broken has its error.
	return c, c.Broken()
}

// Settings returns the values in force.
func (c *Config) Settings() *Settings { return c.current.Load().settings }

// Reload reads the files again. If the user's file can no longer be used at
// all, its earlier values stay in force.
func (c *Config) Reload() error {
	c.loading.Lock()
	defer c.loading.Unlock()

	text, err := c.readFile(c.File)
	if errors.Is(err, fs.ErrNotExist) {
		err = &Problem{File: c.File, Message: "no such file, which --config names"}
	}
	own := parseDocument(c.File, text, false)
	if err != nil {
		problem, ok := errors.AsType[*Problem](err)
		if !ok {
			problem = &Problem{File: c.File, Message: err.Error()}
		}
		own.problems, own.unusable = []*Problem{problem}, true
	}
	err = own.err()
	if before := c.current.Load(); err != nil && before != nil && len(own.values) == 0 {
		own.values = slices.DeleteFunc(slices.Clone(before.values), func(v value) bool { return v.file != c.File })
	}

	now := &loaded{settings: &Settings{}, values: own.values, own: own, keys: c.newKeyFiles()}
	if now.project = c.readProject(); now.project != nil {
		now.projectTrusted = c.isTrusted(now.project.file, now.project.text)
	}
	if now.projectTrusted {
		now.values = withProject(now.values, now.project.values)
	}
	target := reflect.ValueOf(now.settings).Elem()
	for _, row := range table {
		if row.preset != nil {
			assign(target, strings.Split(row.key, "."), row.preset)
		}
	}
	for _, v := range now.values {
		assign(target, v.key, v.value)
	}
	c.current.Store(now)
	return err
}

// readFile reads the user's file. One that they named themselves may be anyone's.
func (c *Config) readFile(path string) (string, error) {
	if c.source.File != "" {
		return readText(path)
	}
	return readOwnText(path)
}

// Entry is one setting as it is in force.
type Entry struct {
	Key, Value string
	// Origin is "default" or the path of a file.
	Origin      string
	Description string
}

// List returns every plain setting, and those of named things that are set.
func (c *Config) List() []Entry {
	values := c.current.Load().values
	var entries []Entry
	for i := range table {
		row, first := &table[i], len(entries)
		for _, v := range values {
			if v.setting != row {
				continue
			}
			entry := Entry{v.key.String(), format(v.value), v.file, row.help}
			if row.hidden {
				entry.Value = "(hidden)"
			}
			entries = slices.DeleteFunc(entries, func(e Entry) bool { return e.Key == entry.Key })
			entries = append(entries, entry)
		}
		if len(entries) == first && !slices.ContainsFunc(strings.Split(row.key, "."), isPlaceholder) {
			entries = append(entries, Entry{row.key, format(row.preset), "default", row.help})
		}
	}
	return entries
}

// Get returns the setting that the user named, with or without the prefix fg_.
func (c *Config) Get(name string) (Entry, error) {
	row, key, _, err := parseSetting(name, "")
	if err != nil {
		return Entry{}, err
	}
	for _, entry := range c.List() {
		if entry.Key == key.String() {
			return entry, nil
		}
	}
	return Entry{Key: key.String(), Origin: "default", Description: row.help}, nil
}
