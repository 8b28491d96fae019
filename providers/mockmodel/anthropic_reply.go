package mockmodel

import (
	"cmp"
	"fmt"
	"net/http"
)

func (anthropicFormat) errorBody(status int, message string) string {
	kind := map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error",
		404: "not_found_error", 413: "request_too_large", 429: "rate_limit_error", 529: "overloaded_error",
	}[status]
	return encode(object{"type": "error", "error": object{"type": cmp.Or(kind, "api_error"), "message": message}})
}

func (anthropicFormat) overflow(tokens, window int) string {
	return fmt.Sprintf("prompt is too long: %d tokens > %d maximum", tokens, window)
}

func (anthropicFormat) speaker(out *output, request Request) speaker {
	out.event("message_start", object{"message": object{
		"id": "msg_mock", "type": "message", "role": "assistant", "model": request.Model, "content": []object{},
		"usage": object{"input_tokens": 0, "output_tokens": 1},
	}})
	out.event("ping", object{})
	return &anthropicSpeaker{out: out, request: request, index: -1}
}

type anthropicSpeaker struct {
	anthropicFormat
	out     *output
	request Request
	index   int
	// open is the type of the block that has not been stopped.
	open   string
	called bool
}

func (s *anthropicSpeaker) start(kind string, block object) {
	s.stop()
	s.index, s.open, block["type"] = s.index+1, kind, kind
	s.out.event("content_block_start", object{"index": s.index, "content_block": block})
}

func (s *anthropicSpeaker) stop() {
	if s.open != "" {
		s.out.event("content_block_stop", object{"index": s.index})
	}
}

func (s *anthropicSpeaker) delta(kind, field, text string) {
	s.out.event("content_block_delta", object{"index": s.index, "delta": object{"type": kind, field: text}})
}

func (s *anthropicSpeaker) text(text string) {
	if s.open != "text" {
		s.start("text", object{"text": ""})
	}
	for delta := range s.out.deltas(text) {
		s.delta("text_delta", "text", delta)
	}
}

// reasoning that is empty is sent as redacted.
func (s *anthropicSpeaker) reasoning(text string) {
	signature := s.request.signThinking(text)
	if text == "" {
		s.start("redacted_thinking", object{"data": signature})
		return
	}
	s.start("thinking", object{"thinking": "", "signature": ""})
	for delta := range s.out.deltas(text) {
		s.delta("thinking_delta", "thinking", delta)
	}
	s.delta("signature_delta", "signature", signature)
}

func (s *anthropicSpeaker) call(id, name, arguments string) {
	s.called = true
	s.start("tool_use", object{"id": "toolu_" + id, "name": name, "input": object{}})
	for delta := range s.out.deltas(arguments) {
		s.delta("input_json_delta", "partial_json", delta)
	}
}

func (s *anthropicSpeaker) fail(message string) {
	s.out.write("event: error\ndata: " + s.errorBody(http.StatusInternalServerError, message) + "\n\n")
}

func (s *anthropicSpeaker) finish(counted usage, truncated bool) {
	s.stop()
	reason := "end_turn"
	if truncated {
		reason = "max_tokens"
	} else if s.called {
		reason = "tool_use"
	}
	s.out.event("message_delta", object{"delta": object{"stop_reason": reason}, "usage": object{
		"input_tokens": counted.input - counted.cached, "cache_read_input_tokens": counted.cached, "output_tokens": counted.output,
	}})
	s.out.event("message_stop", object{})
}
