package wire

import (
	"slices"
	"time"
)

// DefaultStall is how long a server may stay silent, unless its Endpoint says otherwise.
const DefaultStall = 3 * time.Minute

// Endpoint is one model on one server.
type Endpoint struct {
	// Provider is the provider's id. Some ids, such as google and mistral, select quirks.
	Provider string
	Model    string
	// URL is the API's base. For Anthropic and Ollama a final /v1 is optional.
	URL string
	Key string
	// Headers are sent with every request.
	Headers map[string]string
	// Window is the context window in tokens, or zero. Ollama is asked to use it.
	Window int
	// MaxOutput is the longest reply that the model can give, or zero.
	MaxOutput int
	// Reasons is set for a model that is known to reason.
	Reasons bool
	// Efforts lists the levels of effort that the model takes, where that is known.
	Efforts []string
	// TextOnly is set for a model that is known to take no images. It is sent a note in their place.
	TextOnly bool
	// Stall is how long the server may stay silent. Zero means DefaultStall.
	Stall time.Duration
}

// Name returns "provider|model".
func (e Endpoint) Name() string { return e.Provider + "|" + e.Model }

// Level returns the model's own name for an effort: the nearest level that it
// takes, rounding up. Off is called none.
func (e Endpoint) Level(effort string) string {
	if effort == "off" {
		effort = "none"
	}
	levels := []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}
	if at := slices.Index(levels, effort); at >= 0 {
		below := levels[:at]
		slices.Reverse(below)
		for _, level := range slices.Concat(levels[at:], below) {
			if slices.Contains(e.Efforts, level) {
				return level
			}
		}
	}
	return effort
}

// Listed is a model that a server offers. What the server does not tell is zero.
type Listed struct {
	ID, Name          string
	Window, MaxOutput int
	Reasons, TextOnly bool
	// The prices are in US dollars for a million tokens.
	InputPrice, OutputPrice, CachedPrice float64
}
