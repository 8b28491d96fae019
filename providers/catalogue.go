package providers

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"freegent/providers/ollama"
	"freegent/providers/wire"
)

// Catalogue joins the built-in facts about models with what their servers have
// listed. Only Refresh and Ask use the network. Any goroutine may call it.
type Catalogue struct {
	folder store

	mu      sync.Mutex
	lists   map[server]*list
	clients map[account]client
}

// server identifies a provider at an address.
type server struct{ id, url string }

type list struct {
	Version int           `json:"version"`
	Models  []wire.Listed `json:"models"`

	// asked is set once this process has asked the server, and failure is how that went.
	asked   bool
	failure error
	// served is the model that is used where none is named.
	served string
	// windows are those that overflow errors have named.
	windows map[string]int
}

// NewCatalogue keeps the servers' lists in folder.
func NewCatalogue(folder string) *Catalogue {
	return &Catalogue{folder: store(folder), lists: map[server]*list{}, clients: map[account]client{}}
}

// with calls use with the provider's list locked.
func (c *Catalogue) with(p *Provider, use func(*list)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	known := c.lists[server{p.ID, p.URL}]
	if known == nil {
		known = &list{}
		if !c.folder.read(known, p.ID, p.URL) || known.Version != storeVersion {
			known = &list{}
		}
		known.windows = map[string]int{}
		c.lists[server{p.ID, p.URL}] = known
	}
	use(known)
}

// Refresh asks the provider for its models. A failure leaves the last list in force.
func (c *Catalogue) Refresh(ctx context.Context, p *Provider) error {
	models, err := p.format().list(ctx, p.endpoint(""))
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	} else if err != nil && ctx.Err() != nil {
		err = &wire.Error{Kind: wire.Unreachable, Message: "the server did not list its models in time"}
	}
	models = slices.DeleteFunc(models, func(model wire.Listed) bool { return !chats(model.ID) })
	c.with(p, func(known *list) {
		known.asked, known.failure = true, err
		if err == nil && !slices.Equal(known.Models, models) {
			known.Version, known.Models = storeVersion, models
			c.folder.write(known, p.ID, p.URL)
		}
	})
	return err
}

// Asked reports whether Refresh has been tried, and its latest error.
func (c *Catalogue) Asked(p *Provider) (asked bool, failure error) {
	c.with(p, func(known *list) { asked, failure = known.asked, known.failure })
	return asked, failure
}

// chats tells models that can hold a conversation from the others that
// servers list beside them, with no mark but their names.
func chats(id string) bool {
	id = strings.ToLower(id)
	return !slices.ContainsFunc([]string{
		"embed", "rerank", "whisper", "transcribe", "-tts", "tts-", "dall-e", "gpt-image", "imagen",
		"moderation", "realtime", "sora-", "veo-", "babbage-", "davinci-",
	}, func(mark string) bool { return strings.Contains(id, mark) })
}

// IDs lists the provider's models: those that it listed last, else those known beforehand.
func (c *Catalogue) IDs(p *Provider) []string {
	var ids []string
	c.with(p, func(known *list) {
		for _, model := range known.Models {
			ids = append(ids, model.ID)
		}
	})
	if len(ids) > 0 {
		return ids
	}
	ids = slices.Clone(p.Featured)
	for _, model := range p.embedded().Models {
		if !slices.Contains(p.Featured, model.ID) {
			ids = append(ids, model.ID)
		}
	}
	return ids
}

// Featured picks a few good models of the provider.
func (c *Catalogue) Featured(p *Provider) []string {
	ids := c.IDs(p)
	featured := slices.DeleteFunc(slices.Clone(p.Featured), func(id string) bool { return !slices.Contains(ids, id) })
	if len(featured) == 0 {
		return ids[:min(len(ids), 3)]
	}
	return featured
}

// Lists reports whether the provider is known to have a model with exactly that id.
func (c *Catalogue) Lists(p *Provider, id string) bool {
	return slices.Contains(p.Featured, id) || slices.Contains(c.IDs(p), id)
}

// Facts returns what is known of a model. What the user has set counts most,
// then what the server has said, then the built-in catalogue.
func (c *Catalogue) Facts(choice Choice) Facts {
	p := choice.Provider
	facts := supplement(choice)
	for _, model := range p.embedded().Models {
		if model.ID == choice.Model {
			facts = factsOf(model)
			break
		}
	}
	overflowed := 0
	c.with(p, func(known *list) {
		overflowed = known.windows[choice.Model]
		at := slices.IndexFunc(known.Models, func(m wire.Listed) bool { return m.ID == choice.Model || m.ID == choice.Model+":latest" })
		if at < 0 && p.IsOwn() && p.API != Ollama && len(known.Models) == 1 {
			at = 0 // Such a server answers with its one model, whatever name is asked for.
		}
		if at >= 0 {
			facts.update(known.Models[at])
		}
	})
	if p.API == Ollama {
		facts.Window = cmp.Or(facts.Window, ollama.DefaultWindow)
	}
	facts.ID, facts.Window = choice.Model, cmp.Or(p.Window, facts.Window)
	if overflowed > 0 {
		facts.Window = min(cmp.Or(facts.Window, overflowed), overflowed)
	}
	return facts
}

func (f *Facts) update(live wire.Listed) {
	f.Window, f.MaxOutput = cmp.Or(live.Window, f.Window), cmp.Or(f.MaxOutput, live.MaxOutput)
	f.Reasons, f.TextOnly = f.Reasons || live.Reasons, f.TextOnly || live.TextOnly
	if live.InputPrice > 0 {
		f.InputPrice, f.OutputPrice = live.InputPrice, live.OutputPrice
		f.CachedPrice = cmp.Or(live.CachedPrice, f.CachedPrice)
	}
}

// LimitWindow records that a model takes no more than window tokens, or with
// zero lifts that limit. It is not stored, since a local server may be started
// with another window next time.
func (c *Catalogue) LimitWindow(choice Choice, window int) {
	c.with(choice.Provider, func(known *list) { known.windows[choice.Model] = window })
}
