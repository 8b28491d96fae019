package chat

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"freegent/providers/internal/transport"
)

// plainSchema rewrites a JSON Schema in the subset of OpenAPI that Gemini takes.
func plainSchema(schema jsontext.Value) jsontext.Value {
	root := gjson.ParseBytes(schema)
	plain, err := transport.Marshal(simplify(root, root, nil))
	if err != nil {
		return schema
	}
	return plain
}

// simplify writes references out in place. Following holds those that it is inside of.
func simplify(schema, root gjson.Result, following []string) map[string]any {
	const deepest = 4
	plain := map[string]any{}
	if reference := schema.Get("$ref").Str; reference != "" {
		if slices.Contains(following, reference) || len(following) == deepest {
			return map[string]any{"type": "object"}
		}
		target := root
		for _, name := range strings.Split(reference, "/")[1:] {
			target = target.Get(gjson.Escape(name))
		}
		plain = simplify(target, root, append(following, reference))
	}
	for keyword, value := range schema.ForEach {
		switch keyword.Str {
		case "description", "title", "required", "default", "nullable", "pattern",
			"minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength":
			plain[keyword.Str] = jsontext.Value(value.Raw)
		case "type":
			for _, kind := range value.Array() {
				if kind.Str == "null" {
					plain["nullable"] = true
				} else if plain["type"] == nil {
					plain["type"] = kind.Str
				}
			}
		case "items":
			plain["items"] = simplify(value, root, following)
		case "properties":
			properties := map[string]any{}
			for name, property := range value.ForEach {
				properties[name.Str] = simplify(property, root, following)
			}
			plain["properties"] = properties
		case "anyOf", "oneOf", "allOf":
			var choices []any
			for _, choice := range value.Array() {
				choices = append(choices, simplify(choice, root, following))
			}
			plain["anyOf"] = choices
		}
	}
	if values := slices.Concat(schema.Get("enum").Array(), schema.Get("const").Array()); len(values) > 0 {
		restrict(plain, values)
	}
	if plain["type"] == "array" && plain["items"] == nil {
		plain["items"] = map[string]any{}
	}
	return plain
}

// restrict states the allowed values: as an enum, which can hold only strings, or else in words.
func restrict(plain map[string]any, values []gjson.Result) {
	var raw []string
	allStrings := true
	for _, value := range values {
		raw, allStrings = append(raw, value.Raw), allStrings && value.Type == gjson.String
	}
	if allStrings {
		plain["type"], plain["enum"] = "string", jsontext.Value("["+strings.Join(raw, ",")+"]")
		return
	}
	description, _ := plain["description"].(jsontext.Value)
	plain["description"] = strings.TrimSpace(fmt.Sprintf("%s One of: %s.", gjson.ParseBytes(description).Str, strings.Join(raw, ", ")))
}
