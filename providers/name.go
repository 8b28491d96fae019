package providers

import (
	"errors"
	"fmt"
	"strings"
)

// Choice is one model of one provider.
type Choice struct {
	Provider *Provider
	// Model is empty for whichever model the server turns out to serve.
	Model string
}

// Name returns "provider|model", or the provider alone while its model is unknown.
func (c Choice) Name() string {
	if c.Model == "" {
		return c.Provider.ID
	}
	return c.Provider.ID + "|" + c.Model
}

// Directory is the providers of one user. It is not modified once it is in use.
type Directory struct {
	Providers []Provider
	Catalogue *Catalogue
}

// Find returns the provider with that id, in any letter case, or nil.
func (d *Directory) Find(id string) *Provider {
	for i := range d.Providers {
		if strings.EqualFold(d.Providers[i].ID, id) {
			return &d.Providers[i]
		}
	}
	if strings.EqualFold(id, "gemini") {
		return d.Find("google")
	}
	return nil
}

// Need is Find with an error that lists the providers.
func (d *Directory) Need(id string) (*Provider, error) {
	if provider := d.Find(id); provider != nil {
		return provider, nil
	}
	var ids []string
	for _, provider := range d.Providers {
		if provider.Detected || provider.Catalogued == "" {
			ids = append(ids, provider.ID)
		}
	}
	return nil, fmt.Errorf("there is no provider %q: use %s, or another that `freegent models` lists", id, strings.Join(ids, ", "))
}

// Detect returns the first provider whose key is set, or nil.
func (d *Directory) Detect() *Provider {
	for i := range d.Providers {
		if provider := &d.Providers[i]; provider.Detected && provider.Problem == nil {
			return provider
		}
	}
	return nil
}

// Choose takes model whole. Empty means the provider's default.
func (p *Provider) Choose(model string) Choice {
	if model == "" && len(p.Featured) > 0 {
		model = p.Featured[0]
	}
	return Choice{p, model}
}

// ErrNoProvider means that a name is an id alone, and that no provider can be used.
var ErrNoProvider = errors.New("no provider is set up")

// Resolve reads "provider|model", "provider/model", a provider alone or an id
// alone. current may be nil. The provider that it picks may have a Problem.
func (d *Directory) Resolve(name string, current *Provider) (Choice, error) {
	name = strings.TrimSpace(name)
	if id, model, found := strings.Cut(name, "|"); found {
		provider, err := d.Need(strings.TrimSpace(id))
		if err != nil {
			return Choice{}, err
		}
		return provider.Choose(strings.TrimSpace(model)), nil
	}
	prefix, model, _ := strings.Cut(name, "/")
	if named := d.Find(prefix); named != nil {
		if current == nil || !d.isOwnID(current, named, name) {
			return named.Choose(model), nil
		}
		return Choice{current, name}, nil
	}

	// A server of the user's own has ids that no list may know, and code that
	// was meant for it must not go elsewhere on a guess.
	if current != nil && current.IsOwn() {
		return Choice{current, name}, nil
	}
	for i := range d.Providers {
		// The others are asked first so that with none, the catalogue is not parsed.
		other := &d.Providers[i]
		if other != current && other.Problem == nil && d.Catalogue.Lists(other, name) && (current == nil || !d.Catalogue.Lists(current, name)) {
			return Choice{other, name}, nil
		}
	}
	if current == nil {
		return Choice{}, ErrNoProvider
	}
	return Choice{current, name}, nil
}

// isOwnID reports whether name is an id of current, though it starts with the
// name of a provider.
func (d *Directory) isOwnID(current, named *Provider, name string) bool {
	slashes := strings.Count(name, "/")
	if current.vendorIDs && slashes == 1 && (named == current || named.Problem != nil) {
		return true
	}
	return (slashes > 0 && !current.plainIDs || current.Catalogued == "") && d.Catalogue.Lists(current, name)
}
