package contract

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tmc/langchaingo/llms"

	"freegent/providers/anthropic"
	"freegent/providers/chat"
	"freegent/providers/mockmodel"
	"freegent/providers/ollama"
	"freegent/providers/responses"
	"freegent/providers/wire"
)

const key = "sk-test-0123456789abcdef"

// format is a client, and the service that the mock plays for it.
type format struct {
	name, model string
	vendor      mockmodel.Vendor
	new         func(wire.Endpoint) llms.Model
	list        func(context.Context, wire.Endpoint) ([]wire.Listed, error)
}

var formats = []format{
	{"chat", "qwen3", "", chat.New, chat.List},
	{"responses", "gpt-5", "", responses.New, chat.List},
	{"anthropic", "claude-haiku-4-5", "", anthropic.New, anthropic.List},
	{"ollama", "qwen3", "", ollama.New, ollama.List},
}

// dialects are the services that have rules of their own.
var dialects = []format{
	{"anthropic", "claude-opus-5", "", anthropic.New, anthropic.List},
	{"deepseek", "deepseek-reasoner", mockmodel.DeepSeek, chat.New, chat.List},
	{"google", "gemini-3-pro", mockmodel.Gemini, chat.New, chat.List},
	{"groq", "gpt-oss", mockmodel.Groq, chat.New, chat.List},
	{"mistral", "devstral", mockmodel.Mistral, chat.New, chat.List},
	{"openrouter", "anthropic/claude", mockmodel.OpenRouter, chat.New, chat.List},
}

func (f format) endpoint(url string) wire.Endpoint {
	return wire.Endpoint{Provider: f.name, Model: f.model, URL: url, Key: key, Reasons: true}
}

// talk is one conversation with one model.
type talk struct {
	*testing.T
	format
	server  *mockmodel.Server
	client  llms.Model
	request wire.Request
}

func each(t *testing.T, formats []format, test func(t *talk)) {
	for _, f := range formats {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			server := mockmodel.Start(t).Imitate(f.vendor).RequireKey(key)
			test(&talk{t, f, server, f.new(f.endpoint(server.URL)), opening()})
		})
	}
}

func opening() wire.Request {
	schema := json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"mode":{"const":"text"}},"additionalProperties":false}`)
	return wire.Request{
		Messages: []llms.MessageContent{llms.TextParts(llms.ChatMessageTypeSystem, "Be brief."), user("Fix it.")},
		Tools:    []llms.Tool{{Type: "function", Function: &llms.FunctionDefinition{Name: "read", Description: "Reads.", Parameters: schema}}},
		CacheKey: "session-1",
	}
}

func user(text string) llms.MessageContent { return llms.TextParts(llms.ChatMessageTypeHuman, text) }

func assistant(parts ...llms.ContentPart) llms.MessageContent {
	return llms.MessageContent{Role: llms.ChatMessageTypeAI, Parts: parts}
}

func call(id, name, arguments string) llms.ToolCall {
	return llms.ToolCall{ID: id, Type: "function", FunctionCall: &llms.FunctionCall{Name: name, Arguments: arguments}}
}

func result(id, text string, images ...llms.ContentPart) llms.MessageContent {
	parts := []llms.ContentPart{llms.ToolCallResponse{ToolCallID: id, Name: "read", Content: text}}
	return llms.MessageContent{Role: llms.ChatMessageTypeTool, Parts: append(parts, images...)}
}

var picture = llms.BinaryContent{MIMEType: "image/png", Data: []byte("\x89PNG\r\n")}

// answered returns the reply as messages, with a result for each call.
func answered(reply wire.Reply) []llms.MessageContent {
	messages := []llms.MessageContent{assistant(reply.Parts...)}
	for _, call := range reply.Calls() {
		messages = append(messages, result(call.ID, "contents"))
	}
	return messages
}

func (t *talk) say(messages ...llms.MessageContent) {
	t.request.Messages = append(t.request.Messages, messages...)
}

// step has the server give a reply, and adds that to the conversation.
func (t *talk) step(scripted mockmodel.Reply) wire.Reply {
	t.Helper()
	t.server.Add(scripted)
	reply, err := wire.Generate(t.Context(), t.client, t.request)
	if err != nil {
		t.Fatal(err)
	}
	t.say(answered(reply)...)
	return reply
}

// fails makes a request that must fail in this way.
func (t *talk) fails(kind wire.Kind, phrase string) wire.Error {
	t.Helper()
	reply, err := wire.Generate(t.Context(), t.client, t.request)
	failure, ok := errors.AsType[*wire.Error](err)
	if !ok || failure.Kind != kind || !strings.Contains(failure.Message, phrase) || len(reply.Parts) > 0 {
		t.Fatalf("got %+v and %#v, want a failure of kind %s that says %q", reply, err, kind, phrase)
	}
	if strings.Contains(failure.Message, key) || strings.Contains(failure.Message, "\n") {
		t.Errorf("the message is not one line without the key: %q", failure.Message)
	}
	return *failure
}

func (t *talk) sent() mockmodel.Request {
	requests := t.server.Requests()
	return requests[len(requests)-1]
}

func (t *talk) wantInBody(parts ...string) {
	t.Helper()
	body := string(t.sent().Body)
	if slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(body, part) }) {
		t.Errorf("want each of %q in %s", parts, body)
	}
}

func want[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %#v, want %#v", what, got, want)
	}
}

// outline spells out a reply's calls.
func outline(reply wire.Reply) string {
	var calls []string
	for _, call := range reply.Calls() {
		calls = append(calls, call.FunctionCall.Name+call.FunctionCall.Arguments)
	}
	return strings.Join(calls, " ")
}
