package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"freegent/workspace/tools"
)

// maxFound is how many tools one search describes in full.
const maxFound = 8

// catalogue stands in for the tools that are too many to put in each request.
// Finding one does not change the list of tools, so the vendor's cache holds.
type catalogue struct {
	offers []offer
	access Access
}

func (c catalogue) findTool() tools.Tool {
	var servers []string
	for _, o := range c.offers {
		servers = append(servers, o.server.config.Name)
	}
	return tools.Tool{
		Name: "mcp_find",
		Description: fmt.Sprintf("Search the %d tools of %s by keywords, to use with mcp_call. No query lists their names.",
			len(c.offers), strings.Join(slices.Compact(servers), ", ")),
		Schema:   json.RawMessage(`{"type":"object","properties":{"query":{"type":"string"}}}`),
		ReadOnly: true,
		Subject:  tools.SubjectOf("query"),
		Run: func(_ context.Context, call tools.Call) (tools.Result, error) {
			var args struct{ Query string }
			err := json.Unmarshal(call.Args, &args)
			return tools.Result{Text: c.find(args.Query)}, err
		},
	}
}

func (c catalogue) find(query string) string {
	words := strings.FieldsFunc(strings.ToLower(query), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	scores := map[string]int{}
	var found []offer
	var names []string
	for _, o := range c.offers {
		name, description := strings.ToLower(o.name), strings.ToLower(o.description)
		for _, word := range words {
			if strings.Contains(name, word) {
				scores[o.name] += 3
			} else if strings.Contains(description, strings.TrimSuffix(word, "s")) {
				scores[o.name]++
			}
		}
		if names = append(names, o.name); scores[o.name] > 0 {
			found = append(found, o)
		}
	}
	if len(found) == 0 {
		return "Search for one of these to see its arguments:\n" + strings.Join(names, "\n")
	}
	slices.SortStableFunc(found, func(a, b offer) int { return scores[b.name] - scores[a.name] })
	var text strings.Builder
	for _, o := range found[:min(len(found), maxFound)] {
		fmt.Fprintf(&text, "%s: %s\narguments: %s\n\n", o.name, o.description, o.schema)
	}
	if len(found) > maxFound {
		fmt.Fprintf(&text, "%d more match less well.", len(found)-maxFound)
	}
	return strings.TrimSpace(text.String())
}

func (c catalogue) callTool() tools.Tool {
	return tools.Tool{
		Name:        "mcp_call",
		Description: "Call a tool that mcp_find described.",
		// Some vendors refuse an object that lists no properties, so the arguments go as text.
		Schema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},` +
			`"arguments":{"type":"string","description":"` + tools.HoldsJSON + `"}},"required":["name"]}`),
		ReadOnly: !slices.ContainsFunc(c.offers, func(o offer) bool { return !o.readOnly }),
		Subject:  tools.SubjectOf("name"),
		Run:      c.call,
	}
}

func (c catalogue) call(ctx context.Context, call tools.Call) (tools.Result, error) {
	var args struct{ Name, Arguments string }
	if err := json.Unmarshal(call.Args, &args); err != nil {
		return tools.Result{}, err
	}
	named := slices.DeleteFunc(slices.Clone(c.offers), func(o offer) bool { return o.name != args.Name && o.own != args.Name })
	if len(named) != 1 {
		return tools.Result{}, fmt.Errorf("%q does not name one tool. Use mcp_find, and give the name as it is written there", args.Name)
	}
	tool := named[0].tool(c.access)
	var err error
	if call.Args, err = tools.CheckArguments(tool, json.RawMessage(args.Arguments)); err != nil {
		return tools.Result{}, err
	}
	return tool.Run(ctx, call)
}
