package web

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// maxLink leaves out addresses that are data, and bounds what a long base can add to each link.
const maxLink = 500

// pageText gives a page's content much as Markdown would have it. Nothing is
// escaped: it is for reading, not for rendering.
func pageText(source string, address *url.URL) string {
	document, err := html.ParseWithOptions(strings.NewReader(source), html.ParseOptionEnableScripting(false))
	if err != nil {
		return source // nested more deeply than the parser goes
	}
	c := converter{base: &url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path, RawPath: address.RawPath}}
	if base := find(document, atom.Base); base != nil {
		if parsed, err := c.base.Parse(attribute(base, "href")); err == nil {
			c.base = parsed
		}
	}
	if title := find(document, atom.Title); title != nil {
		c.words("Title: " + plainText(title))
		c.gap(2)
	}
	// Menus come last, where they can't push the content out of a long page.
	c.children(document)
	for i := 0; i < len(c.menus); i++ {
		if c.gap(2); i == 0 {
			c.words("Navigation:")
			c.gap(2)
		}
		c.children(c.menus[i])
	}
	return c.out.String()
}

type converter struct {
	layout
	base  *url.URL
	menus []*html.Node
	// inCell keeps blocks on one line.
	inCell bool
}

func (c *converter) children(n *html.Node) {
	for child := range n.ChildNodes() {
		if child.Type == html.TextNode {
			c.words(child.Data)
		} else if child.Type == html.ElementNode && !isHidden(child) {
			c.element(child)
		}
	}
}

func (c *converter) block(n *html.Node, gap int, opening string) {
	if c.inCell {
		c.words(" ")
		c.children(n)
		c.words(" ")
		return
	}
	c.gap(gap)
	c.around(n, opening, "")
	c.gap(gap)
}

// around adds the marks only if there turns out to be text between them.
func (c *converter) around(n *html.Node, opening, closing string) {
	before, pending := c.out.Len(), c.opening
	c.opening += opening
	if c.children(n); c.out.Len() == before {
		c.opening = pending
	} else {
		c.out.WriteString(closing)
	}
}

func (c *converter) element(n *html.Node) {
	switch n.DataAtom {
	case atom.Head, atom.Script, atom.Style, atom.Template, atom.Svg, atom.Iframe, atom.Select, atom.Canvas:
	case atom.Nav:
		c.menus = append(c.menus, n)
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		c.block(n, 2, strings.Repeat("#", int(n.Data[1]-'0'))+" ")
	case atom.P, atom.Dl, atom.Table, atom.Figure, atom.Hr:
		c.block(n, 2, "")
	case atom.Div, atom.Section, atom.Article, atom.Main, atom.Header, atom.Footer, atom.Aside, atom.Form, atom.Fieldset,
		atom.Details, atom.Summary, atom.Dt, atom.Dd, atom.Li, atom.Caption, atom.Figcaption, atom.Address, atom.Br:
		c.block(n, 1, "")
	case atom.Blockquote:
		c.gap(2)
		c.indented("> ", "> ", func() { c.children(n) })
		c.gap(2)
	case atom.Ul, atom.Ol:
		c.list(n)
	case atom.Tr:
		c.row(n)
	case atom.Pre:
		c.code(n)
	case atom.Code, atom.Kbd, atom.Samp:
		c.around(n, "`", "`")
	case atom.Strong, atom.B:
		c.around(n, "**", "**")
	case atom.Del, atom.S:
		c.around(n, "~~", "~~")
	case atom.Button, atom.Textarea, atom.Label:
		c.words(" ")
		c.children(n)
		c.words(" ")
	case atom.Sup:
		c.around(n, "^", "")
	case atom.A:
		if target := c.link(attribute(n, "href")); target != "" {
			c.around(n, "[", "]("+target+")")
		} else {
			c.children(n)
		}
	case atom.Img:
		if alt := strings.TrimSpace(attribute(n, "alt")); alt != "" {
			c.words(fmt.Sprintf("![%s](%s)", alt, c.link(attribute(n, "src"))))
		}
	default:
		c.children(n)
	}
}

func (c *converter) link(reference string) string {
	reference = strings.TrimSpace(reference)
	// Resolving would escape a mask, which then could be sent as if it were the value.
	if strings.Contains(reference, "[masked:") {
		return reference
	}
	target, err := c.base.Parse(reference)
	if err != nil || reference == "" || reference[0] == '#' || !isWeb(target) && target.Scheme != "mailto" || len(target.String()) > maxLink {
		return ""
	}
	return target.String()
}

func (c *converter) list(n *html.Node) {
	if c.inCell {
		c.block(n, 1, "")
		return
	}
	gap := 2
	if n.Parent.DataAtom == atom.Li {
		gap = 1
	}
	c.gap(gap)
	number, _ := strconv.Atoi(cmp.Or(attribute(n, "start"), "1"))
	for item := range n.ChildNodes() {
		marker := "- "
		switch {
		case item.Type == html.TextNode:
			c.words(item.Data)
			continue
		case item.Type != html.ElementNode || isHidden(item):
			continue
		case item.DataAtom != atom.Li:
			marker = "  "
		case n.DataAtom == atom.Ol:
			marker = strconv.Itoa(number) + ". "
			number++
		}
		c.gap(1)
		c.indented(marker, strings.Repeat(" ", len(marker)), func() { c.element(item) })
	}
	c.gap(gap)
}

func (c *converter) row(n *html.Node) {
	// A table that holds tables or code lays a page out, and has no rows to speak of.
	if c.inCell || find(n, atom.Table) != nil || find(n, atom.Pre) != nil {
		for cell := range n.ChildNodes() {
			c.block(cell, 1, "")
		}
		return
	}
	c.gap(1)
	cells, headings := 0, 0
	c.inCell = true
	for cell := range n.ChildNodes() {
		if cell.Type == html.ElementNode {
			c.words("| ")
			c.block(cell, 0, "")
			if cells++; cell.DataAtom == atom.Th {
				headings++
			}
		}
	}
	c.inCell = false
	c.words("|")
	if c.gap(1); headings == cells && cells > 0 {
		c.words(strings.Repeat("|---", cells) + "|")
		c.gap(1)
	}
}

func (c *converter) code(n *html.Node) {
	classes := attribute(n, "class")
	if inner := find(n, atom.Code); inner != nil {
		classes += " " + attribute(inner, "class")
	}
	_, language, _ := strings.Cut(classes, "language-")
	language, _, _ = strings.Cut(language, " ")
	text, fence := strings.TrimRight(plainText(n), " \t\n"), "```"
	if strings.Contains(text, fence) {
		fence = "~~~~"
	}
	c.gap(2)
	for line := range strings.SplitSeq(fence+language+"\n"+text+"\n"+fence, "\n") {
		c.write(line)
		c.gap(1)
	}
	c.gap(2)
}

func isHidden(n *html.Node) bool {
	for _, a := range n.Attr {
		if a.Key == "hidden" && a.Val != "until-found" || a.Key == "style" && strings.Contains(strings.ReplaceAll(a.Val, " ", ""), "display:none") {
			return true
		}
	}
	return false
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func find(n *html.Node, name atom.Atom) *html.Node {
	for inner := range n.Descendants() {
		if inner.DataAtom == name && inner.Namespace == "" {
			return inner
		}
	}
	return nil
}

func plainText(n *html.Node) string {
	var text strings.Builder
	for inner := range n.Descendants() {
		switch {
		case inner.Type == html.TextNode:
			text.WriteString(inner.Data)
		case inner.DataAtom == atom.Br, inner.DataAtom == atom.Div && text.Len() > 0 && !strings.HasSuffix(text.String(), "\n"):
			text.WriteByte('\n')
		}
	}
	return text.String()
}
