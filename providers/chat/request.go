package chat

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tmc/langchaingo/llms"

	"freegent/providers/internal/history"
	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

type body struct {
	Model               string            `json:"model"`
	Messages            []message         `json:"messages"`
	Tools               []history.Tool    `json:"tools,omitzero"`
	Stream              bool              `json:"stream"`
	StreamOptions       jsontext.Value    `json:"stream_options,omitzero"`
	MaxTokens           int               `json:"max_tokens,omitzero"`
	MaxCompletionTokens int               `json:"max_completion_tokens,omitzero"`
	ReasoningEffort     string            `json:"reasoning_effort,omitzero"`
	Reasoning           map[string]string `json:"reasoning,omitzero"`
	PromptCacheKey      string            `json:"prompt_cache_key,omitzero"`
	CacheControl        jsontext.Value    `json:"cache_control,omitzero"`
}

type message struct {
	Role string `json:"role"`
	// Content is a string, which every server takes, unless there are images.
	Content          any            `json:"content"`
	ReasoningContent string         `json:"reasoning_content,omitzero"`
	Reasoning        string         `json:"reasoning,omitzero"`
	ReasoningDetails jsontext.Value `json:"reasoning_details,omitzero"`
	ToolCalls        []toolCall     `json:"tool_calls,omitzero"`
	ToolCallID       string         `json:"tool_call_id,omitzero"`
}

type toolCall struct {
	ID           string             `json:"id"`
	Type         string             `json:"type"`
	Function     *llms.FunctionCall `json:"function"`
	ExtraContent jsontext.Value     `json:"extra_content,omitzero"`
}

// keepsake is the Opaque of this format's reasoning.
type keepsake struct {
	// Field is where the text came, and goes back. It is empty for text that need not go back.
	Field string `json:"field,omitempty"`
	// Details is OpenRouter's reasoning_details.
	Details json.RawMessage `json:"details,omitempty"`
	// Extras holds Gemini's extra_content for each call, in order.
	Extras []json.RawMessage `json:"extras,omitempty"`
}

// foreignCall is what Gemini takes in place of a signature on a call that it did not make.
const foreignCall = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

func newBody(endpoint wire.Endpoint, request wire.Request, past history.History, quirks transport.Quirks) *body {
	b := &body{Model: endpoint.Model, Stream: true, Messages: newMessages(past, quirks), MaxTokens: request.MaxTokens}
	for _, function := range history.Functions(request.Tools) {
		if quirks.Has(plainSchemas) {
			function.Parameters = plainSchema(function.Parameters)
		}
		b.Tools = append(b.Tools, history.Tool{Type: "function", Function: function})
	}
	if !quirks.Has(noStreamOptions) {
		b.StreamOptions = jsontext.Value(`{"include_usage":true}`)
	}
	if quirks.Has(completionTokens) {
		b.MaxTokens, b.MaxCompletionTokens = 0, request.MaxTokens
	}
	isOpenRouter := endpoint.Provider == "openrouter"
	if request.Effort != "" && !quirks.Has(noEffort) {
		if level := endpoint.Level(request.Effort); isOpenRouter {
			b.Reasoning = map[string]string{"effort": level}
		} else {
			b.ReasoningEffort = level
		}
	}
	// The other services cache by themselves.
	if !quirks.Has(noCaching) {
		if isOpenRouter && strings.Contains(endpoint.Model, "anthropic/") {
			b.CacheControl = jsontext.Value(`{"type":"ephemeral"}`)
		} else if endpoint.Provider == "openai" {
			b.PromptCacheKey = request.CacheKey
		}
	}
	return b
}

func newMessages(past history.History, quirks transport.Quirks) []message {
	messages := make([]message, 0, 2*len(past.Messages)+1)
	if past.System != "" {
		messages = append(messages, message{Role: "system", Content: past.System})
	}
	addUser := func(user history.Message) {
		if n := len(messages); quirks.Has(alternating) && n > 0 && (messages[n-1].Role == "user" || messages[n-1].Role == "tool") {
			messages = append(messages, message{Role: "assistant", Content: "Noted."})
		}
		messages = append(messages, message{Role: "user", Content: userContent(user.Parts)})
	}
	for _, said := range past.Messages {
		if !said.Assistant {
			addUser(said)
			continue
		}
		assistant := assistantMessage(said.Parts, quirks)
		messages = append(messages, assistant)
		for i, result := range said.Results {
			messages = append(messages, message{Role: "tool", ToolCallID: assistant.ToolCalls[i].ID, Content: result.Text})
		}
		if images, found := said.ResultImages(); found {
			addUser(images)
		}
	}
	return messages
}

func userContent(parts []llms.ContentPart) any {
	type object = map[string]any
	var content []object
	hasImages := false
	for _, part := range parts {
		if address, isImage := history.ImageURL(part); isImage {
			content, hasImages = append(content, object{"type": "image_url", "image_url": object{"url": address}}), true
		} else if text, isText := part.(llms.TextContent); isText && len(parts) > 1 {
			content = append(content, object{"type": "text", "text": text.Text})
		}
	}
	if hasImages {
		return content
	}
	return wire.JoinText(parts)
}

func assistantMessage(parts []llms.ContentPart, quirks transport.Quirks) message {
	assistant := message{Role: "assistant", Content: wire.JoinText(parts)}
	var kept keepsake
	thought := wire.Reply{Parts: parts}.Reasoning()
	for _, part := range parts {
		switch part := part.(type) {
		case wire.Reasoning:
			if len(part.Opaque) > 0 && json.Unmarshal(part.Opaque, &kept) != nil {
				kept = keepsake{}
			}
		case llms.ToolCall:
			if quirks.Has(shortIDs) {
				part.ID = history.ShortID(part.ID)
			}
			assistant.ToolCalls = append(assistant.ToolCalls, toolCall{ID: part.ID, Type: "function", Function: part.FunctionCall})
		}
	}

	switch {
	case quirks.Has(neverReasoning):
	case kept.Details != nil:
		assistant.ReasoningDetails = jsontext.Value(kept.Details)
	case kept.Field == "reasoning":
		assistant.Reasoning = thought
	case kept.Field == "reasoning_content" || quirks.Has(alwaysReasoning):
		// Some servers take an empty one for a missing one.
		assistant.ReasoningContent = cmp.Or(thought, " ")
	}
	for i := range assistant.ToolCalls {
		if i < len(kept.Extras) && string(kept.Extras[i]) != "null" {
			assistant.ToolCalls[i].ExtraContent = jsontext.Value(kept.Extras[i])
		} else if i == 0 && quirks.Has(signedCalls) {
			assistant.ToolCalls[i].ExtraContent = jsontext.Value(foreignCall)
		}
	}
	return assistant
}
