package providers

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/tmc/langchaingo/llms"

	"freegent/providers/anthropic"
	"freegent/providers/chat"
	"freegent/providers/ollama"
	"freegent/providers/responses"
	"freegent/providers/wire"
)

// localStall is long because a server says nothing while it reads a prompt,
// which without a GPU can take many minutes.
const localStall = 30 * time.Minute

type format struct {
	open func(wire.Endpoint) llms.Model
	list func(context.Context, wire.Endpoint) ([]wire.Listed, error)
}

func (p *Provider) format() format {
	switch p.API {
	case Responses:
		return format{responses.New, chat.List}
	case Anthropic:
		return format{anthropic.New, anthropic.List}
	case Ollama:
		return format{ollama.New, ollama.List}
	}
	return format{chat.New, chat.List}
}

// client is kept between requests, since it remembers what it has warned of.
type client struct {
	llms.Model
	api    string
	window int
	stall  time.Duration
}

// Ask puts a request to one model, once, and prices the reply.
func (c *Catalogue) Ask(ctx context.Context, choice Choice, request wire.Request) (wire.Reply, error) {
	choice, err := c.Settle(ctx, choice)
	if err != nil {
		return wire.Reply{}, err
	}
	if p := choice.Provider; p.API == Ollama && p.Window == 0 {
		// Ollama is told the window, and loads the model again if that changes.
		if asked, failure := c.Asked(p); !asked || failure != nil {
			listing, cancel := context.WithTimeout(ctx, 5*time.Second)
			_ = c.Refresh(listing, p) // The request that follows shows what is wrong.
			cancel()
		}
	}
	facts := c.Facts(choice)
	reply, err := wire.Generate(ctx, c.client(choice, facts), request)
	if reply.Model = choice.Name(); reply.Usage.Cost == 0 {
		reply.Usage.Cost = facts.Cost(reply.Usage)
	}
	return reply, err
}

func (c *Catalogue) client(choice Choice, facts Facts) llms.Model {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := choice.Provider
	if known, ok := c.clients[choice.account()]; ok && known.api == p.API && known.window == facts.Window && known.stall == p.Stall {
		return known.Model
	}
	endpoint := p.endpoint(choice.Model)
	endpoint.Window, endpoint.MaxOutput = facts.Window, facts.MaxOutput
	endpoint.Reasons, endpoint.Efforts, endpoint.TextOnly = facts.Reasons, facts.Efforts, facts.TextOnly
	if endpoint.Stall == 0 && isNearby(endpoint.URL) {
		endpoint.Stall = localStall
	}
	model := p.format().open(endpoint)
	c.clients[choice.account()] = client{model, p.API, facts.Window, p.Stall}
	return model
}

func isNearby(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	return parsed.Hostname() == "localhost" || ip.IsLoopback() || ip.IsPrivate()
}

// Settled fills in the model of a choice that left it to the server, once that is known.
func (c *Catalogue) Settled(choice Choice) Choice {
	if choice.Model == "" {
		c.with(choice.Provider, func(known *list) { choice.Model = known.served })
	}
	return choice
}

// Settle is Settled, but asks the server if it must.
func (c *Catalogue) Settle(ctx context.Context, choice Choice) (_ Choice, err error) {
	if choice = c.Settled(choice); choice.Model == "" {
		choice.Model, err = c.findServed(ctx, choice.Provider)
	}
	return choice, err
}

// findServed asks a server which model it has. The stored list won't do: the
// server may have been started with another model since.
func (c *Catalogue) findServed(ctx context.Context, p *Provider) (string, error) {
	if err := c.Refresh(ctx, p); err != nil {
		if failure, ok := errors.AsType[*wire.Error](err); ok && failure.Kind == wire.Refused {
			return "", &wire.Error{Kind: wire.Refused, Message: fmt.Sprintf("the server does not list its models (%v): name one with --model", err)}
		}
		return "", err
	}
	switch ids := c.IDs(p); {
	case len(ids) == 0:
		return "", &wire.Error{Kind: wire.Refused, Message: "the server has no model: load or pull one, or name it with --model"}
	case len(ids) > 1 && !p.Local:
		// Such a server may be a paid one, where a guess costs money.
		shown := strings.Join(ids[:min(len(ids), 5)], ", ")
		return "", &wire.Error{Kind: wire.Refused, Message: fmt.Sprintf("the server has %d models, such as %s: name one with --model or /model", len(ids), shown)}
	default:
		c.with(p, func(known *list) { known.served = ids[0] })
		return ids[0], nil
	}
}
