package providers

import "freegent/providers/wire"

// supplement knows featured and recent models that the catalogue lacks. Where
// hosts of a model differ on its window, it has the smaller.
func supplement(choice Choice) Facts {
	efforts := []string{"low", "medium", "high", "xhigh", "max"}
	claude := func(input, output, cached float64) Facts {
		return Facts{
			Listed:          wire.Listed{Window: 1_000_000, MaxOutput: 128_000, Reasons: true, InputPrice: input, OutputPrice: output, CachedPrice: cached},
			CacheWritePrice: 1.25 * input, Efforts: efforts,
		}
	}
	open := func(window int) wire.Listed { return wire.Listed{Window: window, Reasons: true, TextOnly: true} }
	switch choice.Name() {
	case "anthropic|claude-sonnet-5-5":
		return claude(2, 10, 0.1)
	case "anthropic|claude-opus-5-5":
		return claude(4, 20, 0.2)
	case "groq|openai/gpt-oss-120b":
		facts := Facts{Listed: open(131_072), Efforts: efforts[:3]}
		facts.InputPrice, facts.OutputPrice = 0.15, 0.6
		return facts
	case "groq|openai/gpt-oss-20b":
		return Facts{Listed: open(131_072), Efforts: efforts[:3]}
	case "nvidia|nvidia/nemotron-3-super-120b-a12b", "nvidia|nvidia/nemotron-3-ultra-550b-a55b":
		return Facts{Listed: open(262_144)}
	case "nous|Hermes-4-405B", "nous|Hermes-4-70B":
		return Facts{Listed: open(128_000)}
	}
	return Facts{}
}
