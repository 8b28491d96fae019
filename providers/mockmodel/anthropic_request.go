package mockmodel

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

type anthropicFormat struct{}

type anthropicRequest struct {
	Model     string         `json:"model"`
	MaxTokens int            `json:"max_tokens"`
	System    jsontext.Value `json:"system"`
	Tools     []struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		InputSchema jsontext.Value `json:"input_schema"`
	} `json:"tools"`
	Messages []struct {
		Role    string         `json:"role"`
		Content jsontext.Value `json:"content"`
	} `json:"messages"`
	Thinking struct {
		Type         string `json:"type"`
		Display      string `json:"display"`
		BudgetTokens int    `json:"budget_tokens"`
	} `json:"thinking"`
	OutputConfig struct {
		Effort string `json:"effort"`
	} `json:"output_config"`
	Temperature float64 `json:"temperature"`
	Stream      bool    `json:"stream"`
}

// anthropicFields lists what each kind of block may have, apart from its type.
func anthropicFields(kind string) []string {
	return strings.Fields(map[string]string{
		"text": "text cache_control", "image": "source cache_control", "thinking": "thinking signature", "redacted_thinking": "data",
		"tool_use": "id name input cache_control", "tool_result": "tool_use_id content is_error cache_control",
	}[kind])
}

func (anthropicFormat) parse(request *Request) error {
	request.Format = "anthropic"
	var body anthropicRequest
	if err := decode(request.Body, &body); err != nil {
		return err
	}
	request.Model, request.streamed, request.MaxTokens = body.Model, body.Stream, body.MaxTokens
	request.Effort = cmp.Or(body.OutputConfig.Effort, body.Thinking.Type)
	for _, tool := range body.Tools {
		if !isIdentifier(tool.Name, 128) || gjson.GetBytes(tool.InputSchema, "type").Str != "object" {
			return fmt.Errorf("tools: %q needs a plain name and an input_schema of type object", tool.Name)
		}
		request.Tools = append(request.Tools, tool.Name)
	}
	reader := anthropicReader{request: request}
	var system Message
	for _, block := range gjson.ParseBytes(body.System).Array() {
		if err := reader.read(&system, block); err != nil {
			return fmt.Errorf("system: %w", err)
		}
	}
	request.System = system.Text
	for i, message := range body.Messages {
		if err := reader.message(message.Role, gjson.ParseBytes(message.Content).Array()); err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
	}

	thinking, inToolTurn := body.Thinking, request.Last().Role == "tool"
	switch {
	case request.Header.Get("Anthropic-Version") == "":
		return errors.New("anthropic-version: header is required")
	case body.Model == "" || body.MaxTokens < 1 || len(body.Messages) == 0:
		return errors.New("model, max_tokens and messages are required")
	case request.Last().Role == "assistant":
		return errors.New("this model does not support assistant message prefill")
	case reader.cacheMarks > 4:
		return errors.New("a maximum of 4 blocks with cache_control may be provided")
	case thinking.Type == "disabled" && body.Model == "claude-sonnet-5-5":
		return errors.New(`to turn thinking off on this model, send "thinking": {"type": "between_tools"}`)
	case thinking.Type == "disabled" && body.Model == "claude-opus-5-5",
		thinking.Type == "between_tools" && body.Model != "claude-sonnet-5-5",
		thinking.Type == "enabled" && (strings.Contains(body.Model, "opus-5") || strings.Contains(body.Model, "sonnet-5")):
		return fmt.Errorf(`"thinking.type.%s" is not supported for this model. Use "thinking.type.adaptive" and "output_config.effort"`, thinking.Type)
	case thinking.Type == "adaptive" && strings.Contains(body.Model, "haiku-4-5"):
		return errors.New("adaptive thinking is not supported on this model")
	case thinking.Type == "enabled" && (thinking.BudgetTokens < 1024 || thinking.BudgetTokens >= body.MaxTokens):
		return errors.New("thinking.budget_tokens must be at least 1024 and less than max_tokens")
	case thinking.Type == "enabled" && inToolTurn && !reader.turnOpensThinking:
		return errors.New("expected `thinking` or `redacted_thinking`, but found `tool_use`")
	case thinking.Type == "disabled" && inToolTurn && reader.turnOpensThinking:
		return errors.New("when thinking is disabled, an `assistant` message in the final position cannot contain `thinking`")
	}
	return checkPairs(request.Messages)
}

// anthropicReader adds messages to a request, and gathers what the rules for the whole need.
type anthropicReader struct {
	request           *Request
	cacheMarks        int
	callIDs           map[string]bool
	turnOpensThinking bool
}

func (r *anthropicReader) message(role string, blocks []gjson.Result) error {
	if len(blocks) == 0 || (role != "user" && role != "assistant") {
		return errors.New("a message needs the role user or assistant, and non-empty content")
	}
	if role == "assistant" && r.request.Last().Role != "tool" {
		r.turnOpensThinking = strings.HasSuffix(blocks[0].Get("type").Str, "thinking")
	}
	message := Message{Role: role}
	for _, block := range blocks {
		// The user's texts stay apart, so that a message added later changes none before it.
		if role == "user" && message.Text != "" && block.Get("type").Str != "image" {
			r.request.Messages, message = append(r.request.Messages, message), Message{Role: role}
		}
		if err := r.read(&message, block); err != nil {
			return err
		}
	}
	if role == "assistant" || message.Text != "" || message.Images > 0 {
		r.request.Messages = append(r.request.Messages, message)
	}
	return nil
}

func (r *anthropicReader) read(message *Message, block gjson.Result) error {
	kind, text := block.Get("type").Str, block.Get("text").Str
	if block.Type == gjson.String {
		kind, text = "text", block.Str
	}
	for field := range block.Map() {
		if field != "type" && !slices.Contains(anthropicFields(kind), field) {
			return fmt.Errorf("%s.%s: extra inputs are not permitted", kind, field)
		} else if field == "cache_control" {
			r.cacheMarks++
		}
	}
	switch kind {
	case "text":
		if strings.TrimSpace(text) == "" {
			return errors.New("text content blocks must contain non-whitespace text")
		}
		message.Text += text
	case "image":
		if source := block.Get("source"); source.Get("url").Str == "" && (source.Get("data").Str == "" ||
			!slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, source.Get("media_type").Str)) {
			return errors.New("image.source: invalid")
		}
		message.Images++
	case "thinking", "redacted_thinking":
		thought := block.Get("thinking").Str
		if cmp.Or(block.Get("signature").Str, block.Get("data").Str) != r.request.signThinking(thought) {
			return errors.New("invalid `signature` in `thinking` block")
		}
		message.Reasoning += thought
	case "tool_use":
		return r.call(message, ToolCall{block.Get("id").Str, block.Get("name").Str, block.Get("input").Raw})
	case "tool_result":
		result := Message{Role: "tool", CallID: block.Get("tool_use_id").Str}
		for _, inner := range block.Get("content").Array() {
			if err := r.read(&result, inner); err != nil {
				return err
			}
		}
		r.request.Messages = append(r.request.Messages, result)
	default:
		return fmt.Errorf("unknown block type %q", kind)
	}
	return nil
}

func (r *anthropicReader) call(message *Message, call ToolCall) error {
	switch {
	case !isIdentifier(call.ID, 256) || r.callIDs[call.ID]:
		return fmt.Errorf("tool_use.id %q must be unique and match ^[a-zA-Z0-9_-]+$", call.ID)
	case call.Name == "" || !strings.HasPrefix(call.Arguments, "{"):
		return errors.New("tool_use needs a name, and a dictionary as its input")
	case r.callIDs == nil:
		r.callIDs = map[string]bool{}
	}
	r.callIDs[call.ID], message.Calls = true, append(message.Calls, call)
	return nil
}

// signThinking signs thinking that follows the request's messages. Like the newest
// models, one named claude-opus-5 binds it to the conversation before it.
func (r Request) signThinking(thought string) string {
	if strings.Contains(r.Model, "claude-opus-5") {
		thought += r.System + strings.Join(slices.Concat(r.Tools, r.Texts("user"), r.Texts("tool")), "\x00")
	}
	return sign(r.Model, thought)
}
