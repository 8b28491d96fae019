// Package models decides which models a session uses, from its flags, the
// user's settings and their keys.
package models

import (
	"path/filepath"
	"strings"
	"sync"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/providers"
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
	// replaced is closed when rotation is.
	replaced chan struct{}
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
	servers := &Models{
		catalogue: providers.NewCatalogue(filepath.Join(cfg.Folders.Cache, "models")),
		health:    providers.NewHealth(filepath.Join(cfg.Folders.State, "cool-downs")),
	}
	return servers.Beside(cfg, options, stored)
}

// Beside is New for a session that shares what m has learned of the servers.
func (m *Models) Beside(cfg *config.Config, options protocol.Options, stored string) (*Models, error) {
	options.APIKey, options.APIURL = strings.TrimSpace(options.APIKey), strings.TrimSpace(options.APIURL)
	other := &Models{
		config: cfg, options: options, stored: stored, catalogue: m.catalogue, health: m.health,
		announced: map[string]bool{}, replaced: make(chan struct{}),
	}
	if err := other.start(); err != nil {
		return nil, usage(err)
	}
	return other, nil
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
	for _, variable := range SecretVariables(m.config.Settings()) {
		keys[variable] = append(keys[variable], m.config.KeyValues(variable)...)
	}
	return keys
}
