package chat

import "testing"

func TestSchemasAreMadePlain(t *testing.T) {
	for schema, want := range map[string]string{
		`{"$schema":"x","type":"object","additionalProperties":false,"required":["const"],"properties":{"const":{"const":"a"}}}`: `{"properties":{"const":{"enum":["a"],"type":"string"}},"required":["const"],"type":"object"}`,
		`{"type":["null","integer"],"description":"Size.","enum":[1,2]}`:                                                         `{"description":"Size. One of: 1, 2.","nullable":true,"type":"integer"}`,
		`{"oneOf":[{"type":"array"},{"type":"string","format":"uri"}]}`:                                                          `{"anyOf":[{"items":{},"type":"array"},{"type":"string"}]}`,
		`{"$defs":{"node":{"type":"array","items":{"$ref":"#/$defs/node"}}},"$ref":"#/$defs/node"}`:                              `{"items":{"type":"object"},"type":"array"}`,
	} {
		if got := string(plainSchema([]byte(schema))); got != want {
			t.Errorf("%s\n got %s\nwant %s", schema, got, want)
		}
	}
}
