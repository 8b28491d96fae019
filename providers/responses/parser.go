package responses

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

type parser struct {
	draft *wire.Draft
	// started holds the calls that are not done, for a reply that runs into its limit.
	started []*startedCall
	// added and streamed say what the current item has had before it is done.
	added, streamed bool
	sawItem         bool
	// reasoned is set once the reply has reasoning that will go back.
	reasoned bool
	finished bool
}

type startedCall struct {
	item      gjson.Result
	id        string
	arguments []byte
}

func (p *parser) Event(event gjson.Result) (last bool, err error) {
	switch event.Get("type").Str {
	case "response.output_text.delta", "response.refusal.delta":
		p.streamed = true
		p.draft.AddText(event.Get("delta").Str)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
		p.streamed = true
		p.draft.AddReasoning(event.Get("delta").Str)
	case "response.reasoning_summary_part.added":
		if event.Get("summary_index").Int() > 0 {
			p.draft.AddReasoning("\n\n")
		}
	case "response.function_call_arguments.delta":
		if at := p.find(event.Get("item_id").Str); at >= 0 {
			p.started[at].arguments = append(p.started[at].arguments, event.Get("delta").Str...)
		}
	case "response.output_item.added":
		p.add(event.Get("item"))
	case "response.output_item.done":
		p.done(event.Get("item"))
	case "response.completed", "response.incomplete", "response.failed":
		return true, p.finish(event.Get("response"))
	case "":
		// A server that does not stream sends the whole response.
		if event.Get("object").Str == "response" {
			return true, p.finish(event)
		}
	}
	return false, nil
}

func (p *parser) find(id string) int {
	return slices.IndexFunc(p.started, func(call *startedCall) bool { return call.id == id })
}

func (p *parser) add(item gjson.Result) {
	switch item.Get("type").Str {
	case "function_call":
		p.started = append(p.started, &startedCall{item: item, id: item.Get("id").Str})
	case "message":
		p.added = true
		p.mark(item)
	}
}

// mark keeps what the item that is about to be added must go back with.
func (p *parser) mark(item gjson.Result) {
	kept := keepsake{NextPhase: item.Get("phase").Str}
	if p.reasoned {
		kept.NextID = item.Get("id").Str
	}
	if p.draft.EndPart(); kept.NextID != "" || kept.NextPhase != "" {
		p.seal(kept)
	}
}

func (p *parser) seal(kept keepsake) {
	// It holds strings, or JSON that has been checked.
	opaque, _ := json.Marshal(kept)
	p.draft.SealReasoning(opaque)
}

func (p *parser) done(item gjson.Result) {
	p.sawItem = true
	unstreamed := func(path string, add func(string)) {
		for _, text := range item.Get(path).Array() {
			if !p.streamed {
				add(text.Str)
			}
		}
	}
	switch item.Get("type").Str {
	case "function_call":
		p.started = slices.DeleteFunc(p.started, func(call *startedCall) bool {
			return call.item.Get("call_id").Str == item.Get("call_id").Str
		})
		p.draft.Truncated = item.Get("status").Str == "incomplete"
		p.addCall(item, item.Get("arguments").Str)
		return
	case "message":
		if !p.added && !p.streamed {
			p.mark(item)
		}
		unstreamed("content.#.text", p.draft.AddText)
		unstreamed("content.#.refusal", p.draft.AddText)
	case "reasoning":
		unstreamed("summary.#.text", p.draft.AddReasoning)
		unstreamed("content.#.text", p.draft.AddReasoning)
		// With nothing stored on the server, an item that is only an id cannot go back.
		if item.Get("encrypted_content").Str != "" || item.Get("content.#").Int() > 0 {
			p.reasoned = true
			p.seal(keepsake{Item: json.RawMessage(item.Get("{type,id,summary,content,encrypted_content}").Raw)})
		}
	}
	p.added, p.streamed = false, false
}

func (p *parser) addCall(item gjson.Result, arguments string) {
	p.mark(item)
	p.draft.AddCall(item.Get("call_id").Str, item.Get("name").Str, arguments)
}

func (p *parser) finish(response gjson.Result) error {
	reason := response.Get("incomplete_details.reason").Str
	if response.Get("status").Str == "failed" || response.Get("error").IsObject() {
		return transport.Inner(cmp.Or(response.Get("error").Raw, "the server gave up on the reply"))
	}
	if reason == "content_filter" {
		return transport.Filtered
	}
	if !p.sawItem {
		for _, item := range response.Get("output").Array() {
			p.done(item)
		}
	}
	p.draft.Truncated = reason != "" || response.Get("status").Str == "incomplete"
	for _, call := range p.started {
		p.addCall(call.item, string(call.arguments))
	}
	usage := response.Get("usage")
	p.draft.Usage = wire.Usage{
		Input:        transport.Count(usage, "input_tokens"),
		Output:       transport.Count(usage, "output_tokens"),
		Cached:       transport.Count(usage, "input_tokens_details.cached_tokens"),
		CacheWritten: transport.Count(usage, "input_tokens_details.cache_write_tokens"),
	}
	p.finished = true
	return nil
}

func (p *parser) Finished() bool { return p.finished }

func (p *parser) Reply() (wire.Reply, bool) { return p.draft.Reply(), p.finished }
