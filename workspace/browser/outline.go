package browser

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// node is an entry of a page's accessibility tree, which leaves out what is
// hidden and gives a password as dots.
type node struct {
	NodeID            string
	ChildIDs          []string
	Ignored           bool
	Role, Name, Value value
	Properties        []struct {
		Name  string
		Value value
	}
	Element int `json:"backendDOMNodeId"`
}

type value struct {
	Value        any
	RelatedNodes []struct{ BackendDOMNodeID int }
}

func (v value) String() string {
	if v.Value == nil {
		return ""
	}
	return fmt.Sprint(v.Value)
}

func (n *node) property(name string) string {
	for _, p := range n.Properties {
		if p.Name == name {
			return p.Value.String()
		}
	}
	return ""
}

func (n *node) labels() (elements []int) {
	for _, p := range n.Properties {
		for _, related := range p.Value.RelatedNodes {
			if p.Name == "labelledby" {
				elements = append(elements, related.BackendDOMNodeID)
			}
		}
	}
	return elements
}

type frameTree struct {
	Frame       struct{ ID, LoaderID, URL, SecurityOrigin string }
	ChildFrames []frameTree
}

// outline is a page as text, in which what can be used has a number.
type outline struct {
	// document changes when the tab loads another page.
	document string
	// elements holds the numbers that the text gives.
	elements map[int]bool
	// labels gives the elements that stand for a control, as a drawn checkbox does for the real one.
	labels map[int][]int
	// texts finds what is clickable without saying so, by its words.
	texts  map[string][]int
	pieces []string
	// open is set while the last line can take more text.
	open bool
}

func (t tab) frames(ctx context.Context) (frameTree, error) {
	var result struct{ FrameTree frameTree }
	err := t.do(ctx, "Page.getFrameTree", nil, &result)
	return result.FrameTree, err
}

func (t tab) outline(ctx context.Context) (*outline, error) {
	top, err := t.frames(ctx)
	if err != nil {
		return nil, err
	}
	o := &outline{document: top.Frame.LoaderID, elements: map[int]bool{}, labels: map[int][]int{}, texts: map[string][]int{}}
	for frames := []frameTree{top}; len(frames) > 0; frames = frames[1:] {
		frame, isTop := frames[0].Frame, frames[0].Frame.ID == top.Frame.ID
		// An about: frame holds what its parent put there.
		if !isTop && frame.SecurityOrigin != t.Origin && !strings.HasPrefix(frame.URL, "about:") {
			continue // the user has not shared that site
		}
		var result struct{ Nodes []*node }
		if err := t.do(ctx, "Accessibility.getFullAXTree", params{"frameId": frame.ID}, &result); err != nil && isTop {
			return nil, err
		}
		if !isTop && len(result.Nodes) > 0 {
			o.line("In a frame:")
		}
		o.addTree(result.Nodes)
		frames = append(frames, frames[0].ChildFrames...)
	}
	return o, nil
}

func (o *outline) addTree(nodes []*node) {
	byID := make(map[string]*node, len(nodes))
	for _, n := range nodes {
		byID[n.NodeID] = n
	}
	if len(nodes) > 0 {
		o.add(byID, nodes[0], "")
	}
}

// add walks below n. said is the name that an ancestor has given already.
func (o *outline) add(nodes map[string]*node, n *node, said string) {
	role, name := n.Role.String(), n.Name.String()
	inline := n.Ignored || isOneOf(role, "StaticText strong emphasis code mark time subscript superscript insertion deletion cell columnheader rowheader")
	switch {
	case n.Ignored:
	case role == "StaticText":
		if words := strings.TrimSpace(name); words != "" && n.Element != 0 {
			o.texts[words] = append(o.texts[words], n.Element)
		}
		if said == "" || !strings.Contains(said, strings.TrimSpace(name)) {
			o.text(name)
		}
		return
	case isOneOf(role, "InlineTextBox ListMarker"):
		return
	case isOneOf(role, "cell columnheader rowheader"):
		o.text(" | ")
	case role == "heading":
		o.line("# " + name)
		said = name
	case role == "image" && name != "" && name != said:
		o.line("image: " + name)
	case n.Element != 0 && !isOneOf(role, "RootWebArea main") && (n.property("focusable") == "true" || isOneOf(role, "button link checkbox radio switch tab menuitem option textbox combobox")):
		o.elements[n.Element], o.labels[n.Element] = true, n.labels()
		o.line(n.describe())
		said = strings.TrimSpace(name + " " + n.Value.String())
	case !inline:
		o.open = false
	}
	for _, id := range n.ChildIDs {
		if child := nodes[id]; child != nil {
			delete(nodes, id)
			o.add(nodes, child, said)
		}
	}
	o.open = o.open && inline
}

func (n *node) describe() string {
	words := []string{fmt.Sprintf("[%d] %s %q", n.Element, n.Role, strings.TrimSpace(n.Name.String()))}
	if n.Value.String() != "" {
		words = append(words, fmt.Sprintf("= %q", n.Value))
	}
	for state := range strings.FieldsSeq("checked selected pressed expanded disabled required") {
		if n.property(state) == "true" {
			words = append(words, state)
		}
	}
	if address := n.property("url"); address != "" && len(address) <= 200 {
		words = append(words, address)
	}
	return strings.Join(words, " ")
}

func (o *outline) line(text string) { o.pieces, o.open = append(o.pieces, "\n"+text), false }

func (o *outline) text(text string) {
	if !o.open {
		if text = strings.TrimLeft(text, " "); text == "" {
			return
		}
		text = "\n" + text
	}
	o.pieces, o.open = append(o.pieces, text), true
}

func (o *outline) String() string { return strings.Join(o.pieces, "") }

func isOneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
