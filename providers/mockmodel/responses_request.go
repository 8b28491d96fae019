package mockmodel

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

// responsesFormat words its errors as Chat Completions does.
type responsesFormat struct{ chatFormat }

type responsesRequest struct {
	Model        string `json:"model"`
	Instructions string `json:"instructions"`
	Tools        []struct {
		Type string `json:"type"`
		function
	} `json:"tools"`
	Input     []responsesItem `json:"input"`
	Reasoning struct {
		Effort  string `json:"effort"`
		Summary string `json:"summary"`
	} `json:"reasoning"`
	Include         []string `json:"include"`
	MaxOutputTokens int      `json:"max_output_tokens"`
	PromptCacheKey  string   `json:"prompt_cache_key"`
	Store           bool     `json:"store"`
	Stream          bool     `json:"stream"`
}

type responsesItem struct {
	Type             string         `json:"type"`
	ID               string         `json:"id"`
	Role             string         `json:"role"`
	Status           string         `json:"status"`
	Phase            string         `json:"phase"`
	Content          jsontext.Value `json:"content"`
	Summary          jsontext.Value `json:"summary"`
	EncryptedContent string         `json:"encrypted_content"`
	CallID           string         `json:"call_id"`
	Name             string         `json:"name"`
	Arguments        string         `json:"arguments"`
	Output           jsontext.Value `json:"output"`
}

func (responsesFormat) parse(request *Request) error {
	request.Format = "responses"
	var body responsesRequest
	if err := decode(request.Body, &body); err != nil {
		return err
	}
	request.Model, request.streamed, request.MaxTokens = body.Model, body.Stream, body.MaxOutputTokens
	request.System, request.Effort = body.Instructions, body.Reasoning.Effort
	for _, tool := range body.Tools {
		if tool.Type != "function" || !isIdentifier(tool.Name, 64) {
			return fmt.Errorf("tools: invalid function %q", tool.Name)
		}
		request.Tools = append(request.Tools, tool.Name)
	}
	for i, item := range body.Input {
		if item.Type == "reasoning" && (i+1 == len(body.Input) || body.Input[i+1].ID == "") {
			return fmt.Errorf("item '%s' of type 'reasoning' was provided without its required following item", item.ID)
		}
		if err := item.addTo(request); err != nil {
			return fmt.Errorf("input[%d]: %w", i, err)
		}
	}
	switch {
	case body.Model == "" || len(body.Input) == 0:
		return errors.New("model and input are required")
	case body.MaxOutputTokens != 0 && body.MaxOutputTokens < 16:
		return errors.New("max_output_tokens: expected a value >= 16")
	case len(body.PromptCacheKey) > 64:
		return errors.New("prompt_cache_key: string too long")
	}
	return checkPairs(request.Messages)
}

// addTo joins the assistant's consecutive items into one message.
func (item responsesItem) addTo(request *Request) error {
	role := "assistant"
	if item.Type == "function_call_output" {
		role = "tool"
	} else if item.Role != "" {
		role = item.Role
	}
	if role != "assistant" || request.Last().Role != role {
		request.Messages = append(request.Messages, Message{Role: role})
	}
	message := &request.Messages[len(request.Messages)-1]
	switch item.Type {
	case "message", "":
		return readContent(message, item.Content)
	case "function_call_output":
		message.CallID = item.CallID
		return readContent(message, item.Output)
	case "function_call":
		if item.CallID == "" || len(item.CallID) > 64 || !isIdentifier(item.Name, 64) || item.Arguments == "" {
			return errors.New("function_call needs a call_id of up to 64 characters, a plain name and arguments")
		}
		if item.ID != "" && !strings.HasPrefix(item.ID, "fc") {
			return fmt.Errorf("invalid id %q: expected one that begins with 'fc'", item.ID)
		}
		message.Calls = append(message.Calls, ToolCall{item.CallID, item.Name, item.Arguments})
	case "reasoning":
		if item.Summary.Kind() != '[' || item.Status != "" {
			return errors.New("a reasoning item needs a summary, and takes no status")
		}
		if item.EncryptedContent != sign(request.Model, item.ID) {
			return fmt.Errorf("the encrypted content for item %s could not be verified", item.ID)
		}
		message.Reasoning += gjson.GetBytes(item.Summary, "0.text").Str
	default:
		return fmt.Errorf("unknown type %q", item.Type)
	}
	return nil
}

func readContent(message *Message, content jsontext.Value) error {
	textType := "input_text"
	if message.Role == "assistant" {
		textType = "output_text"
	}
	parts := gjson.ParseBytes(content).Array()
	if len(parts) == 0 {
		return errors.New("content is required")
	}
	for _, part := range parts {
		switch kind := part.Get("type").Str; {
		case part.Type == gjson.String:
			message.Text += part.Str
		case kind == textType:
			message.Text += part.Get("text").Str
		case kind == "input_image" && isImageURL(part.Get("image_url").Str):
			message.Images++
		default:
			return fmt.Errorf("invalid content type %q for role %s", kind, message.Role)
		}
	}
	return nil
}
