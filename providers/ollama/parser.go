package ollama

import (
	"github.com/tidwall/gjson"

	"freegent/providers/internal/inline"
	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

type parser struct {
	draft *wire.Draft
	text  *inline.Filter
	calls []gjson.Result
	done  bool
}

func (p *parser) Event(event gjson.Result) (last bool, err error) {
	message := event.Get("message")
	p.draft.AddReasoning(message.Get("thinking").Str)
	p.text.Write(message.Get("content").Str)
	p.calls = append(p.calls, message.Get("tool_calls").Array()...)
	if p.done = event.Get("done").Bool(); p.done {
		p.draft.Truncated = event.Get("done_reason").Str == "length"
		p.draft.Usage = wire.Usage{Input: transport.Count(event, "prompt_eval_count"), Output: transport.Count(event, "eval_count")}
	}
	return p.done, nil
}

func (p *parser) Finished() bool { return p.done }

func (p *parser) Reply() (wire.Reply, bool) {
	if !p.done {
		return wire.Reply{}, false
	}
	p.text.Close(len(p.calls) > 0)
	for _, call := range p.calls {
		p.draft.AddCall(call.Get("id").Str, call.Get("function.name").Str, call.Get("function.arguments").String())
	}
	return p.draft.Reply(), true
}
