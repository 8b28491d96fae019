package markdown

import (
	"fmt"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"freegent/panels/style"
)

// Renderer lays out blocks, and remembers the code that it has highlighted
// lately. Its zero value is ready for use by one goroutine.
type Renderer struct {
	highlighted map[snippet][]style.Line
	remembered  int
	overruns    map[string]int // by language
}

// gfmParser leaves out HTML blocks and link definitions, so both stay as text.
// A definition would be lost otherwise, as its link is in another block.
var gfmParser = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(append(parser.DefaultInlineParsers(),
			util.Prioritized(extension.NewTaskCheckBoxParser(), 0),
			util.Prioritized(extension.NewStrikethroughParser(), 500),
			util.Prioritized(extension.NewLinkifyParser(), 999),
		)...),
		parser.WithParagraphTransformers(util.Prioritized(modestTables{}, 200)),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	)
})

// Rows lays out a block. Where the width leaves no room beside the margins of
// lists and quotes, rows are wider than it.
func (r *Renderer) Rows(block Block, width int) []style.Line {
	var rows []style.Line
	if block.gap {
		rows = append(rows, nil)
	}
	if block.code {
		return append(rows, codeRows(r.Code(block), width)...)
	}
	clean := style.Clean(block.tableHead + block.Source)
	if nestsTooDeep(clean) {
		return append(rows, wrapAll(style.Lines(clean, style.Plain), width)...)
	}
	source := []byte(clean)
	root := gfmParser().Parse(text.NewReader(source))
	if list, ok := root.FirstChild().(*ast.List); ok && block.number > 0 {
		list.Start = block.number
	}
	tree := tree{Renderer: r, source: source, growing: block.growing}
	return append(rows, tree.children(root, width)...)
}

// tree lays out one parsed block.
type tree struct {
	*Renderer
	source  []byte
	growing bool
	depth   int // of lists
}

func (t *tree) children(parent ast.Node, width int) []style.Line {
	_, inItem := parent.(*ast.ListItem)
	var rows []style.Line
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		if len(rows) > 0 && (!inItem || child.HasBlankPreviousLines()) {
			rows = append(rows, nil)
		}
		rows = append(rows, t.block(child, width)...)
	}
	return rows
}

func (t *tree) block(node ast.Node, width int) []style.Line {
	switch node := node.(type) {
	case *ast.Heading:
		ink := style.Bold
		if node.Level <= 3 {
			ink |= style.Heading
		}
		if node.Level == 1 {
			ink |= style.Underline
		}
		return wrapAll(t.inline(node, ink), width)
	case *ast.ThematicBreak:
		return []style.Line{{{Text: strings.Repeat("─", max(width, 1)), Style: style.Faint}}}
	case *ast.FencedCodeBlock:
		return t.code(node, languageIn(string(node.Language(t.source))), width)
	case *ast.CodeBlock:
		return t.code(node, "", width)
	case *ast.Blockquote:
		bar := style.Line{{Text: "┃ ", Style: style.Faint | style.Margin}}
		return t.nest(node, bar, bar, style.Italic, width)
	case *ast.List:
		return t.list(node, width)
	case *gfm.Table:
		return t.table(node, width)
	}
	return wrapAll(t.inline(node, style.Plain), width)
}

// nest lays out a container beside its margins, which it gives up when they
// would leave its text too little room.
func (t *tree) nest(node ast.Node, first, rest style.Line, ink style.Style, width int) []style.Line {
	const narrowest = 4
	if width-first.Width() < narrowest {
		return t.children(node, width)
	}
	rows := t.children(node, width-first.Width())
	if len(rows) == 0 {
		rows = []style.Line{nil}
	}
	if ink != style.Plain {
		for i, row := range rows {
			rows[i] = row.Under(ink)
		}
	}
	return style.Hang(rows, first, rest)
}

func (t *tree) list(list *ast.List, width int) []style.Line {
	bullet := [...]string{"• ", "◦ "}[t.depth%2]
	t.depth++
	defer func() { t.depth-- }()
	var rows []style.Line
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		marker := style.Span{Text: bullet, Style: style.Muted}
		if list.IsOrdered() {
			marker.Text = fmt.Sprintf("%d%c ", number, list.Marker)
			number++
		}
		first := style.Line{marker}
		if box := checkBox(item); box != nil && list.IsOrdered() {
			first = append(first, box...)
		} else if box != nil {
			first = box
		}
		if len(rows) > 0 && item.HasBlankPreviousLines() {
			rows = append(rows, nil)
		}
		hanging := style.Line{}.Pad(first.Width(), style.Plain)
		rows = append(rows, t.nest(item, first, hanging, style.Plain, width)...)
	}
	return rows
}

func checkBox(item ast.Node) style.Line {
	if item.FirstChild() == nil {
		return nil
	}
	box, ok := item.FirstChild().FirstChild().(*gfm.TaskCheckBox)
	switch {
	case !ok:
		return nil
	case box.IsChecked:
		return style.Line{{Text: "✓ ", Style: style.Success}}
	}
	return style.Line{{Text: "○ ", Style: style.Muted}}
}

func (t *tree) code(node ast.Node, language string, width int) []style.Line {
	lines := make([]string, node.Lines().Len())
	for i := range lines {
		segment := node.Lines().At(i)
		lines[i] = string(segment.Value(t.source))
	}
	return codeRows(t.highlightLines(lines, language, t.growing), width)
}

func wrapAll(lines []style.Line, width int) []style.Line {
	var rows []style.Line
	for _, line := range lines {
		rows = append(rows, line.Wrap(width)...)
	}
	return rows
}
