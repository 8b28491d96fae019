package models

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"freegent/app/protocol"
	"freegent/providers"
	"freegent/providers/wire"
)

const (
	hostedListTimeout = 8 * time.Second
	localListTimeout  = 2 * time.Second
)

// List returns what is already known: the rotation, then the models of every
// provider that can be used, then the providers that can't, with the reason.
func (m *Models) List() []protocol.ModelInfo {
	m.mu.Lock()
	directory, rotation := m.directory, slices.Clone(m.rotation)
	m.mu.Unlock()

	var infos, problems []protocol.ModelInfo
	for i := range rotation {
		info := m.describe(m.catalogue.Settled(rotation[i]))
		info.Featured, info.CoolingUntil = true, m.health.CoolingUntil(rotation[i])
		if len(rotation) > 1 {
			info.Rotation = i + 1
		}
		if _, failure := m.catalogue.Asked(rotation[i].Provider); isDown(failure) {
			info.Problem = failure.Error()
		}
		rotation[i] = m.catalogue.Settled(rotation[i])
		infos = append(infos, info)
	}
	for i := range directory.Providers {
		provider := &directory.Providers[i]
		_, failure := m.catalogue.Asked(provider)
		if !isDown(failure) && !provider.Local {
			failure = nil // Many servers that answer requests have no list.
		}
		if problem := cmp.Or(provider.Problem, failure); problem != nil {
			problems = append(problems, protocol.ModelInfo{Name: provider.ID, Problem: problem.Error()})
			continue
		}
		infos = append(infos, m.modelsOf(provider, rotation)...)
	}
	return append(infos, problems...)
}

// isDown reports whether a failure to list shows that requests would fail too.
func isDown(err error) bool {
	failure, ok := errors.AsType[*wire.Error](err)
	return ok && (failure.Kind == wire.Auth || failure.Kind == wire.Unreachable)
}

// modelsOf lists a provider's models but for those in skip, the featured ones first.
func (m *Models) modelsOf(provider *providers.Provider, skip []providers.Choice) []protocol.ModelInfo {
	featured := m.catalogue.Featured(provider)
	others := slices.DeleteFunc(m.catalogue.IDs(provider), func(id string) bool { return slices.Contains(featured, id) })
	var infos []protocol.ModelInfo
	for i, id := range slices.Concat(featured, others) {
		if choice := (providers.Choice{Provider: provider, Model: id}); !slices.Contains(skip, choice) {
			info := m.describe(choice)
			info.Featured = i < len(featured)
			infos = append(infos, info)
		}
	}
	return infos
}

func (m *Models) describe(choice providers.Choice) protocol.ModelInfo {
	facts := m.catalogue.Facts(choice)
	return protocol.ModelInfo{Name: choice.Name(), Window: facts.Window, InputPrice: facts.InputPrice, OutputPrice: facts.OutputPrice}
}

// Refresh is List after asking every provider that can be used.
func (m *Models) Refresh(ctx context.Context) []protocol.ModelInfo {
	m.refresh(ctx, func(*providers.Provider) bool { return true })
	return m.List()
}

// FindLocal returns the models of the user's own servers that answer now.
func (m *Models) FindLocal(ctx context.Context) []protocol.ModelInfo {
	var infos []protocol.ModelInfo
	for _, provider := range m.refresh(ctx, (*providers.Provider).IsOwn) {
		if _, failure := m.catalogue.Asked(provider); failure == nil {
			infos = append(infos, m.modelsOf(provider, nil)...)
		}
	}
	return infos
}

// refresh asks the wanted providers all at once, and returns them.
func (m *Models) refresh(ctx context.Context, wanted func(*providers.Provider) bool) []*providers.Provider {
	m.mu.Lock()
	directory := m.directory
	m.mu.Unlock()

	var asked []*providers.Provider
	var group sync.WaitGroup
	for i := range directory.Providers {
		provider := &directory.Providers[i]
		if provider.Problem != nil || !wanted(provider) {
			continue
		}
		asked = append(asked, provider)
		group.Go(func() {
			timeout := hostedListTimeout
			if provider.Local {
				timeout = localListTimeout
			}
			ctx, cancel := context.WithTimeout(ctx, timeout)
			defer cancel()
			_ = m.catalogue.Refresh(ctx, provider) // The catalogue keeps the failure.
		})
	}
	group.Wait()
	return asked
}
