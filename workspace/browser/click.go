package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// part is a node of the document, with all that is drawn as a part of it.
type part struct {
	BackendNodeID                         int
	NodeName                              string
	Children, ShadowRoots, PseudoElements []part
}

func (p part) holds(element int) bool {
	return p.BackendNodeID == element ||
		slices.ContainsFunc(slices.Concat(p.Children, p.ShadowRoots, p.PseudoElements), func(inner part) bool { return inner.holds(element) })
}

func (t tab) describe(ctx context.Context, element int) (part, error) {
	var result struct{ Node part }
	err := t.do(ctx, "DOM.describeNode", params{"backendNodeId": element, "depth": 20, "pierce": true}, &result)
	return result.Node, err
}

func (t tab) click(ctx context.Context, element int, labels []int) error {
	x, y, err := t.aim(ctx, element, labels)
	if err != nil {
		return fmt.Errorf("cannot click %d: %w", element, err)
	}
	for _, kind := range []string{"mouseMoved", "mousePressed", "mouseReleased"} {
		event := params{"type": kind, "x": x, "y": y}
		if kind != "mouseMoved" {
			event["button"], event["clickCount"] = "left", 1
		}
		if err := t.do(ctx, "Input.dispatchMouseEvent", event, nil); err != nil {
			return err
		}
	}
	return nil
}

// aim finds a point of the view where a click reaches the element, and not something that covers it.
func (t tab) aim(ctx context.Context, element int, labels []int) (x, y float64, err error) {
	var shape struct{ Quads [][8]float64 }
	if err = t.reveal(ctx, element); err == nil {
		err = t.do(ctx, "DOM.getContentQuads", params{"backendNodeId": element}, &shape)
	}
	if err == nil && len(shape.Quads) == 0 {
		err = errors.New("it is not in sight")
	}
	if err != nil {
		return 0, 0, fmt.Errorf("%w. To choose from a combobox, type the option's text into it", err)
	}
	var page struct {
		CSSVisualViewport struct{ PageX, PageY float64 }
	}
	if err := t.do(ctx, "Page.getLayoutMetrics", nil, &page); err != nil {
		return 0, 0, err
	}
	corners, view := shape.Quads[0], page.CSSVisualViewport
	for _, along := range []float64{0.5, 0.2, 0.8} {
		x, y = corners[0]+along*(corners[4]-corners[0]), corners[1]+along*(corners[5]-corners[1])
		// Unlike the mouse, this counts from the top of the document.
		var hit struct{ BackendNodeID int }
		if err = t.do(ctx, "DOM.getNodeForLocation", params{"x": int(x + view.PageX), "y": int(y + view.PageY)}, &hit); err == nil {
			err = t.reaches(ctx, hit.BackendNodeID, element, labels)
		}
		if err == nil {
			break
		}
	}
	return x, y, err
}

// reaches returns nil if a click on hit is one on the element.
func (t tab) reaches(ctx context.Context, hit, element int, labels []int) error {
	for _, target := range append([]int{element}, labels...) {
		if whole, err := t.describe(ctx, target); err != nil || whole.holds(hit) {
			return err
		}
	}
	// Text, and what takes no mouse events, leave the click to an element around them.
	cover, err := t.describe(ctx, hit)
	if err != nil || cover.holds(element) {
		return err
	}
	return fmt.Errorf("a <%s> covers it, so nothing was clicked. Read the page, and close any banner or dialog first", strings.ToLower(cover.NodeName))
}
