package transcript

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"freegent/app/protocol"
	"freegent/panels/style"
)

func drawText(t *rapid.T) string {
	pieces := []string{"word ", "\n", "\n\n", "世界👨‍👩‍👧e\u0301", "```go\n", "- ", "> ", "a|b\n--|--\n", "\r", "\t", "\x1b[31m", "\x1b]52;c;", "\xff",
		loopDiff, "@@ -1,9 +1,9 @@\n", "+++ ", strings.Repeat("line\n", 20), strings.Repeat("x", 300)}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8).Draw(t, "text"), "")
}

func drawItem(t *rapid.T, id string) protocol.Item {
	item := protocol.Item{ID: id, Text: drawText(t), Author: drawText(t), Live: rapid.Bool().Draw(t, "live")}
	item.Kind = rapid.SampledFrom([]protocol.ItemKind{
		protocol.ItemUser, protocol.ItemAssistant, protocol.ItemReasoning, protocol.ItemTool, protocol.ItemError, protocol.ItemDiff,
	}).Draw(t, "kind")
	if item.Kind == protocol.ItemTool {
		item.Tool = &protocol.ToolCard{Name: "shell", Subject: drawText(t), Diff: drawText(t), Failed: rapid.Bool().Draw(t, "failed")}
	}
	return item
}

func TestAnythingInAnyOrderFitsTheView(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := New()
		id := rapid.SampledFrom([]string{"a", "b", "c", "d"})
		number := rapid.IntRange(-3, 40)
		cell := func(t *rapid.T) (int, int) { return number.Draw(t, "x"), number.Draw(t, "y") }
		t.Repeat(map[string]func(*rapid.T){
			"item":   func(t *rapid.T) { l.Add(drawItem(t, id.Draw(t, "id"))) },
			"delta":  func(t *rapid.T) { delta(l, id.Draw(t, "id"), drawText(t)) },
			"remove": func(t *rapid.T) { l.Apply(protocol.Event{Kind: protocol.EventRemove, ID: id.Draw(t, "id")}) },
			"reset": func(t *rapid.T) {
				items := []protocol.Item{drawItem(t, "a"), drawItem(t, "b")}
				l.Apply(protocol.Event{Kind: protocol.EventReset, Items: items[:rapid.IntRange(0, 2).Draw(t, "items")]})
			},
			"scroll": func(t *rapid.T) { l.Scroll(number.Draw(t, "rows") - 25) },
			"top":    func(*rapid.T) { l.ScrollToTop() },
			"fold":   func(*rapid.T) { l.SetUnfolded(!l.Unfolded()) },
			"search": func(t *rapid.T) {
				l.Search(rapid.SampledFrom([]string{"", "line", "x", " ", "界", "\xff"}).Draw(t, "query"))
			},
			"next":   func(t *rapid.T) { l.FindNext(rapid.Bool().Draw(t, "older")) },
			"press":  func(t *rapid.T) { l.Press(cell(t)) },
			"drag":   func(t *rapid.T) { l.Drag(cell(t)) },
			"let go": func(t *rapid.T) { l.Release(cell(t)) },
			"frame": func(t *rapid.T) {
				width, height := l.width, l.height
				if rapid.Bool().Draw(t, "resize") {
					width, height = cell(t)
				}
				rows := l.Rows(width, height)
				if len(rows) > max(height, 0) {
					t.Fatalf("%d rows", len(rows))
				}
				for _, row := range rows {
					if text := row.String(); row.Width() > width || style.Label(text, style.Plain).String() != text {
						t.Fatalf("%q is too wide or not clean", text)
					}
				}
			},
		})
	})
}

func TestAnySplitOfDeltasGivesTheSameView(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := drawItem(t, "a")
		whole.Text += drawText(t)
		start := whole
		start.Text = ""
		streamed, direct := logOf(start), logOf(whole)
		unfolded := rapid.Bool().Draw(t, "unfolded")
		streamed.SetUnfolded(unfolded)
		direct.SetUnfolded(unfolded)
		for rest := whole.Text; rest != ""; {
			size := rapid.IntRange(1, len(rest)).Draw(t, "size")
			streamed.Rows(40, 30)
			delta(streamed, "a", rest[:size])
			rest = rest[size:]
		}
		if !slices.EqualFunc(streamed.Rows(40, 30), direct.Rows(40, 30), slices.Equal) {
			t.Fatalf("got\n%s\nwant\n%s", show(streamed, 40, 30), show(direct, 40, 30))
		}
	})
}
