package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"freegent/workspace/tools"
)

// The most that servers add to each request. What does not fit is reached
// through mcp_find and mcp_call.
const (
	maxDirectTools = 40
	maxDirectBytes = 16_000
)

// Access is what one session may do with the servers' tools.
type Access struct {
	// Allows is the role's limit, by a tool's full name. Nil allows all.
	Allows func(tool string) bool
	// ReadOnly leaves out the tools that are not declared read-only.
	ReadOnly bool
	// Approve asks before each call of such a tool, and returns an error for
	// no. Nil refuses them all.
	Approve func(ctx context.Context, tool string, args json.RawMessage) error
}

// Tools returns the tools of the servers that have started so far, in a fixed
// order. Access has been applied to them: they need no further filter.
func (h *Hub) Tools(access Access) []tools.Tool {
	var byServer [][]offer
	for _, s := range h.servers {
		s.mu.Lock()
		offers := slices.Clone(s.offers)
		s.mu.Unlock()
		byServer = append(byServer, slices.DeleteFunc(offers, func(o offer) bool {
			return access.ReadOnly && !o.readOnly || access.Allows != nil && !access.Allows(o.name)
		}))
	}
	// Small servers go first, so that one large one does not crowd them out.
	slices.SortStableFunc(byServer, func(a, b []offer) int { return sizeOf(a) - sizeOf(b) })
	var direct, hidden []offer
	for _, offers := range byServer {
		if len(direct)+len(offers) <= maxDirectTools && sizeOf(direct)+sizeOf(offers) <= maxDirectBytes {
			direct = append(direct, offers...)
		} else {
			hidden = append(hidden, offers...)
		}
	}
	var list []tools.Tool
	for _, o := range direct {
		list = append(list, o.tool(access))
	}
	if len(hidden) > 0 {
		c := catalogue{hidden, access}
		list = append(list, c.findTool(), c.callTool())
	}
	return list
}

func sizeOf(offers []offer) (size int) {
	for _, o := range offers {
		size += o.size()
	}
	return size
}

func (o offer) tool(access Access) tools.Tool {
	return tools.Tool{
		Name:        o.name,
		Description: o.description,
		Schema:      o.schema,
		ReadOnly:    o.readOnly,
		Subject: func(args json.RawMessage) string {
			if len(args) > 300 || string(args) == "{}" {
				return ""
			}
			return string(args)
		},
		Run: func(ctx context.Context, call tools.Call) (result tools.Result, err error) {
			if o.readOnly {
				return o.server.call(ctx, o.own, call)
			}
			if access.Approve == nil {
				return result, fmt.Errorf("%s may change things and needs the user's yes, which can't be asked for here", o.name)
			}
			if err := access.Approve(ctx, o.name, call.Args); err != nil {
				return result, err
			}
			err = call.Bracket(ctx, nil, func() error {
				result, err = o.server.call(ctx, o.own, call)
				return err
			})
			return result, err
		},
	}
}
