package history

import (
	"crypto/sha256"
	"encoding/base32"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tmc/langchaingo/llms"
)

// The longest id and name that OpenAI takes, whose limits are the tightest.
const maxID, maxName = 40, 64

// acceptable returns a call that servers take back, whatever the model wrote.
func acceptable(call llms.ToolCall) llms.ToolCall {
	if call.ID == "" || len(call.ID) > maxID {
		call.ID = "call_" + ShortID(call.ID)
	}
	var function llms.FunctionCall
	if call.FunctionCall != nil {
		function = *call.FunctionCall
	}
	if len(function.Name) > maxName || !IsPlain(function.Name) {
		function.Name = "invalid_tool_name"
	}
	// Servers parse the arguments to fill in their templates, and fail on anything but an object.
	if arguments := jsontext.Value(function.Arguments); isBlank(function.Arguments) {
		function.Arguments = "{}"
	} else if arguments.Kind() != '{' || !arguments.IsValid() {
		quoted, _ := jsontext.AppendQuote(nil, clip(function.Arguments))
		function.Arguments = `{"invalid_json":` + string(quoted) + `}`
	}
	if call.FunctionCall == nil || function != *call.FunctionCall {
		call.FunctionCall = new(function)
	}
	return call
}

// clip keeps the ends of broken arguments, which may be a whole reply's worth that ran into the limit.
func clip(text string) string {
	const end = 500
	if len(text) <= 2*end {
		return text
	}
	return strings.ToValidUTF8(text[:end]+" […] "+text[len(text)-end:], "")
}

// IsPlain reports whether text is made of ASCII letters, digits, hyphens and underscores.
func IsPlain(text string) bool {
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
	})
}

// ShortID derives nine letters and digits from a call's id, which every server takes.
func ShortID(id string) string {
	sum := sha256.Sum256([]byte(id))
	return base32.StdEncoding.EncodeToString(sum[:10])[:9]
}
