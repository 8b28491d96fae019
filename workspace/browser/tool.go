package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"freegent/workspace/tools"
)

// Driver is one session's use of the shared tabs.
type Driver struct {
	Home   Home
	Runner *tools.Runner
	// Allow returns nil if a tab may be used at another origin than the one where it was shared.
	Allow    func(ctx context.Context, origin string) error
	ReadOnly func() bool

	// read maps a tab's id to its latest outline.
	read sync.Map
}

type arguments struct {
	Action, URL, Key string
	Tab, Ref         int
	Text             *string
}

func (a arguments) text() string { return *cmp.Or(a.Text, new(string)) }

// Tool returns browser.
func (d *Driver) Tool() tools.Tool {
	description, actions, more := "", `"tabs","read","screenshot"`, ""
	if !d.ReadOnly() {
		description = " click: ref, or the exact text of something without one. type: text replaces the content of ref, or picks an option; key is then pressed, e.g. Enter, Escape, PageDown. navigate: url. These return the page."
		actions, more = actions+`,"click","type","navigate"`, `,"text":{"type":"string"},"key":{"type":"string"},"url":{"type":"string"}`
	}
	return tools.Tool{
		Name: "browser",
		Description: "Use the tabs that the user shares, where they are signed in. tab: from tabs, if there are several. " +
			"read: the page as text, with a [ref] for each control. screenshot: what is in view, scrolled to ref if given." + description,
		Schema: json.RawMessage(`{"type":"object","properties":{"action":{"type":"string","enum":[` + actions + `]},"tab":{"type":"integer"},"ref":{"type":"integer"}` + more + `},"required":["action"]}`),
		Subject: func(raw json.RawMessage) string {
			var args arguments
			_ = json.Unmarshal(raw, &args) // what can be read of it is shown
			words := []string{args.Action, args.URL, "", args.Key}
			if args.Ref != 0 {
				words[1] = fmt.Sprintf("[%d]", args.Ref)
			}
			if args.text() != "" {
				words[2] = strconv.Quote(args.text())
			}
			return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
		},
		Run: tools.WithArguments(d.run),
	}
}

func (d *Driver) run(ctx context.Context, _ tools.Call, args arguments) (tools.Result, error) {
	tabs, err := d.Home.tabs(ctx)
	if len(tabs) == 0 {
		return tools.Result{}, cmp.Or(err, errors.New("no tab is shared now. The user shares one with freegent's button in the browser"))
	}
	if args.Action == "tabs" {
		return tools.Result{Text: list(tabs), Shown: list(tabs)}, nil
	}
	at := slices.IndexFunc(tabs, func(t tab) bool { return t.ID == args.Tab || args.Tab == 0 && len(tabs) == 1 })
	if at < 0 && args.Tab == 0 {
		return tools.Result{}, fmt.Errorf("several tabs are shared, so say which:\n%s", list(tabs))
	} else if at < 0 {
		return tools.Result{}, fmt.Errorf("tab %d is not shared. These are:\n%s", args.Tab, list(tabs))
	}
	t, v := tabs[at], visit{Driver: d}
	if t.Loading && (args.Action == "read" || args.Action == "screenshot") {
		if t, err = t.settled(ctx); err != nil {
			return tools.Result{}, err
		}
	}
	if args.Action != "navigate" {
		if err := v.admit(ctx, t, t.Origin); err != nil {
			return tools.Result{}, err
		}
	}
	switch args.Action {
	case "read":
		return d.show(ctx, t)
	case "screenshot":
		return d.screenshot(ctx, t, args.Ref)
	}
	if err := v.act(ctx, t, args); err != nil {
		return tools.Result{}, err
	}
	var result tools.Result
	if t, err = t.settled(ctx); err == nil {
		err = v.admit(ctx, t, t.Origin)
	}
	if err == nil {
		result, err = d.show(ctx, t)
	}
	if err != nil {
		err = fmt.Errorf("the %s action was carried out, but the page can't be read: %w", args.Action, err)
	}
	return result, err
}

// list tells nothing but the origin of a tab that has left the site where it was shared.
func list(tabs []tab) string {
	var lines []string
	for _, t := range tabs {
		if t.Origin == t.Home {
			lines = append(lines, fmt.Sprintf("tab %d: %s (%s)", t.ID, t.Title, t.URL))
		} else {
			lines = append(lines, fmt.Sprintf("tab %d: now at %s", t.ID, t.Origin))
		}
	}
	return strings.Join(lines, "\n")
}
