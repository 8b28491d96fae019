package session

import (
	"encoding/json"
	"strings"

	"github.com/tmc/langchaingo/llms"

	"freegent/app/protocol"
	"freegent/providers/wire"
)

// Reply is a model's answer. It has a stored form of its own because
// langchaingo's JSON drops reasoning.
type Reply struct {
	Model string         `json:"model,omitzero"`
	Parts []Part         `json:"parts"`
	Usage protocol.Usage `json:"usage,omitzero"`
	// Millis is how long the request took.
	Millis int64 `json:"millis,omitzero"`
}

// Part is a piece of text, of reasoning, or a tool call.
type Part struct {
	Type string `json:"type"`
	// Text is also a call's arguments, which may not be JSON.
	Text   string          `json:"text,omitzero"`
	Maker  string          `json:"maker,omitzero"`
	Opaque json.RawMessage `json:"opaque,omitzero"`
	CallID string          `json:"callId,omitzero"`
	Tool   string          `json:"tool,omitzero"`
}

const (
	partText      = "text"
	partReasoning = "reasoning"
	partCall      = "call"
)

// NewReply converts a model's reply to its stored form.
func NewReply(from wire.Reply) *Reply {
	reply := &Reply{Model: from.Model, Usage: NewUsage(from.Usage)}
	for _, part := range from.Parts {
		switch part := part.(type) {
		case llms.TextContent:
			reply.Parts = append(reply.Parts, Part{Type: partText, Text: part.Text})
		case wire.Reasoning:
			reply.Parts = append(reply.Parts, Part{Type: partReasoning, Text: part.Text, Maker: part.Maker, Opaque: part.Opaque})
		case llms.ToolCall:
			reply.Parts = append(reply.Parts, Part{Type: partCall, CallID: part.ID, Tool: part.FunctionCall.Name, Text: part.FunctionCall.Arguments})
		}
	}
	return reply
}

// NewUsage converts a request's usage to its stored form.
func NewUsage(from wire.Usage) protocol.Usage {
	return protocol.Usage{Input: from.Input, Output: from.Output, Cached: from.Cached, Cost: from.Cost}
}

// TextReply is a reply that was cut short after text.
func TextReply(text string) *Reply {
	return &Reply{Parts: []Part{{Type: partText, Text: text}}}
}

// Text is what the reply says to the user.
func (r *Reply) Text() string { return r.join(partText) }

func (r *Reply) join(partType string) string {
	var texts []string
	for _, part := range r.Parts {
		if part.Type == partType {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "")
}

// content returns no parts for a reply that holds nothing but reasoning,
// which servers refuse as an empty message.
func (r *Reply) content(withReasoning bool) []llms.ContentPart {
	var parts []llms.ContentPart
	said := false
	for _, part := range r.Parts {
		switch {
		case part.Type == partText && strings.TrimSpace(part.Text) != "":
			parts, said = append(parts, llms.TextContent{Text: part.Text}), true
		case part.Type == partCall:
			call := llms.ToolCall{ID: part.CallID, Type: "function", FunctionCall: &llms.FunctionCall{Name: part.Tool, Arguments: part.Text}}
			parts, said = append(parts, call), true
		case part.Type == partReasoning && withReasoning:
			parts = append(parts, wire.Reasoning{TextContent: llms.TextContent{Text: part.Text}, Maker: part.Maker, Opaque: part.Opaque})
		}
	}
	if !said {
		return nil
	}
	return parts
}
