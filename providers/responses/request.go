package responses

import (
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tmc/langchaingo/llms"

	"freegent/providers/internal/history"
	"freegent/providers/internal/transport"
	"freegent/providers/wire"
)

type body struct {
	Model           string    `json:"model"`
	Instructions    string    `json:"instructions,omitzero"`
	Tools           []tool    `json:"tools,omitzero"`
	Input           []any     `json:"input"`
	Reasoning       reasoning `json:"reasoning,omitzero"`
	Include         []string  `json:"include,omitzero"`
	MaxOutputTokens int       `json:"max_output_tokens,omitzero"`
	PromptCacheKey  string    `json:"prompt_cache_key,omitzero"`
	Store           bool      `json:"store"`
	Stream          bool      `json:"stream"`
}

type reasoning struct {
	Effort  string `json:"effort,omitzero"`
	Summary string `json:"summary,omitzero"`
}

type tool struct {
	Type string `json:"type"`
	history.Function
	// Strict is on unless it is turned off, and makes every argument required.
	Strict bool `json:"strict"`
}

type item struct {
	Type      string `json:"type"`
	ID        string `json:"id,omitzero"`
	Role      string `json:"role,omitzero"`
	Status    string `json:"status,omitzero"`
	Phase     string `json:"phase,omitzero"`
	Content   any    `json:"content,omitzero"`
	CallID    string `json:"call_id,omitzero"`
	Name      string `json:"name,omitzero"`
	Arguments string `json:"arguments,omitzero"`
	Output    any    `json:"output,omitzero"`
}

type content struct {
	Type        string         `json:"type"`
	Text        string         `json:"text,omitzero"`
	ImageURL    string         `json:"image_url,omitzero"`
	Detail      string         `json:"detail,omitzero"`
	Annotations jsontext.Value `json:"annotations,omitzero"`
}

// keepsake is the Opaque of this format's reasoning: either a reasoning item,
// or the marks of the item that comes next. The server knows by the id that
// reasoning is followed by what it led to.
type keepsake struct {
	Item      json.RawMessage `json:"item,omitempty"`
	NextID    string          `json:"next_id,omitempty"`
	NextPhase string          `json:"next_phase,omitempty"`
}

func newBody(endpoint wire.Endpoint, request wire.Request, past history.History, quirks transport.Quirks) *body {
	const leastOutput, longestCacheKey = 16, 64
	b := &body{Model: endpoint.Model, Instructions: past.System, Stream: true}
	for _, function := range history.Functions(request.Tools) {
		b.Tools = append(b.Tools, tool{Type: "function", Function: function})
	}
	for _, said := range past.Messages {
		if said.Assistant {
			b.addAssistant(said)
		} else {
			b.Input = append(b.Input, &item{Type: "message", Role: "user", Content: inputContent(said.Parts)})
		}
	}
	if request.MaxTokens > 0 {
		b.MaxOutputTokens = max(request.MaxTokens, leastOutput)
	}
	if !quirks.Has(noCaching) {
		if b.PromptCacheKey = request.CacheKey; len(b.PromptCacheKey) > longestCacheKey {
			b.PromptCacheKey = history.ShortID(request.CacheKey)
		}
	}
	if !quirks.Has(noEncryption) {
		b.Include = []string{"reasoning.encrypted_content"}
	}
	if !quirks.Has(noEffort) {
		b.Reasoning.Effort = endpoint.Level(request.Effort)
		if !quirks.Has(noSummary) && request.Effort != "off" && (endpoint.Reasons || request.Effort != "") {
			b.Reasoning.Summary = "auto"
		}
	}
	return b
}

func (b *body) addAssistant(said history.Message) {
	var kept keepsake
	for _, part := range said.Parts {
		next := &item{ID: kept.NextID}
		switch part := part.(type) {
		case wire.Reasoning:
			if kept = (keepsake{}); json.Unmarshal(part.Opaque, &kept) == nil && kept.Item != nil {
				b.Input = append(b.Input, jsontext.Value(kept.Item))
			}
			continue
		case llms.TextContent:
			next.Type, next.Role, next.Phase, next.Content = "message", "assistant", kept.NextPhase, part.Text
			if next.ID != "" {
				next.Status, next.Content = "completed", []content{{Type: "output_text", Text: part.Text, Annotations: jsontext.Value("[]")}}
			}
		case llms.ToolCall:
			next.Type, next.CallID, next.Name, next.Arguments = "function_call", part.ID, part.FunctionCall.Name, part.FunctionCall.Arguments
		}
		b.Input, kept = append(b.Input, next), keepsake{}
	}
	for _, result := range said.Results {
		output := &item{Type: "function_call_output", CallID: result.CallID, Output: result.Text}
		if len(result.Images) > 0 {
			output.Output = inputContent(append(history.UserText(result.Text).Parts, result.Images...))
		}
		b.Input = append(b.Input, output)
	}
}

func inputContent(parts []llms.ContentPart) []content {
	contents := make([]content, 0, len(parts))
	for _, part := range parts {
		if address, isImage := history.ImageURL(part); isImage {
			contents = append(contents, content{Type: "input_image", ImageURL: address, Detail: "auto"})
		} else if text, isText := part.(llms.TextContent); isText {
			contents = append(contents, content{Type: "input_text", Text: text.Text})
		}
	}
	return contents
}
