package chat

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/llms"

	"freegent/providers/internal/inline"
	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

// parser reads chunks, or the one object of a server that does not stream.
type parser struct {
	maker   string
	draft   *wire.Draft
	text    *inline.Filter
	calls   calls
	details details
	// field is where the reasoning came.
	field  string
	finish string
}

func newParser(maker string, request wire.Request) *parser {
	draft := wire.NewDraft(maker, request)
	return &parser{maker: maker, draft: draft, text: inline.New(draft, request.Tools)}
}

// Event visits each object once, which is what keeps long streams cheap.
func (p *parser) Event(event gjson.Result) (last bool, err error) {
	for key, value := range event.ForEach {
		switch key.Str {
		case "choices":
			for _, choice := range value.ForEach {
				err = p.choice(choice)
				break
			}
		case "usage":
			p.usage(value)
		case "x_groq":
			p.usage(value.Get("usage"))
		}
	}
	return false, err
}

func (p *parser) choice(choice gjson.Result) error {
	for key, value := range choice.ForEach {
		switch key.Str {
		case "delta", "message":
			p.delta(value)
		case "finish_reason":
			p.finish = cmp.Or(strings.ToLower(value.Str), p.finish)
		case "usage":
			p.usage(value)
		case "error":
			if value.IsObject() {
				return transport.Inner(choice.Raw)
			}
		}
	}
	switch {
	case p.finish == "":
	case p.finish == "content_filter":
		return transport.Filtered
	case p.finish == "abort", p.finish == "insufficient_system_resource",
		strings.Contains(p.finish, "error"), strings.Contains(p.finish, "malformed"):
		return transport.Inner("the server gave up on the reply: " + p.finish)
	}
	return nil
}

func (p *parser) delta(delta gjson.Result) {
	var content gjson.Result
	var thought, detailed string
	for key, value := range delta.ForEach {
		switch key.Str {
		case "content", "refusal":
			if value.Str != "" || value.IsArray() {
				content = value
			}
		case "reasoning_content", "reasoning":
			// Some servers send the same text under both names.
			if value.Str != "" && thought == "" {
				thought, p.field = value.Str, key.Str
			}
		case "reasoning_details":
			detailed = p.details.add(value)
		case "tool_calls":
			p.calls.add(value)
		}
	}
	p.draft.AddReasoning(cmp.Or(thought, detailed))
	p.text.Write(content.Str)
	if content.IsArray() {
		// Mistral's reasoning models send a list of parts.
		for _, part := range content.ForEach {
			for _, piece := range part.Get("thinking.#.text").Array() {
				p.draft.AddReasoning(piece.Str)
			}
			p.text.Write(part.Get("text").Str)
		}
	}
}

func (p *parser) usage(usage gjson.Result) {
	if !usage.IsObject() {
		return
	}
	count := func(path string) int { return transport.Count(usage, path) }
	input := count("prompt_tokens")
	p.draft.Usage = wire.Usage{
		Input: input,
		// Gemini counts its thinking in the total alone.
		Output:       max(count("completion_tokens"), count("total_tokens")-input),
		Cached:       cmp.Or(count("prompt_tokens_details.cached_tokens"), count("prompt_cache_hit_tokens"), count("cached_tokens")),
		CacheWritten: count("prompt_tokens_details.cache_write_tokens"),
		Cost:         max(usage.Get("cost").Num, 0),
	}
}

func (p *parser) Finished() bool { return p.finish != "" }

func (p *parser) Reply() (wire.Reply, bool) {
	if !p.Finished() {
		return wire.Reply{}, false
	}
	p.draft.Truncated = p.finish == "length" || p.finish == "max_tokens" || p.finish == "model_length"
	p.text.Close(len(p.calls.all) > 0)
	for _, call := range p.calls.all {
		p.draft.AddCall(call.id, call.name, string(call.arguments))
	}
	reply := p.draft.Reply()
	kept := keepsake{Field: p.field, Details: p.details.whole(), Extras: p.calls.extras()}
	if opaque, err := json.Marshal(kept); err == nil && string(opaque) != "{}" {
		reply.Parts = p.seal(reply.Parts, opaque)
	}
	return reply, true
}

// seal gives the first part, made reasoning if it is not, what must go back with the message.
func (p *parser) seal(parts []llms.ContentPart, opaque json.RawMessage) []llms.ContentPart {
	if len(parts) > 0 {
		if reasoning, ok := parts[0].(wire.Reasoning); ok {
			reasoning.Opaque = opaque
			parts[0] = reasoning
			return parts
		}
	}
	return slices.Insert(parts, 0, llms.ContentPart(wire.Reasoning{Maker: p.maker, Opaque: opaque}))
}
