package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"freegent/workspace/tools"
)

// settled returns the tab once it has stopped loading, or has taken too long.
func (t tab) settled(ctx context.Context) (tab, error) {
	for start := time.Now(); ; {
		if err := pause(ctx, settleTime); err != nil {
			return t, err
		}
		tabs, _ := t.home.tabs(ctx)
		at := slices.IndexFunc(tabs, func(other tab) bool { return other.ID == t.ID && other.socket == t.socket })
		if at < 0 {
			return t, errors.New("the tab is no longer shared")
		}
		if t = tabs[at]; !t.Loading || time.Since(start) > loadLimit {
			return t, nil
		}
	}
}

func (t tab) heading() string {
	if t.Loading {
		return fmt.Sprintf("%s (%s), still loading", t.Title, t.URL)
	}
	return fmt.Sprintf("%s (%s)", t.Title, t.URL)
}

func (d *Driver) show(ctx context.Context, t tab) (tools.Result, error) {
	page, err := t.outline(ctx)
	if err != nil {
		return tools.Result{}, err
	}
	d.read.Store(t.ID, page)
	return tools.Result{Text: d.Runner.Page(t.heading() + "\n" + page.String()), Shown: t.heading()}, nil
}

// checkRef refuses a number from an earlier page, which on this one could be anything.
func (d *Driver) checkRef(ctx context.Context, t tab, ref int) error {
	stored, _ := d.read.Load(t.ID)
	page, _ := stored.(*outline)
	if page == nil || !page.elements[ref] {
		return errors.New("ref must be a number in brackets from the latest read of this tab")
	}
	now, err := t.frames(ctx)
	if err == nil && now.Frame.LoaderID != page.document {
		err = errors.New("the tab has loaded another page since it was read: read it again")
	}
	return err
}

func (d *Driver) screenshot(ctx context.Context, t tab, ref int) (_ tools.Result, err error) {
	if ref != 0 {
		if err = d.checkRef(ctx, t, ref); err == nil {
			err = t.reveal(ctx, ref)
		}
	}
	var shot struct{ Data []byte }
	if err == nil {
		err = t.do(ctx, "Page.captureScreenshot", params{"format": "png"}, &shot)
	}
	if err != nil {
		return tools.Result{}, err
	}
	image, err := tools.NewImage("screenshot.png", shot.Data)
	if err != nil {
		return tools.Result{}, err
	}
	return tools.Result{Text: "A screenshot of " + t.heading(), Shown: t.heading(), Images: []tools.Image{image}}, nil
}
