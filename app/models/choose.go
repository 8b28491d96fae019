package models

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"freegent/app/config"
	"freegent/providers"
)

// start makes the first choice.
func (m *Models) start() error {
	options := m.options
	if options.APIURL != "" && !config.IsAddress(options.APIURL) {
		return errors.New("--api-url must be an http or https address, such as http://localhost:8080/v1")
	}
	m.directory = m.newDirectory()
	if named, _, _ := m.namedProvider(); named != nil && (options.APIURL != "" || options.APIKey != "") {
		m.flagged = named.ID
		m.directory = m.newDirectory()
	}
	choice, err := m.wanted()
	if err == nil {
		err = m.use(choice)
	}
	if missing, ok := errors.AsType[unusable](err); ok && options.Interactive || err != nil && options.Choosing {
		// The first-run page follows, which says more than the usual advice.
		if !missing.plain {
			m.announce(err.Error())
		}
		return nil
	}
	return err
}

// wanted returns the model that the flags, the session or the settings ask for.
func (m *Models) wanted() (providers.Choice, error) {
	switch named, model, err := m.namedProvider(); {
	case err != nil:
		return providers.Choice{}, err
	case m.options.KeepModel != "":
		return m.resolve(m.options.KeepModel, nil)
	case named != nil:
		return named.Choose(cmp.Or(model, m.usualModel(named, m.stored))), nil
	case m.options.Model != "":
		usual, _ := m.usual()
		return m.resolve(m.options.Model, usual.Provider)
	}
	return m.resumed(m.stored)
}

// unusable is a failure that the first-run page can mend.
type unusable struct {
	error
	// plain is set where nothing at all has been set up.
	plain bool
}

func (m *Models) nothing() error {
	err := m.nothingSetUp(m.directory)
	return unusable{err, errors.Unwrap(err) == nil}
}

// namedProvider returns the provider that the flags name outright, and its model.
func (m *Models) namedProvider() (provider *providers.Provider, model string, err error) {
	options := m.options
	id, model := strings.TrimSpace(options.Provider), strings.TrimSpace(options.Model)
	prefix, rest, barred := strings.Cut(model, "|")
	switch {
	case id != "":
	case barred:
		id, model = prefix, rest
	case options.APIURL != "":
		id = providers.Custom
	case options.APIKey != "":
		// Guessing could hand one vendor's key to another.
		if id, model, _ = strings.Cut(model, "/"); m.directory.Find(id) == nil {
			return nil, "", errors.New("--api-key needs --provider or --api-url, to say whose key it is")
		}
	default:
		return nil, "", nil
	}
	if provider, err = m.directory.Need(id); err != nil && options.Provider != "" {
		err = fmt.Errorf("--provider: %w", err)
	}
	return provider, model, err
}

// usualModel returns the model that the session or the settings have for a provider, if any.
func (m *Models) usualModel(provider *providers.Provider, stored string) string {
	names := []string{stored}
	if m.options.APIURL == "" || !provider.IsOwn() {
		names = append(names, m.config.Settings().Models...)
	}
	for _, name := range names {
		if id, model, _ := strings.Cut(name, "|"); m.directory.Find(id) == provider {
			return model
		}
	}
	return ""
}

// resumed returns the session's own model if that can still be used.
func (m *Models) resumed(stored string) (providers.Choice, error) {
	if stored == "" {
		return m.usual()
	}
	choice, err := m.directory.Resolve(stored, nil)
	if err == nil {
		if err = choice.Provider.Problem; err == nil {
			return choice, nil
		}
	}
	// A chat that was held with one server goes to another only if the user listed it.
	usual, failure := m.usual()
	if failure != nil || len(m.config.Settings().Models) == 0 {
		return usual, unusable{error: fmt.Errorf("this session uses %s, but %w (or choose another with --model)", stored, err)}
	}
	m.announce(fmt.Sprintf("This session used %s, but %v. It goes on with %s.", stored, err, usual.Name()))
	return usual, nil
}

// usual returns the first of the listed models that can be used, or with none
// listed, the default model of the first provider that has a key.
func (m *Models) usual() (providers.Choice, error) {
	listed, err := m.listed()
	if err != nil {
		return providers.Choice{}, err
	}
	for _, choice := range listed {
		if choice.Provider.Problem == nil {
			return choice, nil
		}
	}
	if len(listed) > 0 {
		return providers.Choice{}, unusable{error: fmt.Errorf("nothing in the models setting can be used: %w", listed[0].Provider.Problem)}
	}
	if provider := m.directory.Detect(); provider != nil {
		return provider.Choose(""), nil
	}
	return providers.Choice{}, m.nothing()
}

// listed returns the models setting.
func (m *Models) listed() ([]providers.Choice, error) {
	choices, err := m.resolveAll(m.config.Settings().Models, m.directory.Detect())
	if err != nil {
		return nil, fmt.Errorf("%s: models: %w", m.config.File, err)
	}
	return choices, nil
}

func (m *Models) resolveAll(names []string, current *providers.Provider) ([]providers.Choice, error) {
	var choices []providers.Choice
	for _, name := range names {
		choice, err := m.resolve(name, current)
		if err != nil {
			return nil, err
		}
		choices = append(choices, choice)
	}
	return choices, nil
}

func (m *Models) resolve(name string, current *providers.Provider) (providers.Choice, error) {
	choice, err := m.directory.Resolve(name, current)
	if errors.Is(err, providers.ErrNoProvider) {
		return choice, unusable{error: fmt.Errorf("no provider is known for %q (write provider|model), and %w", name, m.nothingSetUp(m.directory))}
	}
	return choice, err
}

func (m *Models) currentProvider() *providers.Provider {
	if len(m.rotation) == 0 {
		return m.directory.Detect()
	}
	return m.rotation[0].Provider
}

// use makes choice the first of the rotation. The others are the --fallback
// models, or else the listed ones if choice is among them.
func (m *Models) use(choice providers.Choice) error {
	if problem := choice.Provider.Problem; errors.Is(problem, errNoKey) {
		return unusable{error: fmt.Errorf("%w in the environment, in .env or in %s", problem, m.config.Folders.CredentialsFile())}
	} else if problem != nil && choice.Provider.URL != "" {
		return unusable{error: problem}
	} else if problem != nil {
		return problem
	}
	others, err := m.standIns(choice)
	if err != nil {
		return err
	}
	rotation := []providers.Choice{choice}
	for _, other := range others {
		if problem := other.Provider.Problem; problem != nil {
			m.announce(fmt.Sprintf("%s is left out of the rotation: %v.", other.Name(), problem))
		} else if !slices.Contains(rotation, other) {
			rotation = append(rotation, other)
		}
	}
	for _, used := range rotation {
		if used.Provider.KeyFromWorkspace {
			m.announce("Using " + used.Provider.KeyOrigin + ".")
		}
	}
	close(m.replaced)
	m.rotation, m.asked, m.replaced = rotation, choice, make(chan struct{})
	return nil
}

func (m *Models) standIns(choice providers.Choice) ([]providers.Choice, error) {
	if len(m.options.Fallbacks) == 0 {
		// A mistake in the list does not keep the user from a model outside it.
		if listed, err := m.listed(); err != nil {
			m.announce(err.Error())
		} else if slices.Contains(listed, choice) {
			return listed, nil
		}
		return nil, nil
	}
	// An id alone means the same model for the whole run, whatever is chosen later.
	if m.fallbacks == nil {
		choices, err := m.resolveAll(m.options.Fallbacks, choice.Provider)
		if err != nil {
			return nil, fmt.Errorf("--fallback: %w", err)
		}
		for _, fallback := range choices {
			m.fallbacks = append(m.fallbacks, fallback.Name())
		}
	}
	return m.resolveAll(m.fallbacks, nil)
}
