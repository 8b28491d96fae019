// Package wire holds what all model formats share: requests and replies in
// langchaingo's types, reasoning, usage, and errors by kind.
package wire

import (
	"encoding/json"
	"strings"

	"github.com/tmc/langchaingo/llms"
)

// Request is one call of a model.
//
// Messages holds at most one system message, which comes first. An assistant
// message holds a Reply's Parts. A tool message holds one
// llms.ToolCallResponse, then any images as llms.BinaryContent.
type Request struct {
	Messages []llms.MessageContent
	Tools    []llms.Tool
	// Effort is off, low, medium or high. Empty leaves it to the server.
	Effort string
	// MaxTokens bounds the reply. Zero leaves it to the model.
	MaxTokens int
	// CacheKey is the same for requests that extend one another.
	CacheKey string
	Stream   Stream
}

// Stream receives a reply as it arrives. Any of its functions may be nil.
type Stream struct {
	Text      func(delta string)
	Reasoning func(delta string)
	// Restart withdraws what has arrived so far, as when the request is made again.
	Restart func()
	// Eager asks for each delta as it comes. Otherwise those of a long, slow reply gather for a frame.
	Eager bool
}

// Reply is a model's whole answer.
type Reply struct {
	// Parts holds Reasoning, llms.TextContent and llms.ToolCall values in the
	// order that they came. Tool calls have unique ids; their arguments are
	// as the model wrote them, and may not be JSON.
	Parts []llms.ContentPart
	// Model is the "provider|model" that answered.
	Model string
	Usage Usage
	// Truncated is set when the reply ran into the limit on its length.
	Truncated bool
	// Warning is something that the user should know about the answer, such as
	// that the server seems to have dropped part of the request.
	Warning string
}

// Text returns what the model said, without its reasoning.
func (r Reply) Text() string { return JoinText(r.Parts) }

// Calls returns the tool calls, in order.
func (r Reply) Calls() []llms.ToolCall {
	var calls []llms.ToolCall
	for _, part := range r.Parts {
		if call, ok := part.(llms.ToolCall); ok {
			calls = append(calls, call)
		}
	}
	return calls
}

// Reasoning returns the readable part of the model's thinking.
func (r Reply) Reasoning() string {
	var text strings.Builder
	for _, part := range r.Parts {
		if reasoning, ok := part.(Reasoning); ok {
			text.WriteString(reasoning.Text)
		}
	}
	return text.String()
}

// JoinText returns the text parts as paragraphs.
func JoinText(parts []llms.ContentPart) string {
	texts := make([]string, 0, 4)
	for _, part := range parts {
		if text, ok := part.(llms.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

// FailurePrefix starts the content of a tool result that reports a failure.
const FailurePrefix = "Error: "

// Reasoning is a model's thinking, as a content part. Its text is empty where
// the maker gives only a signature.
type Reasoning struct {
	llms.TextContent
	// Maker is the "provider|model" that made it. No other model is sent it.
	Maker string
	// Opaque is whatever the maker needs back unchanged, such as a signature.
	Opaque json.RawMessage
}

// Usage counts one request's tokens. Input includes Cached and CacheWritten.
type Usage struct {
	Input, Output        int
	Cached, CacheWritten int
	// Cost is in US dollars, and zero where the price is unknown.
	Cost float64
}
