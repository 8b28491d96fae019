// Package ollama speaks Ollama's own API. Its Chat Completions cannot set the
// context window, and cut a longer prompt without saying so.
package ollama

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tmc/langchaingo/llms"

	"freegent/providers/internal/history"
	"freegent/providers/internal/inline"
	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

// DefaultWindow is the most context that is asked for unless the user or the
// Modelfile says more. Ollama takes the memory for all of it at once.
const DefaultWindow = 32768

const noThinking transport.Quirks = 1

// New returns the endpoint's model.
func New(endpoint wire.Endpoint) llms.Model {
	return newClient(endpoint).Model(transport.Format{
		Path:     "/api/chat",
		Symptoms: []transport.Symptom{{Quirk: noThinking, Phrases: []string{"think"}}},
		Prepare: func(request wire.Request, past history.History, quirks transport.Quirks) (any, transport.Parser) {
			draft := wire.NewDraft(endpoint.Name(), request)
			return newBody(endpoint, request, past, quirks), &parser{draft: draft, text: inline.New(draft, request.Tools)}
		},
	})
}

func newClient(endpoint wire.Endpoint) transport.Client {
	client := transport.Bearer(endpoint)
	client.Rooted = true
	return client
}

type body struct {
	Model    string         `json:"model"`
	Tools    []history.Tool `json:"tools,omitzero"`
	Messages []message      `json:"messages"`
	Think    any            `json:"think,omitzero"`
	Options  struct {
		NumCtx     int `json:"num_ctx"`
		NumPredict int `json:"num_predict,omitzero"`
	} `json:"options"`
	Stream bool `json:"stream"`
	// With both of these false, a full window is an error or the reply's end, not a silent loss.
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
}

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	Thinking   string     `json:"thinking,omitzero"`
	Images     [][]byte   `json:"images,omitzero"`
	ToolCalls  []toolCall `json:"tool_calls,omitzero"`
	ToolName   string     `json:"tool_name,omitzero"`
	ToolCallID string     `json:"tool_call_id,omitzero"`
}

type toolCall struct {
	ID       string   `json:"id"`
	Function function `json:"function"`
}

type function struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
}

func newBody(endpoint wire.Endpoint, request wire.Request, past history.History, quirks transport.Quirks) *body {
	b := &body{Model: endpoint.Model, Stream: true}
	b.Options.NumCtx, b.Options.NumPredict = cmp.Or(endpoint.Window, DefaultWindow), request.MaxTokens
	for _, function := range history.Functions(request.Tools) {
		b.Tools = append(b.Tools, history.Tool{Type: "function", Function: function})
	}
	if request.Effort != "" && !quirks.Has(noThinking) {
		b.Think = request.Effort != "off"
		// This family takes levels, and cannot stop thinking.
		if strings.Contains(endpoint.Model, "gpt-oss") {
			b.Think = strings.Replace(request.Effort, "off", "low", 1)
		}
	}
	if past.System != "" {
		b.Messages = append(b.Messages, message{Role: "system", Content: past.System})
	}
	for _, said := range past.Messages {
		b.Messages = append(b.Messages, newMessage(said))
		for _, result := range said.Results {
			b.Messages = append(b.Messages, message{Role: "tool", Content: result.Text, ToolName: result.Name, ToolCallID: result.CallID})
		}
		if images, found := said.ResultImages(); found {
			b.Messages = append(b.Messages, newMessage(images))
		}
	}
	return b
}

func newMessage(said history.Message) message {
	m := message{Role: "user", Content: wire.JoinText(said.Parts)}
	if said.Assistant {
		m.Role, m.Thinking = "assistant", wire.Reply{Parts: said.Parts}.Reasoning()
	}
	for _, part := range said.Parts {
		switch part := part.(type) {
		case llms.BinaryContent:
			m.Images = append(m.Images, part.Data)
		case llms.ImageURLContent:
			// Ollama fetches nothing.
			m.Content += "\n[An image at " + part.URL + "]"
		case llms.ToolCall:
			m.ToolCalls = append(m.ToolCalls, toolCall{part.ID, function{part.FunctionCall.Name, jsontext.Value(part.FunctionCall.Arguments)}})
		}
	}
	return m
}
