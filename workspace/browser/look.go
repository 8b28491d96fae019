package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"freegent/workspace/tools"
)

const (
	// settleTime lets a page react, and begin to load another.
	settleTime = 200 * time.Millisecond
	loadLimit  = 10 * time.Second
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

// latest returns nil for a tab that has not been read.
func (d *Driver) latest(t tab) *outline {
	stored, _ := d.read.Load(t.ID)
	page, _ := stored.(*outline)
	return page
}

// find returns the element that a ref, or else some text, means. It refuses one
// from an earlier page, whose number on this one could be anything.
func (d *Driver) find(ctx context.Context, t tab, ref int, text string) (int, error) {
	page := d.latest(t)
	switch text = strings.TrimSpace(text); {
	case page == nil:
		return 0, errors.New("read the tab first")
	case ref == 0 && text != "":
		if count := len(page.texts[text]); count != 1 {
			return 0, fmt.Errorf("text must be the whole text of one thing in the latest read of this tab, and that matches %d", count)
		}
		ref = page.texts[text][0]
	case !page.elements[ref]:
		return 0, errors.New("ref must be a number in brackets from the latest read of this tab")
	}
	now, err := t.frames(ctx)
	if err == nil && now.Frame.LoaderID != page.document {
		err = errors.New("the tab has loaded another page since it was read: read it again")
	}
	return ref, err
}

func (d *Driver) screenshot(ctx context.Context, t tab, ref int) (_ tools.Result, err error) {
	if ref != 0 {
		if _, err = d.find(ctx, t, ref, ""); err == nil {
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
