package inline

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"freegent/providers/internal/history"
)

const functionOpen = "<function="

// parseCall reads what follows <tool_call>, up to and with its closing tag.
func (f *Filter) parseCall(body string) (name, arguments, rest string, ok bool) {
	if body = strings.TrimLeft(body, space); strings.HasPrefix(body, functionOpen) {
		name, arguments, rest = f.parseTags(body)
	} else {
		name, arguments, rest = parseJSON(body)
	}
	rest, closed := strings.CutPrefix(strings.TrimLeft(rest, space), callClose)
	_, known := f.schemaOf(name)
	return name, arguments, rest, closed && known
}

func (f *Filter) schemaOf(name string) (schema gjson.Result, known bool) {
	for _, function := range history.Functions(f.tools) {
		if function.Name == name {
			return gjson.ParseBytes(function.Parameters), true
		}
	}
	return schema, false
}

// parseJSON reads {"name": …, "arguments": …}.
func parseJSON(body string) (name, arguments, rest string) {
	var call struct {
		Name                  string
		Arguments, Parameters json.RawMessage
	}
	decoder := json.NewDecoder(strings.NewReader(body))
	if decoder.Decode(&call) != nil {
		return "", "", ""
	}
	// String takes the quotes off arguments that were encoded twice.
	arguments = gjson.Parse(cmp.Or(string(call.Arguments), string(call.Parameters))).String()
	return call.Name, arguments, body[decoder.InputOffset():]
}

// parseTags reads Qwen's <function=NAME><parameter=KEY>VALUE</parameter></function>.
func (f *Filter) parseTags(body string) (name, arguments, rest string) {
	name, rest, _ = strings.Cut(strings.TrimPrefix(body, functionOpen), ">")
	schema, _ := f.schemaOf(name)
	values := map[string]any{}
	for {
		parameter, found := strings.CutPrefix(strings.TrimLeft(rest, space), "<parameter=")
		if !found {
			break
		}
		key, value, _ := strings.Cut(parameter, ">")
		value, rest, _ = strings.Cut(value, "</parameter>")
		value = strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n")
		values[key] = value
		if kind := schema.Get("properties." + gjson.Escape(key) + ".type").Str; kind != "string" && json.Valid([]byte(value)) {
			values[key] = json.RawMessage(value)
		}
	}
	rest, closed := strings.CutPrefix(strings.TrimLeft(rest, space), "</function>")
	encoded, err := json.Marshal(values)
	if !closed || err != nil {
		return "", "", ""
	}
	return name, string(encoded), rest
}
