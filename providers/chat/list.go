package chat

import (
	"cmp"
	"context"
	"strings"

	"github.com/tidwall/gjson"

	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

// List returns the models that the endpoint's server offers. It serves for Responses too.
func List(ctx context.Context, endpoint wire.Endpoint) ([]wire.Listed, error) {
	client := transport.Bearer(endpoint)
	entries, err := client.Fetch(ctx, "/models", nil)
	if err != nil {
		return nil, err
	}
	if !entries.IsArray() {
		entries = entries.Get("data")
	}
	if !entries.IsArray() {
		return nil, client.Fail(wire.Refused, "the answer is not a list of models; check the address, which usually ends in /v1")
	}
	var models []wire.Listed
	for _, entry := range entries.ForEach {
		if model := listed(entry); model.ID != "" {
			models = append(models, model)
		}
	}
	// These two tell the window that is in use elsewhere. Without it the list is still good.
	client.Rooted = true
	switch entries.Get("0.owned_by").Str {
	case "llamacpp":
		if len(models) == 1 {
			properties, _ := client.Fetch(ctx, "/props", nil)
			models[0].Window = cmp.Or(int(properties.Get("default_generation_settings.n_ctx").Int()), models[0].Window)
			models[0].TextOnly = properties.Get("modalities.vision").Type == gjson.False
		}
	case "organization_owner":
		lmStudio, _ := client.Fetch(ctx, "/api/v0/models", nil)
		models = withLMStudio(models, lmStudio)
	}
	return models, nil
}

func listed(entry gjson.Result) wire.Listed {
	first := func(paths ...string) int {
		for _, path := range paths {
			if n := entry.Get(path).Int(); n > 0 {
				return int(n)
			}
		}
		return 0
	}
	price := func(name string) float64 { return max(entry.Get("pricing."+name).Float()*1e6, 0) }
	modalities := entry.Get("architecture.input_modalities")
	model := wire.Listed{
		ID:          entry.Get("id").Str,
		Name:        cmp.Or(entry.Get("name").Str, entry.Get("display_name").Str),
		Window:      first("max_model_len", "context_length", "context_window", "max_context_length", "meta.n_ctx"),
		MaxOutput:   first("top_provider.max_completion_tokens", "max_completion_tokens"),
		Reasons:     strings.Contains(entry.Get("supported_parameters").Raw, `"reasoning"`),
		TextOnly:    modalities.IsArray() && !strings.Contains(modalities.Raw, `"image"`),
		InputPrice:  price("prompt"),
		OutputPrice: price("completion"),
		CachedPrice: price("input_cache_read"),
	}
	if entry.Get("owned_by").Str == "google" {
		model.ID = strings.TrimPrefix(model.ID, "models/")
	}
	return model
}

// withLMStudio adds what LM Studio's own API tells, and drops the models that cannot chat.
func withLMStudio(models []wire.Listed, list gjson.Result) []wire.Listed {
	entries := map[string]gjson.Result{}
	for _, entry := range list.Get("data").Array() {
		entries[entry.Get("id").Str] = entry
	}
	var kept []wire.Listed
	for _, model := range models {
		entry := entries[model.ID]
		model.Window = cmp.Or(int(entry.Get("loaded_context_length").Int()), model.Window, int(entry.Get("max_context_length").Int()))
		if model.TextOnly = entry.Get("type").Str == "llm"; entry.Get("type").Str != "embeddings" {
			kept = append(kept, model)
		}
	}
	return kept
}
