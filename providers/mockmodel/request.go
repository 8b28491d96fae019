package mockmodel

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// Request is a request for a reply, in a form that is the same for all formats.
type Request struct {
	// Number counts the server's requests from 1.
	Number int
	// Format is chat, responses, anthropic or ollama.
	Format string
	Model  string
	Key    string
	System string
	// Messages does not include the system message. Each tool result is a message.
	Messages []Message
	// Tools names the tools on offer.
	Tools []string
	// Effort is as the format spells it, or empty.
	Effort    string
	MaxTokens int
	Header    http.Header
	Body      []byte

	streamed bool
	// window is the context window that the request asks for.
	window int
}

// Message is one message of a request.
type Message struct {
	// Role is user, assistant or tool.
	Role      string
	Text      string
	Reasoning string
	Calls     []ToolCall
	// CallID is the call that a tool message answers.
	CallID string
	Images int
}

// ToolCall is a call in an assistant message.
type ToolCall struct{ ID, Name, Arguments string }

// Last returns the last message.
func (r Request) Last() Message {
	if len(r.Messages) == 0 {
		return Message{}
	}
	return r.Messages[len(r.Messages)-1]
}

// Texts returns the text of each message with this role.
func (r Request) Texts(role string) []string {
	var texts []string
	for _, message := range r.Messages {
		if message.Role == role {
			texts = append(texts, message.Text)
		}
	}
	return texts
}

// Contains reports whether the system prompt or any message's text contains text.
func (r Request) Contains(text string) bool {
	return strings.Contains(r.System, text) ||
		slices.ContainsFunc(r.Messages, func(m Message) bool { return strings.Contains(m.Text, text) })
}

// Extends reports whether r starts with all of an earlier request, unchanged.
func (r Request) Extends(earlier Request) bool {
	same := func(a, b Message) bool {
		return a.Role == b.Role && a.Text == b.Text && a.Reasoning == b.Reasoning &&
			a.CallID == b.CallID && a.Images == b.Images && slices.Equal(a.Calls, b.Calls)
	}
	return r.System == earlier.System && slices.Equal(r.Tools, earlier.Tools) &&
		len(r.Messages) >= len(earlier.Messages) &&
		slices.EqualFunc(r.Messages[:len(earlier.Messages)], earlier.Messages, same)
}

// Tokens is the request's size as the server counts it: four bytes a token,
// and a flat rate for each message, image and tool.
func (r Request) Tokens() int {
	bytes, tokens := len(r.System), 80*len(r.Tools)
	for _, message := range r.Messages {
		tokens += 4 + 1000*message.Images
		bytes += len(message.Text) + len(message.Reasoning)
		for _, call := range message.Calls {
			bytes += len(call.Name) + len(call.Arguments)
		}
	}
	return tokens + bytes/4
}

// checkPairs holds the rule of all hosted services: each call is answered
// once, directly after its message, and nothing else is answered.
func checkPairs(messages []Message) error {
	var open []string
	for i, message := range messages {
		if message.Role == "tool" {
			at := slices.Index(open, message.CallID)
			if at < 0 {
				return fmt.Errorf("messages.%d: tool result %q answers no preceding tool call", i, message.CallID)
			}
			open = slices.Delete(open, at, at+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, call := range message.Calls {
			open = append(open, call.ID)
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("tool calls were found without results immediately after: %s", strings.Join(open, ", "))
	}
	return nil
}

// isIdentifier reports whether text has 1 to limit letters, digits, hyphens and underscores.
func isIdentifier(text string, limit int) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	return text != "" && len(text) <= limit && strings.Trim(text, allowed) == ""
}
