package mockmodel

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// Vendor is a service whose Chat Completions differ from the common ones,
// which stream reasoning as reasoning_content and take it back.
type Vendor string

// The vendors that a server can imitate.
const (
	// DeepSeek needs reasoning_content on every assistant message.
	DeepSeek Vendor = "deepseek"
	// Gemini signs calls, takes only part of JSON Schema, and gives calls no index.
	Gemini Vendor = "google"
	// Groq streams reasoning as reasoning, and refuses reasoning in a request.
	Groq Vendor = "groq"
	// Mistral needs ids of nine letters and digits, and no user message directly after a tool's.
	Mistral Vendor = "mistral"
	// OpenRouter streams signed reasoning_details in pieces, and needs them back whole.
	OpenRouter Vendor = "openrouter"
)

func (v Vendor) check(body chatRequest) error {
	switch {
	case v != OpenRouter && (body.Reasoning != nil || body.CacheControl != nil):
		return errors.New("unrecognized request argument supplied: reasoning or cache_control")
	case v == Mistral && body.StreamOptions != nil:
		return errors.New("stream_options: extra inputs are not permitted")
	}
	for _, tool := range body.Tools {
		for _, keyword := range []string{`"additionalProperties"`, `"const"`, `"$schema"`, `"$ref"`} {
			if v == Gemini && bytes.Contains(tool.Function.Parameters, []byte(keyword)) {
				return fmt.Errorf("invalid JSON payload received. Unknown name %s at 'tools[0].function_declarations[0].parameters'", keyword)
			}
		}
	}
	for i, message := range body.Messages {
		if v == Mistral && i > 0 && message.Role == "user" && body.Messages[i-1].Role == "tool" {
			return errors.New("unexpected role 'user' after role 'tool'")
		}
		if err := v.checkMessage(body.Model, message); err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	return nil
}

func (v Vendor) checkMessage(model string, message chatMessage) error {
	switch {
	case (v == Groq || v == Mistral) && message.ReasoningContent != nil:
		return errors.New("property 'reasoning_content' is unsupported")
	case (v == Groq || v == Mistral) && message.Reasoning != nil:
		return errors.New("property 'reasoning' is unsupported")
	case v != OpenRouter && message.ReasoningDetails != nil:
		return errors.New("property 'reasoning_details' is unsupported")
	case v == DeepSeek && message.Role == "assistant" && message.ReasoningContent == nil:
		return errors.New("the `reasoning_content` in the thinking mode must be passed back to the API")
	}
	for _, detail := range gjson.ParseBytes(message.ReasoningDetails).Array() {
		if detail.Get("signature").Str != sign(model, detail.Get("text").Str) {
			return errors.New("invalid `signature` in `thinking` block")
		}
	}
	for i, call := range message.ToolCalls {
		signature := gjson.GetBytes(call.ExtraContent, "google.thought_signature").Str
		switch {
		case v == Mistral && (len(call.ID) != 9 || !isIdentifier(call.ID, 9) || strings.ContainsAny(call.ID, "_-")):
			return fmt.Errorf("tool call id was %s but must be a-z, A-Z, 0-9, with a length of 9", call.ID)
		case v != Gemini && call.ExtraContent != nil:
			return errors.New("property 'extra_content' is unsupported")
		case v == Gemini && i == 0 && signature == "":
			return errors.New("function call is missing a thought_signature in functionCall parts")
		case signature != "" && signature != "skip_thought_signature_validator" && signature != sign(model, call.Function.Name):
			return errors.New("corrupted thought signature")
		}
	}
	return nil
}
