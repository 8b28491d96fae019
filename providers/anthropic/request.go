package anthropic

import (
	"cmp"
	"hash/crc32"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tmc/langchaingo/llms"

	"freegent/providers/internal/history"
	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

type body struct {
	Model        string            `json:"model"`
	MaxTokens    int               `json:"max_tokens"`
	System       []block           `json:"system,omitzero"`
	Tools        []tool            `json:"tools,omitzero"`
	Messages     []message         `json:"messages"`
	Thinking     thinking          `json:"thinking,omitzero"`
	OutputConfig map[string]string `json:"output_config,omitzero"`
	Stream       bool              `json:"stream"`
}

type tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitzero"`
	InputSchema jsontext.Value `json:"input_schema"`
}

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type         string         `json:"type"`
	Text         string         `json:"text,omitzero"`
	Thinking     *string        `json:"thinking,omitzero"`
	Signature    *string        `json:"signature,omitzero"`
	Data         string         `json:"data,omitzero"`
	Source       *imageSource   `json:"source,omitzero"`
	ID           string         `json:"id,omitzero"`
	Name         string         `json:"name,omitzero"`
	Input        jsontext.Value `json:"input,omitzero"`
	ToolUseID    string         `json:"tool_use_id,omitzero"`
	Content      []block        `json:"content,omitzero"`
	IsError      bool           `json:"is_error,omitzero"`
	CacheControl jsontext.Value `json:"cache_control,omitzero"`
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type,omitzero"`
	Data      []byte `json:"data,omitzero"`
	URL       string `json:"url,omitzero"`
}

// newBody also returns the checksum of the conversation, for the thinking that will follow it.
func newBody(endpoint wire.Endpoint, request wire.Request, past history.History, quirks transport.Quirks) (*body, uint32) {
	b := &body{Model: endpoint.Model, Stream: true, MaxTokens: replyLimit(endpoint, request, past, quirks)}
	replay := b.setThinking(endpoint, request.Effort, past, quirks)
	w := writer{replay: replay, messages: make([]message, 0, 2*len(past.Messages))}
	if strings.TrimSpace(past.System) != "" {
		b.System = []block{w.text(past.System)}
	}
	for _, function := range history.Functions(request.Tools) {
		b.Tools = append(b.Tools, tool{function.Name, function.Description, function.Parameters})
		w.sum(function.Name, function.Description, string(function.Parameters))
	}
	for _, said := range past.Messages {
		w.add(said)
	}
	if b.Messages = w.messages; !quirks.Has(noCaching) {
		b.markCache()
	}
	return b, w.prefix
}

// replyLimit is as long as the model can write, within what the window has left.
func replyLimit(endpoint wire.Endpoint, request wire.Request, past history.History, quirks transport.Quirks) int {
	const unknownLimit, leastLimit = 32000, 4096
	limit := cmp.Or(endpoint.MaxOutput, unknownLimit)
	if endpoint.Window > 0 {
		limit = min(limit, max(endpoint.Window-past.TextBytes/3, 2*leastBudget))
	}
	if quirks.Has(shortReplies) {
		limit = min(limit, leastLimit)
	}
	return min(limit, cmp.Or(request.MaxTokens, limit))
}

// markCache marks the end of the instructions, the end of this request, and
// the end of the one before, which may lie too far back for the server to find.
func (b *body) markCache() {
	mark := func(blocks []block) { blocks[len(blocks)-1].CacheControl = jsontext.Value(`{"type":"ephemeral"}`) }
	if b.System != nil {
		mark(b.System)
	}
	last := len(b.Messages) - 1
	mark(b.Messages[last].Content)
	if last >= 2 && b.Messages[last-2].Role == "user" {
		mark(b.Messages[last-2].Content)
	}
}

// writer turns a history into messages whose roles alternate.
type writer struct {
	replay   replay
	messages []message
	// prefix is the checksum of what has been written.
	prefix  uint32
	scratch []byte
}

func (w *writer) sum(texts ...string) {
	for _, text := range texts {
		w.scratch = append(append(w.scratch[:0], text...), 0)
		w.prefix = crc32.Update(w.prefix, crc32.IEEETable, w.scratch)
	}
}

func (w *writer) add(said history.Message) {
	before := w.prefix
	blocks := make([]block, 0, len(said.Parts))
	for _, part := range said.Parts {
		if reasoning, ok := part.(wire.Reasoning); !ok {
			blocks = append(blocks, w.block(part))
		} else if thought, ok := w.replay.block(reasoning, before); ok {
			blocks = append(blocks, thought)
		}
	}
	if !said.Assistant {
		w.append("user", blocks...)
		return
	}
	w.append("assistant", blocks...)
	for _, result := range said.Results {
		content := []block{w.text(result.Text)}
		for _, image := range result.Images {
			content = append(content, w.block(image))
		}
		failed := strings.HasPrefix(result.Text, wire.FailurePrefix)
		w.append("user", block{Type: "tool_result", ToolUseID: plainID(result.CallID), Content: content, IsError: failed})
	}
}

func (w *writer) append(role string, blocks ...block) {
	if last := len(w.messages) - 1; last >= 0 && w.messages[last].Role == role {
		w.messages[last].Content = append(w.messages[last].Content, blocks...)
	} else {
		w.messages = append(w.messages, message{role, blocks})
	}
}

func (w *writer) text(text string) block {
	w.sum(text)
	return block{Type: "text", Text: text}
}

func (w *writer) block(part llms.ContentPart) block {
	switch part := part.(type) {
	case llms.ToolCall:
		w.sum(part.ID, part.FunctionCall.Arguments)
		return block{Type: "tool_use", ID: plainID(part.ID), Name: part.FunctionCall.Name, Input: jsontext.Value(part.FunctionCall.Arguments)}
	case llms.BinaryContent:
		w.sum(part.MIMEType)
		return block{Type: "image", Source: &imageSource{Type: "base64", MediaType: part.MIMEType, Data: part.Data}}
	case llms.ImageURLContent:
		w.sum(part.URL)
		return block{Type: "image", Source: &imageSource{Type: "url", URL: part.URL}}
	}
	return w.text(wire.JoinText([]llms.ContentPart{part}))
}

// plainID replaces another vendor's id, such as "functions.read:0".
func plainID(id string) string {
	if history.IsPlain(id) {
		return id
	}
	return "toolu_" + history.ShortID(id)
}
