package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"freegent/workspace/tools"
	"freegent/workspace/web"
)

const (
	// settleTime lets a page react, and begin to load another.
	settleTime = 200 * time.Millisecond
	loadLimit  = 10 * time.Second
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

// Tool returns browser.
func (d *Driver) Tool() tools.Tool {
	description, actions, more := "", `"tabs","read","screenshot"`, ""
	if !d.ReadOnly() {
		description = " click: ref. type: text replaces the content of ref, or picks an option; key is then pressed, e.g. Enter, Escape, PageDown. navigate: url. These return the page."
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
			if args.Text != nil && *args.Text != "" {
				words[2] = strconv.Quote(*args.Text)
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

// visit is one call, for which a yes to an origin holds.
type visit struct {
	*Driver
	allowed string
}

func (v *visit) admit(ctx context.Context, t tab, origin string) error {
	switch {
	case origin == t.Home || origin == v.allowed:
		return nil
	case !strings.HasPrefix(origin, "http://") && !strings.HasPrefix(origin, "https://"):
		return errors.New("the tab shows no http or https page: navigate to one")
	}
	v.allowed = origin
	return v.Allow(ctx, origin)
}

func (v *visit) act(ctx context.Context, t tab, args arguments) error {
	switch {
	case v.ReadOnly():
		return errors.New("this session is read-only, so it may only look")
	case web.HasPlaceholder(args.URL) || args.Text != nil && web.HasPlaceholder(*args.Text):
		return errors.New("only fetch fills secrets in. Ask the user to type it into the page")
	case args.Action == "navigate":
		return v.navigate(ctx, t, args.URL)
	case args.Key != "" && args.Action == "type":
		if _, err := keyEvent(args.Key); err != nil {
			return err
		}
		if args.Ref == 0 && (args.Text == nil || *args.Text == "") {
			return t.press(ctx, args.Key)
		}
	}
	if err := v.checkRef(ctx, t, args.Ref); err != nil {
		return err
	}
	var err error
	switch {
	case args.Action == "click":
		return t.click(ctx, args.Ref)
	// Models fill what they mean to leave out with "", which must not empty a field before its Enter.
	case args.Text != nil && (*args.Text != "" || args.Key == ""):
		err = t.fill(ctx, args.Ref, *args.Text)
	case args.Key != "":
		err = t.do(ctx, "DOM.focus", params{"backendNodeId": args.Ref}, nil)
	default:
		err = errors.New("type needs text or a key")
	}
	if err != nil || args.Key == "" {
		return err
	}
	return t.press(ctx, args.Key)
}

func (v *visit) navigate(ctx context.Context, t tab, address string) error {
	base, err := url.Parse(t.Origin)
	if err != nil {
		return err
	}
	target, err := base.Parse(strings.TrimSpace(address))
	// What is asked about must be what the browser takes it for.
	if err != nil || target.Scheme != "http" && target.Scheme != "https" || target.User != nil || target.Host == "" ||
		!strings.HasPrefix(address, "/") && !strings.Contains(address, "://") {
		return fmt.Errorf("url must be a whole http or https address, or a path from /, not %q", address)
	}
	host := strings.TrimSuffix(strings.ToLower(target.Host), map[string]string{"http": ":80", "https": ":443"}[target.Scheme])
	if err := v.admit(ctx, t, (&url.URL{Scheme: target.Scheme, Host: host}).String()); err != nil {
		return err
	}
	var result struct{ ErrorText string }
	if err := t.do(ctx, "Page.navigate", params{"url": target.String()}, &result); err != nil {
		return err
	}
	if result.ErrorText != "" {
		return fmt.Errorf("cannot open %s: %s", target, result.ErrorText)
	}
	return nil
}
