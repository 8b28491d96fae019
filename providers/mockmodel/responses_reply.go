package mockmodel

import "fmt"

func (responsesFormat) overflow(int, int) string {
	return "Your input exceeds the context window of this model. Please adjust your input and try again."
}

func (responsesFormat) speaker(out *output, request Request) speaker {
	s := &responsesSpeaker{out: out, request: request, items: []object{}}
	s.response("response.created", object{"status": "in_progress"})
	return s
}

type responsesSpeaker struct {
	out     *output
	request Request
	// items are those that are done.
	items []object
	// id is the latest item's. While that is an open message, said is its text.
	id, said string
}

func (s *responsesSpeaker) response(event string, response object) {
	response["id"], response["object"], response["model"], response["output"] = "resp_mock", "response", s.request.Model, s.items
	s.out.event(event, object{"response": response})
}

func (s *responsesSpeaker) add(prefix string, item object) {
	s.endMessage()
	s.id = fmt.Sprintf("%s_%d", prefix, idCount.Add(1))
	item["id"] = s.id
	s.out.event("response.output_item.added", object{"output_index": len(s.items), "item": item})
}

func (s *responsesSpeaker) deltas(event, text string) {
	for delta := range s.out.deltas(text) {
		s.out.event(event, object{"item_id": s.id, "output_index": len(s.items), "delta": delta})
	}
}

func (s *responsesSpeaker) done(item object) {
	item["id"] = s.id
	s.out.event("response.output_item.done", object{"output_index": len(s.items), "item": item})
	s.items = append(s.items, item)
}

func (s *responsesSpeaker) text(text string) {
	if s.said == "" && text != "" {
		s.add("msg", object{"type": "message", "role": "assistant", "status": "in_progress", "content": []object{}})
	}
	s.said += text
	s.deltas("response.output_text.delta", text)
}

func (s *responsesSpeaker) endMessage() {
	if s.said != "" {
		content := []object{{"type": "output_text", "text": s.said, "annotations": []object{}}}
		s.done(object{"type": "message", "role": "assistant", "status": "completed", "content": content})
		s.said = ""
	}
}

func (s *responsesSpeaker) reasoning(text string) {
	s.add("rs", object{"type": "reasoning", "summary": []object{}, "encrypted_content": "unfinished"})
	s.deltas("response.reasoning_summary_text.delta", text)
	summary := []object{{"type": "summary_text", "text": text}}
	s.done(object{"type": "reasoning", "status": "completed", "summary": summary, "encrypted_content": sign(s.request.Model, s.id)})
}

func (s *responsesSpeaker) call(id, name, arguments string) {
	item := object{"type": "function_call", "call_id": id, "name": name, "arguments": "", "status": "in_progress"}
	s.add("fc", item)
	s.deltas("response.function_call_arguments.delta", arguments)
	item["arguments"], item["status"] = arguments, "completed"
	s.done(item)
}

func (s *responsesSpeaker) fail(message string) {
	s.response("response.failed", object{"status": "failed", "error": object{"code": "server_error", "message": message}})
}

func (s *responsesSpeaker) finish(counted usage, truncated bool) {
	s.endMessage()
	usage := object{
		"input_tokens": counted.input, "output_tokens": counted.output, "total_tokens": counted.input + counted.output,
		"input_tokens_details": object{"cached_tokens": counted.cached},
	}
	if truncated {
		s.response("response.incomplete", object{"status": "incomplete", "incomplete_details": object{"reason": "max_output_tokens"}, "usage": usage})
	} else {
		s.response("response.completed", object{"status": "completed", "error": nil, "usage": usage})
	}
}
