package markdown

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/chroma/v2"
	"pgregory.net/rapid"

	"freegent/panels/style"
)

func rowsOf(d *Document, r *Renderer, width int) []style.Line {
	var rows []style.Line
	for i := range d.Len() {
		rows = append(rows, r.Rows(d.Block(i), width)...)
	}
	return rows
}

func render(text string, growing bool, width int) []style.Line {
	var d Document
	d.Update(text, growing)
	return rowsOf(&d, &Renderer{}, width)
}

func plain(rows []style.Line) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.TrimRight(row.String(), " "))
	}
	return strings.Join(lines, "\n")
}

var samples = map[string]struct{ source, want string }{
	"headings":      {"# One\ntext\n\nTwo\n---\n", "One\n\ntext\n\nTwo"},
	"inline":        {"**a** *b* ~~c~~ `*d*\\` \\* &amp;lt; \\&lt;", "a b c *d*\\ * &lt; &lt;"},
	"wrapped item":  {"- one two three four five six seven\n- b", "• one two three four five six\n  seven\n• b"},
	"nested":        {"1. a\n   - b\n1. c\n\n1. d", "1. a\n   ◦ b\n2. c\n\n3. d"},
	"after prose":   {"Steps:\n- a\n\nin\n1984. it", "Steps:\n• a\n\nin\n1984. it"},
	"tasks":         {"- [x] a\n- [ ] b", "✓ a\n○ b"},
	"quote":         {"> a\n>\n> - b", "┃ a\n┃\n┃ • b"},
	"links":         {"[a](http://x) <http://y>\n[http://z](http://z)", "a (http://x) http://y\nhttp://z"},
	"image":         {"![cat](http://x/c.png)", "[image] cat (http://x/c.png)"},
	"definition":    {"[a][1]\n\n[1]: http://x", "[a][1]\n\n[1]: http://x"},
	"html":          {"<div>\n**a** Vec<T>\n</div>", "<div>\na Vec<T>\n</div>"},
	"code":          {"a\n```go\nif x {\n\n\ty()\n}\n```\nb", "a\n\n│ if x {\n│\n│     y()\n│ }\n\nb"},
	"open fence":    {"~~~\n# a", "│ # a"},
	"longer fence":  {"````md\n```\na\n```\n````", "│ ```\n│ a\n│ ```"},
	"code in item":  {"1. a\n   ```sh\n   b\n\n   c\n   ```\n2. d", "1. a\n   │ b\n   │\n   │ c\n2. d"},
	"indented code": {"a\n\n    b\n\n    c", "a\n\n│ b\n│\n│ c"},
	"CRLF":          {"- a\r\n\r\n```\r\nb\r\n```\r\nc\r\n", "• a\n\n│ b\n\nc"},
	"escapes":       {"a\x1b[2J&#27;[2J&#x202e;b\n```\n\x1b[2J\n```", "ab\n\n│ ^[[2J"},
	"table": {
		"| a | 世界 |\n|---|--:|\n| `x\\|y` | 1 |",
		"┌─────┬──────┐\n│ a   │ 世界 │\n├─────┼──────┤\n│ x|y │    1 │\n└─────┴──────┘",
	},
	"squeezed table": {
		"a | b\n--|--\nx<br>y | one two three four five six",
		"┌───┬────────────────────────┐\n│ a │ b                      │\n├───┼────────────────────────┤\n" +
			"│ x │ one two three four     │\n│ y │ five six               │\n└───┴────────────────────────┘",
	},
	"crowded table": {
		"a|b|c\n--|--|--\nlong words|more words|yet more\n1|2|3",
		"a: long words\nb: more words\nc: yet more\n\na: 1\nb: 2\nc: 3",
	},
}

func TestSamples(t *testing.T) {
	for name, sample := range samples {
		if got := plain(render(sample.source, false, 30)); got != sample.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, sample.want)
		}
	}
}

func inkAt(t *testing.T, rows []style.Line, text string) style.Style {
	t.Helper()
	for _, span := range slices.Concat(rows...) {
		if strings.Contains(span.Text, text) {
			return span.Style
		}
	}
	t.Fatalf("no %q in\n%s", text, plain(rows))
	return 0
}

func TestHighlighting(t *testing.T) {
	for _, info := range []string{"go", "Go", "golang title=x", "cmd/main.go"} {
		for _, growing := range []bool{false, true} {
			rows := render("```"+info+"\n/* one\ntwo */\nfunc f() { g(\"text\")", growing, 80)
			for text, want := range map[string]style.Style{"func": style.Keyword, "text": style.String, "two": style.Comment} {
				if got := inkAt(t, rows, text); got != want {
					t.Errorf("%q, growing %t: %q has style %d, want %d", info, growing, text, got, want)
				}
			}
		}
	}
}

func TestLongCodeIsNotCutInsideAString(t *testing.T) {
	rows := render("```py\ns = \"\"\"\n"+strings.Repeat("words\n\n", 80)+"last\n\"\"\"\nimport os\n```", false, 80)
	if inkAt(t, rows, "last") != style.String || inkAt(t, rows, "import") != style.Keyword {
		t.Error("the lexer lost its place")
	}
}

func TestLargeStructuresAreCutButKeepTheirForm(t *testing.T) {
	for name, c := range map[string]struct{ head, line, row string }{
		"code":         {"```go\n", "x := %d\n", "│ x := %d"},
		"code in item": {"- a\n  ```\n", "  # %d\n", "│ # %d"},
		"list":         {"", "1. x%d\n", ". x%d"},
		"table":        {"a|b\n--|--\n", "k|x%d\n", "│ k │ x%d"},
	} {
		const lines = 3000
		var text strings.Builder
		text.WriteString(c.head)
		for i := range lines {
			fmt.Fprintf(&text, c.line, i)
		}
		var d Document
		d.Update(text.String(), false)
		for i := range d.Len() {
			if size := len(d.Block(i).Source); size > largestBlock {
				t.Errorf("%s: a block of %d bytes", name, size)
			}
		}
		rest := plain(rowsOf(&d, &Renderer{}, 40))
		for i := range lines {
			var found bool
			if _, rest, found = strings.Cut(rest, fmt.Sprintf(c.row, i)); !found {
				t.Fatalf("%s: line %d is missing", name, i)
			}
		}
	}
}

func TestAnySplitGivesTheSameRows(t *testing.T) {
	pieces := []string{"\n", "\n", "\n\n", "```", "```go\n", "~~~\n", "- ", "1. ", "  ", "> ", "# ", "---", "a|b\n--|--\n", "|",
		"text ", "**", "`", "/*", "*/", "世界", "\r\n", "\x1b[1m", strings.Repeat("x := 1\n\n", 7), strings.Repeat("long ", 900)}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 30).Draw(t, "text"), "")
		ends := rapid.SliceOfN(rapid.IntRange(0, len(text)), 0, 6).Draw(t, "ends")
		slices.Sort(ends)
		var d Document
		var r Renderer
		check := func(text string, growing bool) {
			d.Update(text, growing)
			if got, want := rowsOf(&d, &r, 40), render(text, growing, 40); !reflect.DeepEqual(got, want) {
				t.Fatalf("%q gave\n%s\nwant\n%s", text, plain(got), plain(want))
			}
		}
		for _, end := range ends {
			check(text[:end], true)
		}
		check(text, false)
	})
}

func TestAGrowingReplyNeverShowsAFence(t *testing.T) {
	const text = "a\n```go\nx\n```\nb\n"
	for end := range len(text) {
		if got := plain(render(text[:end], true, 40)); strings.Contains(got, "`") {
			t.Errorf("%q shows as %q", text[:end], got)
		}
	}
}

func TestCostlyInputStaysText(t *testing.T) {
	wide := strings.Repeat("a|", 500) + "\n" + strings.Repeat("-|", 500) + "\n" + strings.Repeat("x\n", 3000)
	for _, text := range []string{wide, strings.Repeat("> - ", 500) + "x\n"} {
		if got := plain(render(text, false, 3000)); got+"\n" != text {
			t.Errorf("%.20q became %.20q", text, got)
		}
	}
	// Go's lexer backtracks without end on an open string of backslashes.
	var r Renderer
	line := `f("` + strings.Repeat(`\`, 200)
	if got := plain(r.highlight(line, "go")); got != line {
		t.Errorf("got %q", got)
	}
}

// costlyLexer spends more than the allowed processor time on each token, however busy the machine is.
type costlyLexer struct{ chroma.Lexer }

func (costlyLexer) Tokenise(_ *chroma.TokeniseOptions, text string) (chroma.Iterator, error) {
	return func() chroma.Token {
		for watch := startStopwatch(); !watch.past(lexingTime); {
			runtime.Gosched()
		}
		return chroma.Token{Type: chroma.Keyword, Value: text}
	}, nil
}

func TestALexerThatRunsOutOfTimeLeavesTheText(t *testing.T) {
	var r Renderer
	lines := []style.Line{exactLine("func", style.Plain)}
	if got := plain(r.colour(lines, costlyLexer{}, "go")); got != "func" || r.overruns["go"] != 1 {
		t.Errorf("got %q after %d overruns", got, r.overruns["go"])
	}
}

func FuzzRows(f *testing.F) {
	for _, sample := range samples {
		f.Add(sample.source, uint8(30))
	}
	f.Fuzz(func(t *testing.T, text string, width uint8) {
		for _, row := range render(text, width%2 == 0, int(width)) {
			if got := row.String(); style.Clean(got) != got || strings.ContainsAny(got, "\n\t") {
				t.Errorf("%q is not clean", got)
			}
		}
	})
}
