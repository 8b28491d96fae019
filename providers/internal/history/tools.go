package history

import (
	"encoding/json"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tmc/langchaingo/llms"
)

// Function is a tool, under the names that most formats give its fields.
type Function struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitempty"`
	Parameters  jsontext.Value `json:"parameters"`
}

// Tool is a function as Chat Completions and Ollama take it.
type Tool struct {
	Type     string   `json:"type"`
	Function Function `json:"function"`
}

// Functions returns the tools, each with a schema.
func Functions(tools []llms.Tool) []Function {
	functions := make([]Function, 0, len(tools))
	for _, tool := range tools {
		if tool.Function == nil {
			continue
		}
		schema, isRaw := tool.Function.Parameters.(json.RawMessage)
		if !isRaw {
			// A value that cannot be encoded describes nothing, like none at all.
			schema, _ = json.Marshal(tool.Function.Parameters)
		}
		if jsontext.Value(schema).Kind() != '{' {
			schema = json.RawMessage(`{"type":"object","properties":{}}`)
		}
		functions = append(functions, Function{tool.Function.Name, tool.Function.Description, jsontext.Value(schema)})
	}
	return functions
}

// ImageURL returns the address of an image part: its own, or its data as one.
func ImageURL(part llms.ContentPart) (address string, isImage bool) {
	switch image := part.(type) {
	case llms.BinaryContent:
		return image.String(), true
	case llms.ImageURLContent:
		return image.URL, true
	}
	return "", false
}
