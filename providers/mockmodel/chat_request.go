package mockmodel

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

type chatFormat struct{ vendor Vendor }

type chatRequest struct {
	Model               string         `json:"model"`
	Messages            []chatMessage  `json:"messages"`
	Tools               []functionTool `json:"tools"`
	ToolChoice          jsontext.Value `json:"tool_choice"`
	ParallelToolCalls   bool           `json:"parallel_tool_calls"`
	Stream              bool           `json:"stream"`
	StreamOptions       jsontext.Value `json:"stream_options"`
	MaxTokens           int            `json:"max_tokens"`
	MaxCompletionTokens int            `json:"max_completion_tokens"`
	Temperature         float64        `json:"temperature"`
	ReasoningEffort     string         `json:"reasoning_effort"`
	Reasoning           jsontext.Value `json:"reasoning"`
	PromptCacheKey      string         `json:"prompt_cache_key"`
	CacheControl        jsontext.Value `json:"cache_control"`
	Store               bool           `json:"store"`
}

type functionTool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  jsontext.Value `json:"parameters"`
	Strict      bool           `json:"strict"`
}

type chatMessage struct {
	Role             string         `json:"role"`
	Name             string         `json:"name"`
	Content          jsontext.Value `json:"content"`
	ReasoningContent *string        `json:"reasoning_content"`
	Reasoning        *string        `json:"reasoning"`
	ReasoningDetails jsontext.Value `json:"reasoning_details"`
	ToolCallID       string         `json:"tool_call_id"`
	ToolCalls        []struct {
		ID       string `json:"id"`
		Type     string `json:"type"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
		ExtraContent jsontext.Value `json:"extra_content"`
	} `json:"tool_calls"`
}

func (f chatFormat) parse(request *Request) error {
	request.Format = "chat"
	var body chatRequest
	if err := decode(request.Body, &body); err != nil {
		return err
	}
	request.Model, request.streamed = body.Model, body.Stream
	request.MaxTokens = max(body.MaxTokens, body.MaxCompletionTokens)
	request.Effort = cmp.Or(body.ReasoningEffort, gjson.GetBytes(body.Reasoning, "effort").Str)
	for _, tool := range body.Tools {
		if tool.Type != "function" || !isIdentifier(tool.Function.Name, 64) {
			return fmt.Errorf("tools: invalid function %q", tool.Function.Name)
		}
		request.Tools = append(request.Tools, tool.Function.Name)
	}
	for i, sent := range body.Messages {
		message, err := sent.neutral()
		switch {
		case err != nil:
			return fmt.Errorf("messages.%d: %w", i, err)
		case sent.Role != "system" && sent.Role != "developer":
			request.Messages = append(request.Messages, message)
		case i > 0:
			return errors.New("system message must be at the beginning")
		default:
			request.System = message.Text
		}
	}
	switch {
	case body.Model == "" || len(body.Messages) == 0:
		return errors.New("model and messages are required")
	case body.Tools != nil && len(body.Tools) == 0:
		return errors.New("tools: empty array")
	}
	return cmp.Or(checkPairs(request.Messages), f.vendor.check(body))
}

func (m chatMessage) neutral() (Message, error) {
	message := Message{Role: m.Role, CallID: m.ToolCallID, Reasoning: *cmp.Or(m.ReasoningContent, m.Reasoning, new(""))}
	for _, detail := range gjson.ParseBytes(m.ReasoningDetails).Array() {
		message.Reasoning += detail.Get("text").Str
	}
	content := gjson.ParseBytes(m.Content)
	message.Text = content.Str
	if content.IsArray() {
		for _, part := range content.Array() {
			switch kind := part.Get("type").Str; {
			case kind == "text":
				message.Text += part.Get("text").Str
			case kind == "image_url" && m.Role == "user" && isImageURL(part.Get("image_url.url").Str):
				message.Images++
			default:
				return message, fmt.Errorf("a part of type %q is not allowed for role %s", kind, m.Role)
			}
		}
	}
	for _, call := range m.ToolCalls {
		switch {
		case call.ID == "" || len(call.ID) > 40:
			return message, fmt.Errorf("tool call id %q must have 1 to 40 characters", call.ID)
		case call.Type != "function" || !isIdentifier(call.Function.Name, 64):
			return message, fmt.Errorf("invalid function %q", call.Function.Name)
		case !gjson.Valid(call.Function.Arguments):
			return message, errors.New("failed to parse tool call arguments as JSON")
		}
		message.Calls = append(message.Calls, ToolCall{call.ID, call.Function.Name, call.Function.Arguments})
	}
	if message.Text == "" && message.Images == 0 && len(message.Calls) == 0 {
		return message, errors.New("must have content or tool_calls")
	}
	return message, nil
}

func isImageURL(url string) bool {
	return strings.HasPrefix(url, "data:image/") || strings.HasPrefix(url, "https://")
}
