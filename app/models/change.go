package models

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// Switch chooses a model by any form of its name. A model that is asked for by
// name gets a new chance, whatever its cool-down and whatever overflowed it.
func (m *Models) Switch(ctx context.Context, name string) error {
	// Only a server of the user's own can say whether vendor/model is one of its
	// ids, and it may have been started anew with another window.
	id, _, barred := strings.Cut(name, "|")
	if choice, ok := m.next(); ok && choice.Provider.IsOwn() && (!barred || id == choice.Provider.ID) {
		m.askBriefly(ctx, choice.Provider)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	choice, err := m.resolve(name, m.currentProvider())
	if err == nil {
		err = m.use(choice)
	}
	if err != nil {
		return usage(err)
	}
	m.health.Forgive(choice)
	m.catalogue.LimitWindow(choice, 0)
	if ids := m.catalogue.IDs(choice.Provider); choice.Model != "" && len(ids) > 0 && !m.catalogue.Lists(choice.Provider, choice.Model) {
		m.announce(choice.Provider.ID + " is not known to have a model " + choice.Model + ". /model lists those that it has.")
	}
	return nil
}

// Reload takes up changed settings and keys. The chosen model stays, unless
// followList is set and the settings list another first.
func (m *Models) Reload(followList bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.rotation) == 0 {
		return usage(m.start())
	}
	m.directory = m.newDirectory()
	choice, err := m.resolve(m.rotation[0].Name(), nil)
	if followList && len(m.config.Settings().Models) > 0 {
		choice, err = m.usual()
	}
	if err == nil {
		err = m.use(choice)
	}
	return usage(err)
}

// SwitchForRole chooses the model that a role names. A role that came with the
// repository can name only a model that the user has listed or is using.
func (m *Models) SwitchForRole(name string, fromRepository bool) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	choice, err := m.resolve(name, m.currentProvider())
	if err != nil {
		return usage(err)
	}
	if listed, _ := m.listed(); fromRepository && !slices.Contains(listed, choice) && !slices.Contains(m.rotation, choice) {
		return usage(fmt.Errorf("a repository's role can name only a model in your models setting, and %s is not there", choice.Name()))
	}
	return usage(m.use(choice))
}

// Save makes the chosen model the default: the first of the models setting.
func (m *Models) Save() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return usage(m.save())
}

func (m *Models) save() error {
	if len(m.rotation) == 0 {
		return m.nothing()
	}
	choice := m.catalogue.Settled(m.rotation[0])
	if id := choice.Provider.ID; id == m.flagged && m.options.APIURL != "" {
		// Otherwise the next start would look for the model at another address.
		if _, err := m.config.Set("providers."+id+".url", m.options.APIURL); err != nil {
			return err
		}
	}
	err := m.config.UpdateModels(func(names []string) []string {
		names = slices.DeleteFunc(names, func(name string) bool {
			listed, err := m.directory.Resolve(name, m.directory.Detect())
			return err == nil && listed == choice
		})
		return slices.Insert(names, 0, choice.Name())
	})
	if err != nil {
		return err
	}
	return m.use(choice)
}
