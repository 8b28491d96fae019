package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	"freegent/app/protocol"
	"freegent/panels/picture"
	"freegent/panels/style"
)

func show(l *Log, width, height int) string {
	var lines []string
	for _, row := range l.Rows(width, height) {
		lines = append(lines, strings.TrimRight(row.String(), " "))
	}
	return strings.Join(lines, "\n")
}

func logOf(items ...protocol.Item) *Log {
	l := New()
	l.Apply(protocol.Event{Kind: protocol.EventReset, Items: items})
	return l
}

func reply(text string) protocol.Item {
	return protocol.Item{ID: "r", Kind: protocol.ItemAssistant, Text: text}
}

func call(card protocol.ToolCard, output string) protocol.Item {
	return protocol.Item{ID: card.Name, Kind: protocol.ItemTool, Tool: &card, Text: output}
}

func delta(l *Log, id, text string) {
	l.Apply(protocol.Event{Kind: protocol.EventDelta, ID: id, Text: text})
}

func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}

func want(t *testing.T, got, want string) {
	t.Helper()
	if want = strings.TrimPrefix(want, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func wantIn(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("no %q in\n%s", part, got)
	}
}

func click(l *Log, x, y int) {
	l.Press(x, y)
	l.Release(x, y)
}

// painted returns the text in view that has a background.
func painted(l *Log, ground style.Style) string {
	var text strings.Builder
	for _, row := range l.Rows(l.width, l.height) {
		for _, span := range row {
			if ground.Over(span.Style) == span.Style {
				text.WriteString(span.Text)
			}
		}
	}
	return text.String()
}

const loopDiff = "--- a/parser.go\n+++ b/parser.go\n@@ -40,2 +40,2 @@\n {\n-for i < n-1 {\n+for i < size {\n"

func TestATurn(t *testing.T) {
	l := logOf(
		protocol.Item{Kind: protocol.ItemUser, Author: "ada", Text: "the parser drops the last field of every record"},
		protocol.Item{Kind: protocol.ItemReasoning, Text: "**Off by one**\n\nSurely."},
		call(protocol.ToolCard{Name: "read", Subject: "parser.go", Millis: 2}, "package parser"),
		call(protocol.ToolCard{Name: "edit", Subject: "parser.go", Diff: loopDiff, Added: 1, Removed: 1}, "edited"),
		call(protocol.ToolCard{Name: "shell", Subject: "go test ./... -run Everything", ExitCode: new(0), Millis: 1400}, numbered("ok %d\n", 7)),
		reply("Fixed."),
		protocol.Item{Kind: protocol.ItemWarning, Text: "rate limit"},
	)
	l.Apply(protocol.Event{Kind: protocol.EventItem, Item: &protocol.Item{
		Kind:  protocol.ItemChanges,
		Files: []protocol.FileChange{{Path: "parser.go", Added: 1, Removed: 1}, {Path: "a", Added: 5}},
	}})
	want(t, show(l, 44, 40), `
 ada    the parser drops the last field of
        every record

 ▸ thought  Off by one
 ▸ read  parser.go                     2 ms
 ▾ edit  parser.go  +1 −1
     40   {
     41 - for i < n-1 {
     41 + for i < size {
 ▾ shell go test ./... -ru…  exit 0 · 1.4 s
   │ … 2 earlier lines
   │ ok 3
   │ ok 4
   │ ok 5
   │ ok 6
   │ ok 7

 Fixed.

 ! rate limit

 Changed 2 files  +6 −1
   parser.go  +1 −1
   a          +5`)
	want(t, painted(l, style.OnAddedWord), "size")
	want(t, l.LastReply(), "Fixed.")
	l.SetUnfolded(true)
	for _, hidden := range []string{"Surely.", "package parser", "ok 1", "-run Everything"} {
		wantIn(t, show(l, 44, 60), hidden)
	}
}

func TestAFailureStaysInSight(t *testing.T) {
	for outcome, card := range map[string]protocol.ToolCard{
		"failed": {Name: "read", Failed: true},
		"exit 2": {Name: "shell", ExitCode: new(2)},
	} {
		l := logOf(call(card, "no such file"))
		for range 3 {
			for _, part := range []string{"✗", outcome, "no such file"} {
				wantIn(t, show(l, 40, 9), part)
			}
			click(l, 3, 0)
		}
	}
}

func TestAClickFoldsOneCard(t *testing.T) {
	l := logOf(call(protocol.ToolCard{Name: "shell"}, numbered("line %d\n", 30)), reply("end"))
	folded := show(l, 40, 12)
	click(l, 3, 0)
	wantIn(t, show(l, 40, 12), "shell\n   │ line 1\n")
	click(l, 3, 5)
	want(t, show(l, 40, 12), folded)
}

func TestGrowingOutputShowsItsTailAndIsBounded(t *testing.T) {
	item := call(protocol.ToolCard{Name: "shell", Subject: "yes"}, "")
	item.Live = true
	l := logOf(item)
	for range 20 {
		delta(l, "shell", strings.Repeat("y\n", 50_000))
		l.Rows(30, 9)
	}
	delta(l, "shell", "\x1b[32m10%\r90%")
	want(t, show(l, 30, 9), " ● shell yes          running\n   │ … 999996 earlier lines\n   │ y\n   │ y\n   │ y\n   │ y\n   │ 90%")
	if size := len(l.item(0).Text); size > liveOutputLimit {
		t.Errorf("%d bytes are held", size)
	}
}

func TestTheViewFollowsOnlyAtTheBottom(t *testing.T) {
	l := logOf(reply(numbered("line %d\n\n", 50)))
	wantIn(t, show(l, 30, 5), "line 50")
	l.Scroll(-10)
	held := show(l, 30, 5)
	wantIn(t, held, "line 45")
	delta(l, "r", "more\n\n")
	want(t, show(l, 30, 5), held)
	l.Add(protocol.Item{Kind: protocol.ItemNotice, Text: "below"})
	if l.Changed() || l.AtBottom() {
		t.Error("an item below the view disturbed it")
	}
	l.Scroll(100)
	l.Add(protocol.Item{Kind: protocol.ItemNotice, Text: "latest"})
	wantIn(t, show(l, 30, 5), "latest")
}

func TestAResizeHoldsThePlace(t *testing.T) {
	l := logOf(reply(numbered("w%d ", 900)))
	l.Rows(60, 5)
	l.Scroll(-30)
	before := show(l, 60, 5)
	for _, width := range []int{23, 140, 9, 77} {
		top, _, _ := strings.Cut(show(l, width, 5), "\n")
		wantIn(t, top, strings.Fields(before)[0])
	}
	want(t, show(l, 60, 5), before)
}

func TestItemsAreReplacedAndRemoved(t *testing.T) {
	l := logOf(reply("first try"))
	l.Rows(30, 5)
	l.Add(reply("other"))
	want(t, show(l, 30, 5), " other")
	l.Apply(protocol.Event{Kind: protocol.EventRemove, ID: "r"})
	l.Add(reply("again"))
	want(t, show(l, 30, 5), " again")
}

func TestAFrameLooksOnlyAtWhatItShows(t *testing.T) {
	l := logOf(session(10_000)...)
	l.Rows(80, 24)
	l.ScrollToTop()
	l.Rows(100, 24)
	looked := 0
	for _, e := range l.entries {
		if e != nil {
			looked++
		}
	}
	if parts := len(l.cache.recent) + len(l.cache.older); looked > 48 || parts > 48 {
		t.Errorf("%d items were looked at, and %d parts are held", looked, parts)
	}
}

func TestSearch(t *testing.T) {
	l := logOf(
		reply("aaaa bbbb cccc the **Lost** needle\n\n"+numbered("filler %d\n\n", 40)),
		call(protocol.ToolCard{Name: "read"}, numbered("%d\n", 40)+"lost needle\n"),
		protocol.Item{Kind: protocol.ItemNotice, Text: "LOST NEEDLE"},
	)
	l.Rows(28, 6)
	l.Search("lost")
	if !l.Search("lost needle") {
		t.Fatal("not found")
	}
	for _, match := range []string{"LOST NEEDLE", "lost needle", "Lostneedle", "LOST NEEDLE"} {
		want(t, painted(l, style.OnCurrentMatch), match)
		l.FindNext(true)
	}
	l.FindNext(false)
	want(t, painted(l, style.OnCurrentMatch), "LOST NEEDLE")
	wantIn(t, show(l, 28, 6), "▸ read")
	if l.Search("(nowhere") || painted(l, style.OnMatch) != "" {
		t.Error("found what is not there")
	}
}

func TestSelectionCopiesTheTextAsWritten(t *testing.T) {
	l := logOf(reply("one two three four five 世界\n\n```\nif x {\n  a_line_that_is_folded()\n```"))
	rows := len(l.Rows(20, 20))
	l.Press(5, 0)
	l.Drag(19, rows-1)
	want(t, l.Release(19, rows-1), "two three four five 世界\n\nif x {\n  a_line_that_is_folded()")
	l.Press(7, 1)
	l.Drag(1, 1)
	want(t, l.Release(1, 1), "five 世")
	want(t, painted(l, style.OnSelected), "five 世")
}

func TestPages(t *testing.T) {
	diff := loopDiff + "@@ -99 +99 @@\n--- x\n+++ y\n\\ No newline at end of file\n" +
		"diff --git a/old b/old\nindex 1..2\n--- a/old\n+++ /dev/null\n@@ -1 +0,0 @@\n-gone\r\n"
	want(t, show(NewDiff(diff), 40, 20), `
 parser.go  +2 −2
     40   {
     41 - for i < n-1 {
     41 + for i < size {
      ⋮
     99 - -- x
     99 + ++ y
     No newline at end of file

 old  −1
      1 - gone`)
	file := NewFile("a.go", "\ufeff"+numbered("var v%d\r\n", 200))
	want(t, show(file, 40, 2), "   1  var v1\n   2  var v2")
	file.Scroll(500)
	want(t, show(file, 40, 2), " 199  var v199\n 200  var v200")
}

func TestPictures(t *testing.T) {
	var data bytes.Buffer
	_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, 100, 100)))
	thumbnail, _ := picture.Decode(data.Bytes())
	var items []protocol.Item
	for i := range 8 {
		item := protocol.Item{Kind: protocol.ItemUser, Text: "look"}
		for j := range 5 {
			item.Images = append(item.Images, protocol.Image{ID: fmt.Sprint(i, j), Name: "a.png"})
		}
		items = append(items, item)
	}
	l := logOf(items...)
	if wantIn(t, show(l, 60, 99), "[image] a.png"); l.WantedImages() != nil {
		t.Error("images were asked for that can't be shown")
	}
	l.ShowPictures(true)
	l.Rows(60, 99)
	if wanted := l.WantedImages(); len(wanted) != 24 || wanted[0].ID != "2 0" {
		t.Errorf("asked for %v", wanted)
	}
	l.SetImage("7 2", thumbnail, nil)
	l.SetImage("7 3", nil, errors.New("gone"))
	wantIn(t, show(l, 60, 6), "a.png: gone")
	cropped := picture.Placement{Thumbnail: thumbnail, X: 3, Columns: 10, Rows: 5, Above: 1}
	if got := l.Placements(); len(got) != 1 || got[0] != cropped || l.WantedImages() != nil {
		t.Errorf("placed %v", got)
	}
}
