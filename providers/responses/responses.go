// Package responses speaks OpenAI's Responses API, without storing anything on
// the server. Its models are listed by package chat.
package responses

import (
	"github.com/tmc/langchaingo/llms"

	"freegent/providers/internal/history"
	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

const (
	// noSummary is an organisation that may not see summaries of reasoning until it is verified.
	noSummary transport.Quirks = 1 << iota
	noEncryption
	noEffort
	noCaching
)

// New returns the endpoint's model.
func New(endpoint wire.Endpoint) llms.Model {
	return transport.Bearer(endpoint).Model(transport.Format{
		Path: "/responses",
		// The more particular phrases come first.
		Symptoms: []transport.Symptom{
			{Quirk: noEncryption, Phrases: []string{"encrypted content is not supported", "'include'"}},
			{Quirk: transport.NoReplay, Phrases: []string{"encrypted", "without its required", "item with id"}, Passing: true},
			{Quirk: noSummary, Phrases: []string{"summar"}},
			{Quirk: noEffort, Phrases: []string{"effort", "reasoning", "is not supported with"}},
			{Quirk: noCaching, Phrases: []string{"prompt_cache_key"}},
		},
		Prepare: func(request wire.Request, past history.History, quirks transport.Quirks) (any, transport.Parser) {
			return newBody(endpoint, request, past, quirks), &parser{draft: wire.NewDraft(endpoint.Name(), request)}
		},
	})
}
