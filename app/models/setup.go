package models

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/providers"
	"freegent/providers/wire"
)

// Providers lists those that take a key, for the first-run page.
func (m *Models) Providers() []protocol.ProviderInfo {
	m.mu.Lock()
	defer m.mu.Unlock()
	var infos []protocol.ProviderInfo
	for _, provider := range m.directory.Providers {
		if len(provider.KeyVariables) > 0 {
			infos = append(infos, protocol.ProviderInfo{ID: provider.ID, KeyVariable: provider.KeyVariables[0], HasKey: provider.Key != ""})
		}
	}
	return infos
}

// SaveSetup stores the first-run choice and starts using it. A key that its
// provider refuses is not stored.
func (m *Models) SaveSetup(ctx context.Context, setup protocol.Setup) error {
	if setup.Provider != "" {
		if err := m.SaveKey(ctx, setup.Provider, strings.TrimSpace(setup.Key)); err != nil {
			return usage(err)
		}
	} else if setup.Model == "" {
		return protocol.Usagef("choose a model, or a provider and its key")
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.directory = m.newDirectory()
	var choice providers.Choice
	var err error
	if provider := m.directory.Find(setup.Provider); setup.Model != "" {
		choice, err = m.resolve(setup.Model, provider)
	} else if choice, err = m.wanted(); err != nil || choice.Provider != provider {
		// The key is not the one that the flags or the session were missing.
		choice, err = provider.Choose(m.usualModel(provider, "")), nil
	}
	if err == nil {
		err = m.use(choice)
	}
	if err == nil {
		err = m.save()
	}
	return usage(err)
}

// SaveKey stores a provider's key, unless the provider refuses it.
func (m *Models) SaveKey(ctx context.Context, id, key string) error {
	m.mu.Lock()
	known, err := m.directory.Need(id)
	m.mu.Unlock()
	switch {
	case err != nil:
		return err
	case len(known.KeyVariables) == 0:
		return fmt.Errorf("%s takes no key", known.ID)
	case key == "" && known.Key != "":
		return nil
	}
	if err := config.CheckKey(key); err != nil {
		return err
	}
	trial := *known
	trial.Key = key
	ctx, cancel := context.WithTimeout(ctx, hostedListTimeout)
	defer cancel()
	// Other failures say nothing about the key: the user may be offline, or the
	// key may be one that is not allowed to list models.
	if failure, ok := errors.AsType[*wire.Error](providers.NewCatalogue("").Refresh(ctx, &trial)); ok && failure.Kind == wire.Auth && failure.Status != http.StatusForbidden {
		return fmt.Errorf("%s refused that key: %w", known.ID, failure)
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return m.config.SaveKey(known.KeyVariables[0], key)
}
