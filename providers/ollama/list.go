package ollama

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

// List returns the installed models that can chat, each with the window to ask for.
func List(ctx context.Context, endpoint wire.Endpoint) ([]wire.Listed, error) {
	client := newClient(endpoint)
	tags, err := client.Fetch(ctx, "/api/tags", nil)
	if err != nil {
		return nil, err
	}
	names := tags.Get("models.#.name").Array()
	models := make([]wire.Listed, len(names))
	var group errgroup.Group
	group.SetLimit(4)
	for i, name := range names {
		group.Go(func() error {
			// A model whose details cannot be had is listed without them.
			details, _ := client.Fetch(ctx, "/api/show", []byte(`{"model":`+name.Raw+`}`))
			models[i] = listed(name.Str, details)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(models, func(model wire.Listed) bool { return model.ID == "" }), nil
}

// listed returns nothing for a model that cannot chat.
func listed(name string, details gjson.Result) wire.Listed {
	capabilities := details.Get("capabilities").Raw
	lacks := func(capability string) bool {
		return capabilities != "" && !strings.Contains(capabilities, `"`+capability+`"`)
	}
	if lacks("completion") {
		return wire.Listed{}
	}
	window := DefaultWindow
	for line := range strings.Lines(details.Get("parameters").Str) {
		if value, found := strings.CutPrefix(line, "num_ctx"); found {
			if n, err := strconv.Atoi(strings.TrimSpace(value)); err == nil && n > 0 {
				window = n
			}
		}
	}
	architecture := details.Get(`model_info.general\.architecture`).Str
	if trained := transport.Count(details, "model_info."+gjson.Escape(architecture+".context_length")); trained > 0 {
		window = min(window, trained)
	}
	return wire.Listed{ID: name, Window: window, Reasons: strings.Contains(capabilities, `"thinking"`), TextOnly: lacks("vision")}
}
