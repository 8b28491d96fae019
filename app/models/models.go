// Package models decides which models a session uses, from its flags, the
// user's settings and their keys.
package models

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tmc/langchaingo/llms"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/providers"
	"freegent/providers/wire"
)

// Models is one session's choice of models. Any goroutine may call it. Errors
// that the user can put right are protocol usage errors.
type Models struct {
	config    *config.Config
	options   protocol.Options
	stored    string
	catalogue *providers.Catalogue
	health    *providers.Health
	// flagged is the provider that --api-url and --api-key are for.
	flagged string

	mu        sync.Mutex
	directory *providers.Directory
	// rotation is empty until a model is set up. The first is the chosen one.
	rotation []providers.Choice
	// fallbacks are the whole names of the --fallback models.
	fallbacks []string
	// asked is the model that the latest request went to.
	asked   providers.Choice
	notices []string
	// announced holds the notices that have been given, which are not repeated.
	announced map[string]bool
}

// New chooses by the flags in options, else the model stored with the session,
// else the settings, else the keys that are set. It uses no network. With
// nothing set up, an interactive client gets Models whose Name is empty.
func New(cfg *config.Config, options protocol.Options, stored string) (*Models, error) {
	options.APIKey, options.APIURL = strings.TrimSpace(options.APIKey), strings.TrimSpace(options.APIURL)
	m := &Models{
		config: cfg, options: options, stored: stored, announced: map[string]bool{},
		catalogue: providers.NewCatalogue(filepath.Join(cfg.Folders.Cache, "models")),
		health:    providers.NewHealth(filepath.Join(cfg.Folders.State, "cool-downs")),
	}
	if err := m.start(); err != nil {
		return nil, usage(err)
	}
	return m, nil
}

func usage(err error) error {
	if err == nil {
		return nil
	}
	return protocol.Usagef("%v", err)
}

// Chosen names the model that is preferred, or is empty while none is set up.
func (m *Models) Chosen() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.rotation) == 0 {
		return ""
	}
	return m.catalogue.Settled(m.rotation[0]).Name()
}

// Name is Chosen, unless another model of the rotation is standing in for it.
func (m *Models) Name() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.rotation) == 0 {
		return ""
	}
	return m.catalogue.Settled(m.asked).Name()
}

// Notices returns what the user has not yet been told, such as that a key
// from the workspace's .env is in use.
func (m *Models) Notices() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	notices := m.notices
	m.notices = nil
	return notices
}

func (m *Models) announce(notice string) {
	if !m.announced[notice] {
		m.announced[notice] = true
		m.notices = append(m.notices, notice)
	}
}

// Keys returns every provider key that is known, by variable, to be masked.
func (m *Models) Keys() map[string][]string {
	keys := map[string][]string{"API_KEY": {m.options.APIKey}}
	for _, variable := range KeyVariables(m.config.Settings()) {
		keys[variable] = append(keys[variable], m.config.KeyValues(variable)...)
	}
	return keys
}

// Model returns the rotation as it is now. observer hears of retries and
// waits. Without one nobody sees a countdown, so there are no long waits.
func (m *Models) Model(observer providers.Observer) (llms.Model, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.rotation) == 0 {
		return nil, usage(m.nothingSetUp(m.directory))
	}
	rotation := providers.Rotation{
		Choices: m.rotation, Health: m.health, Ask: m.catalogue.Ask,
		Observer: unobserved{}, Patience: providers.Brief,
	}
	if observer != nil {
		rotation.Observer, rotation.Patience = tracker{observer, m}, providers.Unattended
		if m.options.Interactive {
			rotation.Patience = providers.Attended
		}
	}
	return wire.Func(rotation.Generate), nil
}

type unobserved struct{}

func (unobserved) Notice(string)             {}
func (unobserved) Waiting(time.Time, string) {}
func (unobserved) Asking(providers.Choice)   {}

// tracker keeps Name up to date.
type tracker struct {
	providers.Observer
	models *Models
}

func (t tracker) Asking(choice providers.Choice) {
	t.models.mu.Lock()
	if slices.Contains(t.models.rotation, choice) {
		t.models.asked = choice
	}
	t.models.mu.Unlock()
	t.Observer.Asking(choice)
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

// WindowIsAtHand reports whether Window needs no parsing of the catalogue,
// which does not belong before the first frame.
func (m *Models) WindowIsAtHand() bool {
	choice, ok := m.next()
	return !ok || choice.Provider.Catalogued == ""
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
