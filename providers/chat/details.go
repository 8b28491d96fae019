package chat

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// details puts OpenRouter's reasoning_details together. A signed block comes
// in pieces, and is taken back only whole.
type details []*detail

type detail struct {
	kind, index string
	fields      map[string]any
	// textField is text or summary.
	textField string
	text      strings.Builder
}

// add returns the readable part of the pieces.
func (d *details) add(pieces gjson.Result) (text string) {
	for _, piece := range pieces.Array() {
		if !piece.IsObject() {
			continue
		}
		kind, index := piece.Get("type").Str, piece.Get("index").Raw
		n := len(*d)
		if n == 0 || kind == "reasoning.encrypted" || (*d)[n-1].kind != kind || (*d)[n-1].index != index {
			*d = append(*d, &detail{kind: kind, index: index, fields: map[string]any{}})
		}
		block := (*d)[len(*d)-1]
		for key, value := range piece.ForEach {
			if key.Str == "text" || key.Str == "summary" {
				block.textField = key.Str
				block.text.WriteString(value.Str)
				text += value.Str
			} else if value.String() != "" {
				block.fields[key.Str] = json.RawMessage(value.Raw)
			}
		}
	}
	return text
}

func (d details) whole() json.RawMessage {
	if len(d) == 0 {
		return nil
	}
	blocks := make([]map[string]any, len(d))
	for i, block := range d {
		if blocks[i] = block.fields; block.textField != "" {
			block.fields[block.textField] = block.text.String()
		}
	}
	// The values are strings, or JSON that has been checked.
	encoded, _ := json.Marshal(blocks)
	return encoded
}
