package anthropic

import (
	"cmp"
	"encoding/json"

	"github.com/tidwall/gjson"

	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

type parser struct {
	draft  *wire.Draft
	prefix uint32
	// open holds the blocks that have started, by index.
	open map[string]*openBlock
	// calls wait for what follows them, which says whether empty arguments were cut off.
	calls      []*openBlock
	uncached   int
	stopReason string
}

type openBlock struct {
	start gjson.Result
	// gathered is a call's arguments, or the signature of thinking.
	gathered []byte
}

func (p *parser) Event(event gjson.Result) (last bool, err error) {
	index := event.Get("index").Raw
	switch event.Get("type").Str {
	case "message_start":
		p.usage(event.Get("message.usage"))
	case "content_block_start":
		p.start(index, event.Get("content_block"))
	case "content_block_delta":
		p.delta(p.open[index], event.Get("delta"))
	case "content_block_stop":
		p.stop(index)
	case "message_delta":
		p.usage(event.Get("usage"))
		p.stopReason = cmp.Or(event.Get("delta.stop_reason").Str, p.stopReason)
	case "message_stop":
		last = true
	case "message":
		// A server that does not stream sends the whole message.
		for _, content := range event.Get("content").Array() {
			p.start(index, content)
			p.stop(index)
		}
		p.usage(event.Get("usage"))
		p.stopReason, last = event.Get("stop_reason").Str, true
	}
	if p.stopReason == "refusal" {
		return true, transport.Filtered
	}
	return last, nil
}

func (p *parser) start(index string, content gjson.Result) {
	if p.open == nil {
		p.open = map[string]*openBlock{}
	}
	p.open[index] = &openBlock{start: content}
	switch content.Get("type").Str {
	case "tool_use":
		p.calls = append(p.calls, p.open[index])
	case "redacted_thinking":
		p.addCalls()
	case "text":
		p.addCalls()
		p.draft.AddText(content.Get("text").Str)
	case "thinking":
		p.addCalls()
		p.draft.AddReasoning(content.Get("thinking").Str)
	}
}

func (p *parser) delta(block *openBlock, delta gjson.Result) {
	for key, value := range delta.ForEach {
		switch key.Str {
		case "text":
			p.draft.AddText(value.Str)
		case "thinking":
			p.draft.AddReasoning(value.Str)
		case "partial_json", "signature":
			if block != nil {
				block.gathered = append(block.gathered, value.Str...)
			}
		}
	}
}

func (p *parser) stop(index string) {
	block := p.open[index]
	if block == nil {
		return
	}
	delete(p.open, index)
	if kind := block.start.Get("type").Str; kind == "thinking" || kind == "redacted_thinking" {
		signature := cmp.Or(string(block.gathered), block.start.Get("signature").Str)
		// Strings and a number always encode.
		opaque, _ := json.Marshal(keepsake{Signature: signature, Redacted: block.start.Get("data").Str, Prefix: p.prefix})
		p.draft.SealReasoning(opaque)
	}
}

// usage takes the counts that are there: later ones are totals, and may leave some out.
func (p *parser) usage(usage gjson.Result) {
	counted := &p.draft.Usage
	p.uncached = cmp.Or(transport.Count(usage, "input_tokens"), p.uncached)
	counted.Cached = cmp.Or(transport.Count(usage, "cache_read_input_tokens"), counted.Cached)
	counted.CacheWritten = cmp.Or(transport.Count(usage, "cache_creation_input_tokens"), counted.CacheWritten)
	counted.Output = cmp.Or(transport.Count(usage, "output_tokens"), counted.Output)
	counted.Input = p.uncached + counted.Cached + counted.CacheWritten
}

func (p *parser) Finished() bool { return p.stopReason != "" }

func (p *parser) Reply() (wire.Reply, bool) {
	if !p.Finished() {
		return wire.Reply{}, false
	}
	p.draft.Truncated = p.stopReason == "max_tokens" || p.stopReason == "model_context_window_exceeded"
	p.addCalls()
	return p.draft.Reply(), true
}

func (p *parser) addCalls() {
	for _, call := range p.calls {
		arguments := string(call.gathered)
		if input := call.start.Get("input"); arguments == "" && len(input.Map()) > 0 {
			arguments = input.Raw
		}
		p.draft.AddCall(call.start.Get("id").Str, call.start.Get("name").Str, arguments)
	}
	p.calls = nil
}
