package chat

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// calls puts tool calls together from their deltas.
type calls struct {
	all []*call
	// Either key leads to the latest call that had it.
	byID, byIndex map[string]*call
	latest        *call
}

type call struct {
	id, index, name string
	arguments       []byte
	extra           json.RawMessage
}

func (c *calls) add(deltas gjson.Result) {
	if !deltas.IsArray() {
		return
	}
	for _, delta := range deltas.ForEach {
		var piece call
		for key, value := range delta.ForEach {
			switch key.Str {
			case "id":
				piece.id = value.String()
			case "index":
				piece.index = value.String()
			case "function":
				// Some servers send the arguments as an object, which String gives as JSON.
				piece.name, piece.arguments = value.Get("name").Str, []byte(value.Get("arguments").String())
			case "extra_content":
				if value.IsObject() {
					piece.extra = json.RawMessage(value.Raw)
				}
			}
		}
		if piece.id != "" || piece.name != "" || len(piece.arguments) > 0 || piece.extra != nil {
			c.route(piece).join(piece)
		}
	}
}

// route finds a piece's call by its id, then its index, then as the latest, or else starts one.
func (c *calls) route(piece call) *call {
	if c.byID == nil {
		c.byID, c.byIndex = map[string]*call{}, map[string]*call{}
	}
	found := c.latest
	if piece.index != "" {
		found = c.byIndex[piece.index]
	}
	if piece.id != "" && (found == nil || found.id != piece.id) {
		if known := c.byID[piece.id]; known != nil {
			// A name at another index is another call, which the server gave the same id.
			if found = known; piece.name != "" && piece.index != "" && piece.index != known.index {
				found = nil
			}
		} else if found != nil && found.id != "" && piece.name != "" {
			found = nil
		}
	}
	if found == nil && piece.name == "" && piece.id == "" && c.latest != nil && c.latest.index == "" {
		found = c.latest
	}
	if found == nil || found.isFollowedBy(piece) {
		found = &call{index: piece.index}
		c.all = append(c.all, found)
	}
	c.latest, c.byID[piece.id], c.byIndex[piece.index] = found, found, found
	return found
}

// isFollowedBy tells the start of the next call from more of this one, where neither id nor index does.
func (c *call) isFollowedBy(piece call) bool {
	if piece.name == "" || c.name == "" {
		return false
	}
	if piece.id != "" && piece.id == c.id && (len(piece.arguments) == 0 || bytes.Equal(piece.arguments, c.arguments)) {
		return false
	}
	if len(piece.arguments) == 0 && piece.name == c.name && piece.index != "" {
		return false
	}
	opens := len(piece.arguments) == 0 || bytes.HasPrefix(bytes.TrimSpace(piece.arguments), []byte("{"))
	return opens && c.isWhole()
}

func (c *call) isWhole() bool {
	return bytes.HasSuffix(bytes.TrimSpace(c.arguments), []byte("}")) && json.Valid(c.arguments)
}

func (c *call) join(piece call) {
	if c.id == "" {
		c.id = piece.id
	}
	// A name may be repeated in each delta, grow, or come in pieces.
	if strings.HasPrefix(piece.name, c.name) {
		c.name = piece.name
	} else {
		c.name += piece.name
	}
	// Some servers start with "{}", or end by sending the whole again.
	if len(piece.arguments) > 0 && (string(c.arguments) == "{}" || bytes.Equal(c.arguments, piece.arguments) && c.isWhole()) {
		c.arguments = c.arguments[:0]
	}
	c.arguments = append(c.arguments, piece.arguments...)
	if piece.extra != nil {
		c.extra = piece.extra
	}
}

// extras returns each call's extra_content, or nil if none has any.
func (c *calls) extras() []json.RawMessage {
	var extras []json.RawMessage
	for i, call := range c.all {
		if call.extra != nil {
			extras = append(append(extras, make([]json.RawMessage, i-len(extras))...), call.extra)
		}
	}
	return extras
}
