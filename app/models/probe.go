package models

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tmc/langchaingo/llms"

	"freegent/providers"
	"freegent/providers/wire"
)

const (
	// probeTimeout leaves a local server the time to load its model.
	probeTimeout = time.Minute
	// probeTokens is the least that every format takes.
	probeTokens = 16
)

// Probe is what came of one small request to a model.
type Probe struct {
	providers.Choice
	Took time.Duration
	Err  error
}

// Probe asks each model of the rotation for a word, once, whatever its cool-down.
func (m *Models) Probe(ctx context.Context) []Probe {
	m.mu.Lock()
	rotation := slices.Clone(m.rotation)
	m.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	request := wire.Request{Messages: []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeHuman, "Say OK.")}, MaxTokens: probeTokens}
	probes := make([]Probe, len(rotation))
	var group sync.WaitGroup
	for i, choice := range rotation {
		group.Go(func() {
			started := time.Now()
			_, err := m.catalogue.Ask(ctx, choice, request)
			if probes[i] = (Probe{m.catalogue.Settled(choice), time.Since(started), err}); err == nil {
				m.health.Forgive(choice)
			}
		})
	}
	group.Wait()
	return probes
}

// ProviderIDs lists every provider, whether it can be used or not.
func (m *Models) ProviderIDs() (ids []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, provider := range m.directory.Providers {
		ids = append(ids, provider.ID)
	}
	return ids
}

// Provider returns the provider with that id.
func (m *Models) Provider(id string) (*providers.Provider, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.directory.Need(id)
}

// IDs lists the models that a provider is known to have, whether or not its key is set.
func (m *Models) IDs(id string) []string {
	provider, err := m.Provider(id)
	if err != nil {
		return nil
	}
	return m.catalogue.IDs(provider)
}
