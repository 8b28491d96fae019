package mcp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxNameLength is what the vendors allow a tool's name.
	maxNameLength  = 64
	maxDescription = 1000
)

// offer is a server's tool, in the form that a model is given.
type offer struct {
	server *server
	// name is mcp__SERVER__TOOL, and own is what the server calls it.
	name, own   string
	description string
	schema      json.RawMessage
	readOnly    bool
}

func (s *server) newOffers(listed []*sdk.Tool) []offer {
	var offers []offer
	for _, tool := range listed {
		description := strings.TrimSpace(cmp.Or(tool.Description, tool.Title))
		if len(description) > maxDescription {
			description = strings.ToValidUTF8(description[:maxDescription], "") + "..."
		}
		offers = append(offers, offer{
			server: s, name: toolName(s.config.Name, tool.Name), own: tool.Name, description: description,
			schema: objectSchema(tool.InputSchema), readOnly: tool.Annotations != nil && tool.Annotations.ReadOnlyHint,
		})
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(offers, func(a, b offer) bool { return a.name == b.name })
}

// toolName adds a checksum to a name that it has to change, so that it stays unique.
func toolName(server, tool string) string {
	exact := "mcp__" + server + "__" + tool
	name := strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, exact)
	if name == exact && len(name) <= maxNameLength && !strings.Contains(server, "__") {
		return name
	}
	return fmt.Sprintf("%.*s_%08x", maxNameLength-9, name, crc32.ChecksumIEEE([]byte(server+"\x00"+tool)))
}

// objectSchema fills in what servers leave out and vendors insist on.
func objectSchema(given any) json.RawMessage {
	fields, _ := given.(map[string]any)
	schema := map[string]any{"type": "object", "properties": map[string]any{}}
	for key, value := range fields {
		if key != "$schema" && key != "type" && value != nil {
			schema[key] = value
		}
	}
	encoded, _ := json.Marshal(schema)
	return encoded
}

func (o offer) size() int { return len(o.name) + len(o.description) + len(o.schema) }
