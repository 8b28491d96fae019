package providers

import (
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"

	"freegent/providers/wire"
)

// Facts are what is known of a model. What is not known is zero.
type Facts struct {
	wire.Listed
	// CacheWritePrice is for a million tokens that are written to the cache.
	CacheWritePrice float64
	Efforts         []string
}

// Cost is what a request cost in US dollars, or zero.
func (f Facts) Cost(usage wire.Usage) float64 {
	read, written := f.CachedPrice, f.CacheWritePrice
	if read == 0 {
		read = f.InputPrice
	}
	if written == 0 {
		written = f.InputPrice
	}
	fresh := max(0, usage.Input-usage.Cached-usage.CacheWritten)
	return (float64(fresh)*f.InputPrice + float64(usage.Cached)*read +
		float64(usage.CacheWritten)*written + float64(usage.Output)*f.OutputPrice) / 1e6
}

// allEmbedded takes 5 ms, so it is called only for a provider that is in it.
var allEmbedded = sync.OnceValue(embedded.GetAll)

func (p *Provider) embedded() catwalk.Provider {
	if p.Catalogued != "" {
		for _, entry := range allEmbedded() {
			if string(entry.ID) == p.Catalogued {
				return entry
			}
		}
	}
	return catwalk.Provider{}
}

func factsOf(model catwalk.Model) Facts {
	facts := Facts{
		Listed: wire.Listed{
			ID: model.ID, Name: model.Name,
			Window: int(model.ContextWindow), MaxOutput: int(model.DefaultMaxTokens),
			Reasons: model.CanReason, TextOnly: !model.SupportsImages,
			InputPrice: model.CostPer1MIn, OutputPrice: model.CostPer1MOut,
		},
		Efforts: model.ReasoningLevels,
	}
	// The catalogue has the price of a cache read now in one field and now in
	// the other. A read is cheaper than fresh input, and a write is dearer.
	for _, price := range []float64{model.CostPer1MInCached, model.CostPer1MOutCached} {
		if price > 0 && price < facts.InputPrice && (facts.CachedPrice == 0 || price < facts.CachedPrice) {
			facts.CachedPrice = price
		}
	}
	if model.CostPer1MInCached > facts.InputPrice {
		facts.CacheWritePrice = model.CostPer1MInCached
	}
	return facts
}
