package mockmodel

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
)

// format is the server's side of one API.
type format interface {
	// parse fills in a request from its body, and says why the real service would refuse it.
	parse(request *Request) error
	errorBody(status int, message string) string
	overflow(tokens, window int) string
	speaker(out *output, request Request) speaker
}

// speaker writes one reply in its format.
type speaker interface {
	text(text string)
	reasoning(text string)
	call(id, name, arguments string)
	fail(message string)
	finish(counted usage, truncated bool)
}

type object = map[string]any

func formatOf(r *http.Request, vendor Vendor) (_ format, wantsReply bool) {
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/chat/completions"):
		return chatFormat{vendor}, true
	case strings.HasSuffix(path, "/responses"):
		return responsesFormat{}, true
	case strings.HasPrefix(path, "/api/"):
		return ollamaFormat{}, path == "/api/chat"
	case path == "/v1/messages" || r.Header.Get("Anthropic-Version") != "":
		return anthropicFormat{}, path == "/v1/messages"
	}
	return chatFormat{vendor}, false
}

// describe answers the questions about models.
func (s settings) describe(r *http.Request) Reply {
	listed := []object{}
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/v1/models"):
		for _, id := range s.models {
			model := object{"id": id, "object": "model"}
			if s.window > 0 && r.Header.Get("Anthropic-Version") != "" {
				model["max_input_tokens"] = s.window
			} else if s.window > 0 {
				model["max_model_len"] = s.window
			}
			listed = append(listed, model)
		}
		return Raw(encode(object{"object": "list", "data": listed}))
	case path == "/api/tags":
		for _, id := range s.models {
			listed = append(listed, object{"name": id, "model": id})
		}
		return Raw(encode(object{"models": listed}))
	case path == "/api/show":
		return Raw(encode(object{
			"capabilities": []string{"completion", "tools", "thinking", "vision"},
			"model_info":   object{"general.architecture": "llama", "llama.context_length": s.window},
		}))
	}
	return Status(http.StatusNotFound, "no such path: "+r.URL.Path)
}

// decode refuses unknown fields, duplicate names and text that is not UTF-8.
func decode(data []byte, value any) error {
	return json.Unmarshal(data, value, json.RejectUnknownMembers(true))
}

// sign stands in for a vendor's signature: only this model can have made it, for this content.
func sign(model, content string) string {
	sum := sha256.Sum256([]byte(model + "\x00" + content))
	return hex.EncodeToString(sum[:12])
}
