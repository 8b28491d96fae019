// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"context"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/llms"

	"freegent/providers/internal/history"
	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

const (
	// otherThinking is adaptive thinking where the model's name suggests a budget, and the reverse.
	otherThinking transport.Quirks = 1 << iota
	// unopenedTurn is a turn that the server finds to have started without thinking.
	unopenedTurn
	// betweenTools is a model whose name for no thinking is between_tools, as Sonnet 5.5.
	betweenTools
	// alwaysThinks is a model that can only think less, as Opus 5.5 and Fable.
	alwaysThinks
	noEffort
	noCaching
	shortReplies
)

// New returns the endpoint's model.
func New(endpoint wire.Endpoint) llms.Model {
	return newClient(endpoint).Model(transport.Format{
		Path:   "/v1/messages",
		Quirks: knownQuirks(endpoint.Model),
		// The more particular phrases come first.
		Symptoms: []transport.Symptom{
			{Quirk: unopenedTurn, Phrases: []string{"expected `thinking`"}, Passing: true},
			{Quirk: transport.NoReplay, Phrases: []string{"signature", "thinking` block", "cannot contain `thinking`"}, Passing: true},
			{Quirk: betweenTools, Phrases: []string{"between_tools"}},
			{Quirk: alwaysThinks, Phrases: []string{"thinking.type.disabled", "between_tools", "adaptive"}},
			{Quirk: otherThinking, Phrases: []string{"adaptive"}},
			{Quirk: noEffort, Phrases: []string{"thinking", "effort", "output_config"}},
			{Quirk: noCaching, Phrases: []string{"cache_control"}},
			{Quirk: shortReplies, Phrases: []string{"max_tokens"}},
		},
		Prepare: func(request wire.Request, past history.History, quirks transport.Quirks) (any, transport.Parser) {
			body, prefix := newBody(endpoint, request, past, quirks)
			return body, &parser{draft: wire.NewDraft(endpoint.Name(), request), prefix: prefix}
		},
	})
}

// knownQuirks spares today's models a refusal to learn from.
func knownQuirks(model string) transport.Quirks {
	switch {
	case strings.Contains(model, "claude-sonnet-5-5"):
		return betweenTools
	case strings.Contains(model, "claude-opus-5-5"), strings.Contains(model, "claude-fable"):
		return alwaysThinks
	}
	return 0
}

func newClient(endpoint wire.Endpoint) transport.Client {
	header := map[string]string{"Anthropic-Version": "2023-06-01"}
	if endpoint.Key != "" {
		header["X-Api-Key"] = endpoint.Key
	}
	return transport.Client{Endpoint: endpoint, Header: header, Rooted: true}
}

// List returns the models that the endpoint's server offers.
func List(ctx context.Context, endpoint wire.Endpoint) ([]wire.Listed, error) {
	const mostPages = 10
	var models []wire.Listed
	after := ""
	for range mostPages {
		page, err := newClient(endpoint).Fetch(ctx, "/v1/models?limit=1000"+after, nil)
		if err != nil {
			return nil, err
		}
		for _, entry := range page.Get("data").Array() {
			if entry.Get("lifecycle").Str == "retired" {
				continue
			}
			models = append(models, wire.Listed{
				ID:        entry.Get("id").Str,
				Name:      entry.Get("display_name").Str,
				Window:    transport.Count(entry, "max_input_tokens"),
				MaxOutput: transport.Count(entry, "max_tokens"),
				Reasons:   entry.Get("capabilities.thinking.supported").Bool(),
				TextOnly:  entry.Get("capabilities.image_input.supported").Type == gjson.False,
			})
		}
		if !page.Get("has_more").Bool() {
			break
		}
		after = "&after_id=" + url.QueryEscape(page.Get("last_id").Str)
	}
	return models, nil
}
