package models

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tmc/langchaingo/llms"

	"freegent/providers"
	"freegent/providers/wire"
)

// Model returns the rotation. observer hears of retries and
// waits. Without one nobody sees a countdown, so there are no long waits.
func (m *Models) Model(observer providers.Observer) (llms.Model, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.rotation) == 0 {
		return nil, usage(m.nothingSetUp(m.directory))
	}
	return wire.Func(func(ctx context.Context, request wire.Request) (wire.Reply, error) {
		for {
			// A model that is chosen during a countdown takes over at once.
			if reply, err := m.rotationFor(observer).Generate(ctx, request); !errors.Is(err, providers.ErrReplaced) {
				return reply, err
			}
		}
	}), nil
}

func (m *Models) rotationFor(observer providers.Observer) providers.Rotation {
	m.mu.Lock()
	defer m.mu.Unlock()
	rotation := providers.Rotation{
		Choices: m.rotation, Replaced: m.replaced, Health: m.health, Ask: m.catalogue.Ask,
		Observer: unobserved{}, Patience: providers.Brief,
	}
	if observer != nil {
		rotation.Observer, rotation.Patience = tracker{observer, m}, providers.Unattended
		if m.options.Interactive {
			rotation.Patience = providers.Attended
		}
	}
	return rotation
}

type unobserved struct{}

func (unobserved) Notice(string)             {}
func (unobserved) Waiting(time.Time, string) {}
func (unobserved) Turning(providers.Choice)  {}

// tracker keeps Name up to date.
type tracker struct {
	providers.Observer
	models *Models
}

func (t tracker) Turning(choice providers.Choice) {
	t.models.mu.Lock()
	if slices.Contains(t.models.rotation, choice) {
		t.models.asked = choice
	}
	t.models.mu.Unlock()
	t.Observer.Turning(choice)
}

// next is the model that a request would go to now.
func (m *Models) next() (providers.Choice, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.rotation) == 0 {
		return providers.Choice{}, false
	}
	return m.catalogue.Settled(providers.Rotation{Choices: m.rotation, Health: m.health}.Next()), true
}

// Window returns the context window of the model that is next to be asked, or
// zero if it is unknown.
func (m *Models) Window() int {
	choice, ok := m.next()
	if !ok {
		return 0
	}
	return m.catalogue.Facts(choice).Window
}

// NamedWindow is the context window of the model that Name names, or zero.
func (m *Models) NamedWindow() int {
	m.mu.Lock()
	choice := m.asked
	m.mu.Unlock()
	if choice.Provider == nil {
		return 0
	}
	return m.catalogue.Facts(m.catalogue.Settled(choice)).Window
}

// WindowIsAtHand reports whether NamedWindow needs neither Settle nor a parsing
// of the catalogue, which do not belong before the first frame.
func (m *Models) WindowIsAtHand() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.asked.Provider == nil || m.asked.Provider.Catalogued == "" && m.catalogue.Settled(m.asked).Model != ""
}

// Settle finds out which model is meant, where that was left to the server.
func (m *Models) Settle(ctx context.Context) {
	if choice, ok := m.next(); ok {
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		_, _ = m.catalogue.Settle(ctx, choice) // The first request asks again, and shows what is wrong.
	}
}

// LearnWindow asks the server of the next model for its window, once, if the
// catalogue can't know it. A short chat never needs that.
func (m *Models) LearnWindow(ctx context.Context) {
	choice, ok := m.next()
	if !ok || choice.Provider.Window > 0 || !choice.Provider.IsOwn() && m.catalogue.Facts(choice).Window > 0 {
		return
	}
	if asked, _ := m.catalogue.Asked(choice.Provider); !asked {
		m.askBriefly(ctx, choice.Provider)
	}
}

func (m *Models) askBriefly(ctx context.Context, provider *providers.Provider) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	_ = m.catalogue.Refresh(ctx, provider) // Without a list, an overflow will tell the window.
}

// LimitWindow records the window of the model that has just overflowed.
func (m *Models) LimitWindow(window int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.rotation) > 0 {
		m.catalogue.LimitWindow(m.catalogue.Settled(m.asked), window)
	}
}
