package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"freegent/workspace/web"
)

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
	case web.HasPlaceholder(args.URL + args.text()):
		return errors.New("only fetch fills secrets in. Ask the user to type it into the page")
	case args.Action == "navigate":
		return v.navigate(ctx, t, args.URL)
	case args.Action == "type":
		return v.typeInto(ctx, t, args)
	}
	element, err := v.find(ctx, t, args.Ref, args.text())
	if err != nil {
		return err
	}
	return t.click(ctx, element, v.latest(t).labels[element])
}

func (v *visit) typeInto(ctx context.Context, t tab, args arguments) error {
	if _, err := keyEvent(args.Key); err != nil && args.Key != "" {
		return err
	}
	// Models fill what they mean to leave out with "", which must not empty a field before its Enter.
	keyAlone := args.Key != "" && args.text() == ""
	if keyAlone && args.Ref == 0 {
		return t.press(ctx, args.Key)
	}
	element, err := v.find(ctx, t, args.Ref, "")
	switch {
	case err != nil:
	case keyAlone:
		err = t.do(ctx, "DOM.focus", params{"backendNodeId": element}, nil)
	case args.Text == nil:
		err = errors.New("type needs text or a key")
	default:
		err = t.fill(ctx, element, *args.Text)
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
