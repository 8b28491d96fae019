// Package chat speaks Chat Completions, in the many dialects that servers have of it.
package chat

import (
	"strings"

	"github.com/tmc/langchaingo/llms"

	"freegent/providers/internal/history"
	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

const (
	noStreamOptions transport.Quirks = 1 << iota
	noEffort
	noCaching
	// completionTokens is max_completion_tokens in place of max_tokens.
	completionTokens
	// alwaysReasoning is reasoning_content on every assistant message, whoever made it.
	alwaysReasoning
	neverReasoning
	// signedCalls is a thought signature on every step's first call, whoever made it.
	signedCalls
	plainSchemas
	shortIDs
	// alternating is an assistant message between any two others, results apart.
	alternating
)

// New returns the endpoint's model.
func New(endpoint wire.Endpoint) llms.Model {
	return transport.Bearer(endpoint).Model(transport.Format{
		Path:   "/chat/completions",
		Quirks: knownQuirks(endpoint),
		// The more particular phrases come first.
		Symptoms: []transport.Symptom{
			{Quirk: noStreamOptions, Phrases: []string{"stream_options", "include_usage"}},
			{Quirk: noCaching, Phrases: []string{"prompt_cache_key", "cache_control"}},
			{Quirk: completionTokens, Phrases: []string{"max_completion_tokens"}},
			{Quirk: alwaysReasoning, Phrases: []string{"must be passed back", "reasoning_content is missing", "missing `reasoning_content`"}},
			{Quirk: signedCalls, Phrases: []string{"missing a thought_signature"}},
			{Quirk: transport.NoReplay, Phrases: []string{"signature", "encrypted"}, Passing: true},
			{Quirk: neverReasoning, Phrases: []string{"reasoning_content", "reasoning_details", "property 'reasoning'", ".reasoning"}},
			{Quirk: noEffort, Phrases: []string{"effort", "reasoning", "think"}},
			{Quirk: neverReasoning, Phrases: []string{"reasoning"}},
			{Quirk: plainSchemas, Phrases: []string{"function_declarations"}},
			{Quirk: shortIDs, Phrases: []string{"length of 9", "length 9"}},
			{Quirk: alternating, Phrases: []string{"must alternate", "after role 'tool'", "successive user"}},
		},
		Prepare: func(request wire.Request, past history.History, quirks transport.Quirks) (any, transport.Parser) {
			return newBody(endpoint, request, past, quirks), newParser(endpoint.Name(), request)
		},
	})
}

// knownQuirks spares the well-known services a refusal to learn from.
func knownQuirks(endpoint wire.Endpoint) transport.Quirks {
	is := func(provider, host string) bool {
		return endpoint.Provider == provider || strings.Contains(endpoint.URL, host)
	}
	switch {
	case strings.Contains(endpoint.URL, "//api.openai.com"):
		return completionTokens
	case is("google", "//generativelanguage.googleapis.com"):
		return plainSchemas | signedCalls
	case is("groq", "//api.groq.com"):
		return neverReasoning
	case is("mistral", "//api.mistral.ai"):
		return shortIDs | alternating | noStreamOptions | neverReasoning
	case is("deepseek", "//api.deepseek.com"):
		return alwaysReasoning
	}
	return 0
}
