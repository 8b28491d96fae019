package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// HoldsJSON describes a string argument for which an object is taken too.
const HoldsJSON = "A JSON object"

// schema is the part of JSON Schema that is checked. A tool checks the rest itself.
type schema struct {
	Type       any                `json:"type"`
	Properties map[string]*schema `json:"properties"`
	Required   []string           `json:"required"`
	Items      *schema            `json:"items"`
	Enum       []any              `json:"enum"`
	// Description is looked at only for HoldsJSON.
	Description string `json:"description"`
}

// schemas are parsed once, by their text, and never changed.
var schemas sync.Map

func schemaOf(tool Tool) *schema {
	if known, ok := schemas.Load(string(tool.Schema)); ok {
		return known.(*schema)
	}
	want := &schema{}
	if json.Unmarshal(tool.Schema, want) != nil {
		want = &schema{} // a server's schema in forms that we don't know: the server checks
	}
	want.Type = "object"
	schemas.Store(string(tool.Schema), want)
	return want
}

// CheckArguments returns the arguments as the tool's schema wants them. It
// mends what has only one meaning, such as "10" for 10 or file_path for path.
func CheckArguments(tool Tool, args json.RawMessage) (json.RawMessage, error) {
	want := schemaOf(tool)
	var value any = map[string]any{}
	var err error
	if given := string(bytes.TrimSpace(args)); given != "" && given != "null" {
		if value, err = decodeJSON(given); err != nil {
			err = fmt.Errorf("the arguments are not valid JSON (%w)", err)
		}
	}
	if err == nil {
		value, err = want.conform("the arguments", value)
	}
	if err != nil {
		return nil, fmt.Errorf("%w. Nothing was run: call %s again with %s", err, tool.Name, want.outline())
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // the user may be shown these arguments
	err = encoder.Encode(value)
	return bytes.TrimSpace(encoded.Bytes()), err
}

func decodeJSON(text string) (value any, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if err = decoder.Decode(&value); err == nil && strings.TrimSpace(text[decoder.InputOffset():]) != "" {
		err = errors.New("more text follows the first value")
	}
	return value, err
}

func (s *schema) conform(name string, value any) (any, error) {
	if s == nil {
		return value, nil
	}
	kind, _ := s.Type.(string)
	// Models give the body of a request as the object that it encodes.
	if _, isObject := value.(map[string]any); isObject && (s.Description == HoldsJSON || kind == "string" && name == "body") {
		text, err := json.Marshal(value)
		return string(text), err
	}
	converted, ok := convert(kind, value)
	if !ok {
		return nil, fmt.Errorf("%s must be of type %s, not %s", name, kind, brief(value))
	}
	switch value := converted.(type) {
	case map[string]any:
		return value, s.conformFields(value)
	case []any:
		for i, item := range value {
			var err error
			if value[i], err = s.Items.conform(fmt.Sprintf("%s[%d]", name, i), item); err != nil {
				return nil, err
			}
		}
	case string:
		if len(s.Enum) == 0 || slices.ContainsFunc(s.Enum, func(choice any) bool { return choice == any(value) }) {
			break
		}
		for _, choice := range s.Enum {
			if text, isText := choice.(string); isText && foldName(text) == foldName(value) {
				return text, nil
			}
		}
		return nil, fmt.Errorf("%s must be one of %s, not %s", name, brief(s.Enum), brief(value))
	}
	return converted, nil
}

func (s *schema) conformFields(fields map[string]any) error {
	for _, given := range slices.Sorted(maps.Keys(fields)) {
		if _, known := s.Properties[given]; known {
			continue
		}
		for name := range s.Properties {
			if fields[name] == nil && (foldName(name) == foldName(given) || name == usualName(given)) {
				fields[name] = fields[given]
				delete(fields, given)
				break
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		property, required := s.Properties[name], slices.Contains(s.Required, name)
		value, given := fields[name]
		kind := ""
		if property != nil {
			kind, _ = property.Type.(string)
		}
		// Models fill what they mean to leave out with null or "".
		blank := value == any("") && kind != "" && (kind != "string" || property.Enum != nil && !slices.Contains(property.Enum, value))
		if !given || kind != "" && value == nil || blank && !required {
			if delete(fields, name); required {
				return fmt.Errorf("%s is missing", name)
			}
			continue
		}
		var err error
		if fields[name], err = property.conform(name, value); err != nil {
			return err
		}
	}
	return nil
}

func convert(kind string, value any) (any, bool) {
	if text, isText := value.(string); isText && kind != "string" && kind != "" {
		if kind == "boolean" {
			text = strings.ToLower(text)
		}
		if inner, err := decodeJSON(text); err == nil && (kind != "array" || strings.HasPrefix(strings.TrimSpace(text), "[")) {
			value = inner
		}
	}
	number, isNumber := value.(json.Number)
	switch kind {
	case "string":
		if _, isBool := value.(bool); isBool || isNumber {
			return fmt.Sprint(value), true
		}
		_, ok := value.(string)
		return value, ok
	case "integer":
		if _, err := number.Int64(); err == nil {
			return number, true
		}
		float, err := number.Float64()
		return json.Number(strconv.FormatInt(int64(float), 10)), err == nil && float == math.Trunc(float) && math.Abs(float) < 1<<53
	case "number":
		return value, isNumber
	case "boolean":
		return value == any(true) || number == "1", value == any(true) || value == any(false) || number == "0" || number == "1"
	case "array":
		if _, ok := value.([]any); !ok {
			return []any{value}, true
		}
	case "object":
		_, ok := value.(map[string]any)
		return value, ok
	}
	return value, true
}

func foldName(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", " ", "").Replace(name))
}

// usualName translates the names that models have learnt from other agents' tools.
func usualName(given string) string {
	switch foldName(given) {
	case "filepath", "file", "filename", "targetfile", "directory", "dir":
		return "path"
	case "oldstr", "oldtext", "old":
		return "old_string"
	case "newstr", "newtext", "new":
		return "new_string"
	case "contents", "filetext", "text":
		return "content"
	case "query", "regex":
		return "pattern"
	case "include":
		return "glob"
	case "i", "caseinsensitive":
		return "ignore_case"
	case "c", "contextlines":
		return "context"
	case "cmd":
		return "command"
	case "runinbackground", "isbackground":
		return "background"
	case "startline":
		return "offset"
	}
	return ""
}

// outline shows the shape of the arguments, the required ones first.
func (s *schema) outline() string {
	var required, optional []string
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		kind := any("any")
		if property := s.Properties[name]; property != nil && property.Type != nil {
			kind = property.Type
		}
		if slices.Contains(s.Required, name) {
			required = append(required, fmt.Sprintf("%q: %v", name, kind))
		} else {
			optional = append(optional, fmt.Sprintf("%q: %v (optional)", name, kind))
		}
	}
	return "{" + strings.Join(append(required, optional...), ", ") + "}"
}

// brief quotes a value in an error. A long one is not cut, which could show
// half a secret, but left out.
func brief(value any) string {
	if text, _ := json.Marshal(value); len(text) <= 300 {
		return string(text)
	}
	return "the long value given"
}
