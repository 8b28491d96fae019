package mockmodel

import (
	"fmt"
	"net/http"
)

func (chatFormat) errorBody(status int, message string) string {
	kind := "invalid_request_error"
	if status == http.StatusTooManyRequests {
		kind = "rate_limit_exceeded"
	} else if status >= http.StatusInternalServerError {
		kind = "server_error"
	}
	return encode(object{"error": object{"message": message, "type": kind}})
}

func (chatFormat) overflow(tokens, window int) string {
	return fmt.Sprintf("This model's maximum context length is %d tokens. However, your messages resulted in %d tokens.", window, tokens)
}

func (f chatFormat) speaker(out *output, request Request) speaker {
	s := &chatSpeaker{chatFormat: f, out: out, request: request}
	s.head = `data: {"id":"chatcmpl-mock","object":"chat.completion.chunk","created":1700000000,"model":` + encode(request.Model) + `,"choices":[`
	s.delta(`{"role":"assistant","content":""}`)
	return s
}

type chatSpeaker struct {
	chatFormat
	out     *output
	request Request
	head    string
	// said and calls make up the message of a reply that is not streamed.
	said  string
	calls []object
}

func (s *chatSpeaker) delta(delta string) {
	if s.request.streamed {
		s.out.write(s.head + `{"index":0,"delta":` + delta + `,"finish_reason":null}]}` + "\n\n")
	}
}

func (s *chatSpeaker) text(text string) {
	s.said += text
	for delta := range s.out.deltas(text) {
		s.delta(`{"content":` + encode(delta) + `}`)
	}
}

func (s *chatSpeaker) reasoning(text string) {
	detail := func(field, value string) []object {
		return []object{{"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0, field: value}}
	}
	for delta := range s.out.deltas(text) {
		switch s.vendor {
		case OpenRouter:
			s.delta(encode(object{"reasoning": delta, "reasoning_details": detail("text", delta)}))
		case Groq:
			s.delta(encode(object{"reasoning": delta}))
		case Gemini, Mistral:
		default:
			s.delta(encode(object{"reasoning_content": delta}))
		}
	}
	if s.vendor == OpenRouter {
		s.delta(encode(object{"reasoning_details": detail("signature", sign(s.request.Model, text))}))
	}
}

func (s *chatSpeaker) call(id, name, arguments string) {
	index := len(s.calls)
	whole := object{"id": id, "type": "function", "function": object{"name": name, "arguments": arguments}}
	s.calls = append(s.calls, whole)
	send := func(call object) { s.delta(encode(object{"tool_calls": []object{call}})) }
	if s.vendor == Gemini {
		if index == 0 {
			whole["extra_content"] = object{"google": object{"thought_signature": sign(s.request.Model, name)}}
		}
		send(whole)
		return
	}
	send(object{"index": index, "id": id, "type": "function", "function": object{"name": name, "arguments": ""}})
	for delta := range s.out.deltas(arguments) {
		send(object{"index": index, "function": object{"arguments": delta}})
	}
}

func (s *chatSpeaker) fail(message string) {
	body := s.errorBody(http.StatusInternalServerError, message)
	if s.request.streamed {
		body = "data: " + body + "\n\n"
	}
	s.out.write(body)
}

func (s *chatSpeaker) finish(counted usage, truncated bool) {
	reason := "stop"
	if truncated {
		reason = "length"
	} else if len(s.calls) > 0 && s.vendor != Gemini {
		reason = "tool_calls"
	}
	usage := object{
		"prompt_tokens": counted.input, "completion_tokens": counted.output, "total_tokens": counted.input + counted.output,
		"prompt_tokens_details": object{"cached_tokens": counted.cached},
	}
	if !s.request.streamed {
		message := object{"role": "assistant", "content": s.said, "tool_calls": s.calls}
		s.out.write(encode(object{"object": "chat.completion", "usage": usage, "choices": []object{{"message": message, "finish_reason": reason}}}))
		return
	}
	s.out.write(s.head + `{"index":0,"delta":{},"finish_reason":"` + reason + `"}]}` + "\n\n")
	s.out.write(s.head + `],"usage":` + encode(usage) + "}\n\ndata: [DONE]\n\n")
}
