package secrets

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"freegent/workspace"
)

const storeVersion = 1

// Store holds the user's named secrets, in a folder that commands can't read.
// Several processes may use it at once.
type Store struct{ Folder string }

type storeFile struct {
	Version int      `json:"version"`
	Secrets []Stored `json:"secrets"`
}

// Path is the store's file.
func (s Store) Path() string { return filepath.Join(s.Folder, "secrets.json") }

// List returns the secrets, sorted by name.
func (s Store) List() ([]Stored, error) {
	data, err := os.ReadFile(s.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the stored secrets: %w", err)
	}
	var file storeFile
	// The decoder's error is left out, since it may quote a value.
	switch err := json.Unmarshal(data, &file); {
	case file.Version > storeVersion:
		return nil, fmt.Errorf("%s was written by a later freegent: upgrade to use the stored secrets", s.Path())
	case err != nil || file.Version < 1 || slices.ContainsFunc(file.Secrets, func(secret Stored) bool { return checkValue(secret.Value) != nil }):
		return nil, fmt.Errorf("%s is damaged: mend it, or remove it and store the secrets again", s.Path())
	}
	return file.Secrets, nil
}

// Put adds a secret from Describe with its value, in place of any of that name.
func (s Store) Put(secret Stored, value string) error {
	if err := secret.setValue(value); err != nil {
		return err
	}
	return s.change(func(all []Stored) ([]Stored, error) { return with(all, secret), nil })
}

func with(all []Stored, secret Stored) []Stored {
	all = append(slices.DeleteFunc(all, named(secret.Name)), secret)
	slices.SortFunc(all, func(a, b Stored) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// Delete removes a secret.
func (s Store) Delete(name string) error {
	return s.change(func(all []Stored) ([]Stored, error) {
		if _, ok := Find(all, name); !ok {
			return nil, fmt.Errorf("no secret is named %q: see `freegent secrets list`", name)
		}
		return slices.DeleteFunc(all, named(name)), nil
	})
}

func (s Store) change(edit func([]Stored) ([]Stored, error)) error {
	lock := flock.New(s.Path() + ".lock")
	err := os.MkdirAll(s.Folder, 0o700)
	if err == nil {
		err = lock.Lock()
	}
	if err != nil {
		return fmt.Errorf("cannot change the stored secrets: %w", err)
	}
	defer lock.Close()
	all, err := s.List()
	if err != nil {
		return err
	}
	if all, err = edit(all); err != nil {
		return err
	}
	data, err := json.MarshalIndent(storeFile{storeVersion, all}, "", "  ")
	if err != nil {
		return err
	}
	return workspace.ReplaceFile(s.Path(), append(data, '\n'), 0o600, true)
}
