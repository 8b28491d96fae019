package markdown

import (
	"bytes"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"

	"freegent/panels/style"
)

// phrase gathers the lines of a paragraph, a heading or a cell. A line break
// in the source stays one, as models and people both mean it in a chat.
type phrase struct {
	source []byte
	inCell bool
	lines  []style.Line
	// Text of one style is joined before it becomes a span: the parser cuts it
	// at every space, and even inside graphemes.
	pending []byte
	ink     style.Style
}

func (t *tree) inline(node ast.Node, ink style.Style) []style.Line {
	_, inCell := node.(*gfm.TableCell)
	p := phrase{source: t.source, inCell: inCell, lines: []style.Line{nil}}
	p.children(node, ink)
	p.flush()
	return p.lines
}

func (p *phrase) write(text []byte, ink style.Style) {
	if ink != p.ink {
		p.flush()
	}
	p.pending, p.ink = append(p.pending, text...), ink
}

// flush cleans the text once more, since an entity can spell any character.
func (p *phrase) flush() {
	last := &p.lines[len(p.lines)-1]
	*last = append(*last, style.Label(string(p.pending), p.ink)...)
	p.pending = p.pending[:0]
}

func (p *phrase) breakLine() {
	p.flush()
	p.lines = append(p.lines, nil)
}

func (p *phrase) children(parent ast.Node, ink style.Style) {
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		p.node(child, ink)
	}
}

func (p *phrase) node(node ast.Node, ink style.Style) {
	switch node := node.(type) {
	case *ast.Text:
		if node.IsRaw() {
			p.write(node.Value(p.source), ink)
		} else {
			p.write(unescape(node.Value(p.source)), ink)
		}
		if node.SoftLineBreak() || node.HardLineBreak() {
			p.breakLine()
		}
	case *ast.CodeSpan:
		p.children(node, style.Code.Over(ink))
	case *ast.Emphasis:
		if node.Level == 1 {
			p.children(node, ink|style.Italic)
		} else {
			p.children(node, ink|style.Bold)
		}
	case *gfm.Strikethrough:
		p.children(node, ink|style.Strike)
	case *ast.AutoLink:
		p.write(node.Label(p.source), (style.Link | style.Underline).Over(ink))
	case *ast.Link:
		p.link(node, node.Destination, ink)
	case *ast.Image:
		p.write([]byte("[image] "), style.Muted.Over(ink))
		p.link(node, node.Destination, ink)
	case *ast.RawHTML:
		tag := node.Segments.Value(p.source)
		if p.inCell && strings.EqualFold(strings.Trim(string(tag), "</ >"), "br") {
			p.breakLine()
		} else {
			p.write(tag, ink)
		}
	default:
		p.children(node, ink)
	}
}

// link shows where it leads, so that its label can't mislead.
func (p *phrase) link(node ast.Node, destination []byte, ink style.Style) {
	destination = unescape(destination)
	linked := (style.Link | style.Underline).Over(ink)
	if !node.HasChildren() {
		p.write(destination, linked)
		return
	}
	p.flush()
	p.children(node, linked)
	if len(destination) > 0 && !bytes.Equal(p.pending, destination) {
		p.write([]byte(" ("+string(destination)+")"), style.Muted.Over(ink))
	}
}

// unescape resolves backslashes and entities in one pass, so that neither undoes the other.
func unescape(text []byte) []byte {
	if !bytes.ContainsAny(text, `\&`) {
		return text
	}
	const longestEntity = 34
	plain := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && util.IsPunct(text[i+1]) {
			i++
		} else if text[i] == '&' {
			name, _, ended := bytes.Cut(text[i+1:min(i+longestEntity, len(text))], []byte(";"))
			_, named := util.LookUpHTML5EntityByName(string(name))
			if ended && (named || bytes.HasPrefix(name, []byte("#")) && !bytes.ContainsAny(name, `\& `)) {
				plain = append(plain, html.UnescapeString("&"+string(name)+";")...)
				i += len(name) + 1
				continue
			}
		}
		plain = append(plain, text[i])
	}
	return plain
}
