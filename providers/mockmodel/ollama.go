package mockmodel

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// ollamaFormat is stricter than Ollama, which passes over unknown fields and
// unanswered calls, and by default cuts a prompt that is too long.
type ollamaFormat struct{}

type ollamaRequest struct {
	Model    string         `json:"model"`
	Tools    []functionTool `json:"tools"`
	Messages []struct {
		Role      string   `json:"role"`
		Content   string   `json:"content"`
		Thinking  string   `json:"thinking"`
		Images    [][]byte `json:"images"`
		ToolCalls []struct {
			ID       string `json:"id"`
			Function struct {
				Name      string         `json:"name"`
				Arguments jsontext.Value `json:"arguments"`
			} `json:"function"`
		} `json:"tool_calls"`
		ToolName   string `json:"tool_name"`
		ToolCallID string `json:"tool_call_id"`
	} `json:"messages"`
	Think   jsontext.Value `json:"think"`
	Options struct {
		NumCtx     int `json:"num_ctx"`
		NumPredict int `json:"num_predict"`
	} `json:"options"`
	Stream   bool  `json:"stream"`
	Truncate *bool `json:"truncate"`
	Shift    bool  `json:"shift"`
}

func (ollamaFormat) parse(request *Request) error {
	request.Format = "ollama"
	var body ollamaRequest
	if err := decode(request.Body, &body); err != nil {
		return err
	}
	request.Model, request.MaxTokens, request.window = body.Model, body.Options.NumPredict, body.Options.NumCtx
	request.Effort = gjson.ParseBytes(body.Think).String()
	for _, tool := range body.Tools {
		request.Tools = append(request.Tools, tool.Function.Name)
	}
	for i, sent := range body.Messages {
		if sent.Role == "system" && i == 0 {
			request.System = sent.Content
			continue
		}
		message := Message{Role: sent.Role, Text: sent.Content, Reasoning: sent.Thinking, CallID: sent.ToolCallID, Images: len(sent.Images)}
		for _, call := range sent.ToolCalls {
			if call.Function.Arguments.Kind() != '{' {
				return fmt.Errorf("messages.%d: a call's arguments must be an object", i)
			}
			message.Calls = append(message.Calls, ToolCall{call.ID, call.Function.Name, string(call.Function.Arguments)})
		}
		request.Messages = append(request.Messages, message)
	}
	switch {
	case body.Model == "":
		return errors.New("model is required")
	case !slices.Contains([]string{"", "true", "false", "low", "medium", "high"}, request.Effort):
		return fmt.Errorf("invalid think value: %q", request.Effort)
	case body.Options.NumCtx == 0 || body.Truncate == nil || *body.Truncate:
		return errors.New("without num_ctx and truncate set to false, the prompt may be cut silently")
	}
	return checkPairs(request.Messages)
}

func (ollamaFormat) errorBody(_ int, message string) string { return encode(object{"error": message}) }

func (ollamaFormat) overflow(int, int) string { return "the input length exceeds the context length" }

func (ollamaFormat) speaker(out *output, request Request) speaker {
	out.w.Header().Set("Content-Type", "application/x-ndjson")
	return &ollamaSpeaker{out: out, model: request.Model}
}

type ollamaSpeaker struct {
	ollamaFormat
	out   *output
	model string
}

func (s *ollamaSpeaker) send(field string, value any) {
	message := object{"role": "assistant", "content": ""}
	message[field] = value
	s.out.write(encode(object{"model": s.model, "message": message, "done": false}) + "\n")
}

func (s *ollamaSpeaker) text(text string) {
	for delta := range s.out.deltas(text) {
		s.send("content", delta)
	}
}

func (s *ollamaSpeaker) reasoning(text string) {
	for delta := range s.out.deltas(text) {
		s.send("thinking", delta)
	}
}

// call sends arguments that are not JSON as a string, so that one script serves every format.
func (s *ollamaSpeaker) call(id, name, arguments string) {
	function := object{"name": name, "arguments": arguments}
	if json.Valid([]byte(arguments)) {
		function["arguments"] = json.RawMessage(arguments)
	}
	s.send("tool_calls", []object{{"id": id, "function": function}})
}

func (s *ollamaSpeaker) fail(message string) { s.out.write(s.errorBody(0, message) + "\n") }

func (s *ollamaSpeaker) finish(counted usage, truncated bool) {
	reason := "stop"
	if truncated {
		reason = "length"
	}
	s.out.write(encode(object{
		"model": s.model, "message": object{"role": "assistant", "content": ""}, "done": true, "done_reason": reason,
		"prompt_eval_count": counted.input, "eval_count": counted.output,
	}) + "\n")
}
