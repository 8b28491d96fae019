package config

import (
	"fmt"
	"slices"

	"github.com/BurntSushi/toml"
)

// Set saves a setting as the user typed it, puts it in force and returns it.
// An empty value goes back to the default.
func (c *Config) Set(name, typed string) (Entry, error) {
	_, key, value, err := parseSetting(name, typed)
	if err != nil {
		return Entry{}, err
	}
	if err := c.update(key, func(any) any { return value }); err != nil {
		return Entry{}, err
	}
	return c.Get(name)
}

// UpdateModels saves what change makes of the list of models in the file.
func (c *Config) UpdateModels(change func(models []string) []string) error {
	return c.update(toml.Key{"models"}, func(old any) any {
		models, _ := old.([]string)
		return change(models)
	})
}

// AddGrant remembers a sandbox grant: an int for the list "ports", and a string
// for the others. It holds in the workspace whose absolute
// path is project, or everywhere if that is empty.
func (c *Config) AddGrant(project, list string, grant any) error {
	key := toml.Key{"sandbox", list}
	if project != "" {
		key = toml.Key{"sandbox", "projects", project, list}
	}
	return c.update(key, func(old any) any {
		if port, ok := grant.(int); ok {
			return including(old, port)
		}
		return including(old, fmt.Sprint(grant))
	})
}

func including[T comparable](old any, item T) []T {
	list, _ := old.([]T)
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// update changes one value in the file as it is now, which another process may
// have changed since it was loaded. It can mend a file that has wrong values,
// and never adds a problem.
func (c *Config) update(key toml.Key, change func(old any) any) error {
	err := rewrite(c.File, c.readFile, func(text string) (string, error) {
		if _, problem := parseTree(c.File, text); problem != nil {
			return "", problem
		}
		before := parseDocument(c.File, text, false)
		var old any
		for _, v := range before.values {
			if slices.Equal(v.key, key) {
				old = v.value
			}
		}
		text = edit(text, key, change(old))
		for _, problem := range parseDocument(c.File, text, false).problems {
			if !slices.ContainsFunc(before.problems, func(p *Problem) bool { return p.Message == problem.Message }) {
				return "", fmt.Errorf("%s was not saved: %s", key, problem.Message)
			}
		}
		return text, nil
	})
	if err == nil {
		_ = c.Reload() // What is wrong elsewhere in the file is not this change's failure.
	}
	return err
}
