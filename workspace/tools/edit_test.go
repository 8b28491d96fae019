package tools

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEditChangesOnlyTheMatch(t *testing.T) {
	for _, c := range []struct{ name, before, old, new, after string }{
		{"plain", "a\nb\nc\n", "b", "B", "a\nB\nc\n"},
		{"CRLF", "a\r\nb\r\nc\r\n", "a\nb", "a\nx\nb", "a\r\nx\r\nb\r\nc\r\n"},
		{"CRLF spelt out", "a\r\nb\r\n", "a\r\nb", "x\r\ny", "x\r\ny\r\n"},
		{"CRLF from the line end", "a\r\nb\r\nc\r\n", "\nb", "", "a\r\nc\r\n"},
		{"CRLF without a last end", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"mixed ends", "a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nb\nC\nd", "a\r\nb\nC\r\nd\n"},
		{"BOM", "\ufeffa\nb\n", "a\n", "x\n", "\ufeffx\nb\n"},
		{"UTF-16", "\xff\xfea\x00\r\x00\n\x00b\x00", "b", "é", "\xff\xfea\x00\r\x00\n\x00\xe9\x00"},
		{"Latin-1 elsewhere", "caf\xe9\nb\n", "b", "c", "caf\xe9\nc\n"},
		{"Latin-1 in the match", "caf\xe9 cr\xe8me = 1\n", "caf\ufffd cr\ufffdme = 1", "caf\ufffd cr\ufffdme = 2", "caf\xe9 cr\xe8me = 2\n"},
		{"trailing spaces elsewhere", "a  \nb\t\nc", "c", "d", "a  \nb\t\nd"},
		{"a lone CR", "a\rb\n", "b", "c", "a\rc\n"},
		{"dollars stay text", "a\n", "a", `$1 \1 $&`, "$1 \\1 $&\n"},
		{"line numbers copied", "a\n\tb\nc\n", "2\t\tb\n3\tc", "2\t\tx\n3\tc", "a\n\tx\nc\n"},
		{"a table's own numbers", "1\ta\n2\tb\n", "2\tb", "2\tc", "1\ta\n2\tc\n"},

		{"spaces for tabs", "func f() {\n\tif x {\n\t\ty()\n\t}\n}\n", "    if x {\n        y()\n    }", "    if x {\n        if z {\n            y()\n        }\n    }",
			"func f() {\n\tif x {\n\t\tif z {\n\t\t\ty()\n\t\t}\n\t}\n}\n"},
		{"two spaces for tabs", "f {\n\tg {\n\t\ty\n\t}\n}\n", "  g {\n    y\n", "  g {\n    h {\n      y\n    }\n", "f {\n\tg {\n\t\th {\n\t\t\ty\n\t\t}\n\t}\n}\n"},
		{"one line grows", "f {\n\t\ty()\n}\n", "        y()", "        if x {\n            y()\n        }", "f {\n\t\tif x {\n\t\t\ty()\n\t\t}\n}\n"},
		{"tabs for spaces", "def f():\n  if x:\n    y()\n", "\tif x:\n\t\ty()", "\tif x:\n\t\ty()\n\tz()", "def f():\n  if x:\n    y()\n  z()\n"},
		{"dedented", "class A:\n    def f():\n        a()\n", "def f():\n    a()\n", "def f():\n    if b:\n        a()\n", "class A:\n    def f():\n        if b:\n            a()\n"},
		{"first line's indent left out", "f {\n\tg {\n\t\ty\n\t}\n}\n", "g {\n        y\n    }", "h {\n        z\n    }", "f {\n\th {\n\t\tz\n\t}\n}\n"},
		{"a shallower line", "a:\n\tb:\n\t\tc\n", "        c\n", "        c\n    d\n", "a:\n\tb:\n\t\tc\n\td\n"},
		{"kept lines keep their spacing", "\ta   = 1  \r\n\tbcd = 2\r\n", "  a = 1\n  bcd = 2", "  a = 1\n  bcd = 3", "\ta   = 1  \r\n\tbcd = 3\r\n"},
		{"a loose deletion", "a\n\tb\nc\n", "    b\n", "", "a\nc\n"},
		{"a blank line replaced", "\ta\n\nb\n", "  a\n\n", "  a\n  c\n", "\ta\n\tc\nb\n"},
		{"loose within a line", "x = f(a,b) // c\n", "f(a, b)", "g(a, b)", "x = g(a, b) // c\n"},
		{"a blank line forgotten", "\ta\n\n\tb\n", "\ta\n\tb", "\ta\n\tc", "\ta\n\tc\n"},
		{"a recipe", "all:\n\tgo build\n", "all:\n    go build", "all:\n    go vet\n    go build", "all:\n\tgo vet\n\tgo build\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p := newProject(t, map[string]string{"f": c.before})
			p.read("f")
			p.use("edit", change("f", c.old, c.new))
			p.holds("f", c.after)
		})
	}
}

func TestEditLeavesEveryOtherByteAlone(t *testing.T) {
	p := newProject(t, nil)
	pieces := rapid.SampledFrom([]string{"a", "bc", " ", "\t", "\n", "\r\n", "\rz", "é", "\xe9", "\xff ", "日本", "\ufffd", "\ufeff", "  \n", "}"})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 30), func(parts []string) string { return strings.Join(parts, "") })
	typed := rapid.StringOf(rapid.SampledFrom([]rune("xy \t\né")))
	rapid.Check(t, func(t *rapid.T) {
		prefix := rapid.SampledFrom([]string{"^", "\ufeff"}).Draw(t, "start") + text.Draw(t, "prefix")
		match, suffix := "<"+text.Draw(t, "match")+">", text.Draw(t, "suffix")
		new := "(" + typed.Draw(t, "new") + ")"
		p.put("f", prefix+match+suffix)
		p.read("f")
		old := string([]rune(withLF(match)))
		if result := p.try("edit", change("f", old, new)); result.Failed {
			t.Fatal(result.Text)
		}
		middle, hasPrefix := strings.CutPrefix(p.content("f"), prefix)
		middle, hasSuffix := strings.CutSuffix(middle, suffix)
		if !hasPrefix || !hasSuffix || withLF(middle) != new {
			t.Fatalf("the file became %q", p.content("f"))
		}
	})
}

func TestALooseEditChangesOnlyWhatWasAsked(t *testing.T) {
	typed := rapid.StringOfN(rapid.SampledFrom([]rune("ab{ \t\n")), 0, 24, -1)
	visible := func(text string) string { return strings.Join(strings.Fields(text), "") }
	rapid.Check(t, func(t *rapid.T) {
		text, old, new := typed.Draw(t, "text"), typed.Draw(t, "old"), typed.Draw(t, "new")
		if rapid.Bool().Draw(t, "related") {
			text += "\n" + strings.ReplaceAll(old, " ", "\t") + "\n" + typed.Draw(t, "rest")
		}
		found, _, _ := findReplacements(text, old, new, rapid.Bool().Draw(t, "all"))
		end := 0
		for _, r := range found {
			if r.start < end || visible(text[r.start:r.end]) != visible(old) || visible(r.text) != visible(new) {
				t.Fatalf("replaced %q with %q", text[r.start:r.end], r.text)
			}
			end = r.end
		}
	})
}

func TestNearestTextTellsApartLinesWithTheSameNames(t *testing.T) {
	p := newProject(t, map[string]string{"count.go": "func (i *count) Set() {\n\tif ready {\n\t\t*i = count(*i + 2)\n\t}\n}\n"})
	p.read("count.go")
	p.refuses("edit", change("count.go", "*i = count(*i + 3)", "x"), "nearest", "3\t\t\t*i = count(*i + 2)")
}

func TestEditErrorsSayWhatToTry(t *testing.T) {
	const source = "package p\n\nfunc sum(values []int) int {\n\ttotal := 0\n\tfor _, v := range values {\n\t\ttotal += v\n\t}\n\treturn total\n}\n"
	p := newProject(t, map[string]string{"src/sum.go": source, "aaa": "aaa", "words": "foobar x\n"})
	p.refuses("edit", change("src/sum.go", "total", "t"), "not read it", "Read it first")
	for _, name := range []string{"src/sum.go", "aaa", "words"} {
		p.read(name)
	}
	p.refuses("edit", change("src/sum.go", "total", "t"), "3 places (lines 4, 6, 8)", "replace_all")
	p.refuses("edit", change("src/sum.go", "for _, x := range values {\n  total += x", "y"), "nearest", "5\t\tfor _, v := range values {\n6\t\t\ttotal += v")
	p.refuses("edit", change("src/sum.go", "zebra", "y"), "Nothing there is like it")
	p.refuses("edit", change("src/sum.go", "total := 1", "total := 0"), "may be done already")
	p.refuses("edit", change("src/sum.go", "", "x"), "old_string is empty")
	p.refuses("edit", change("src/sum.go", "total", "total"), "the same")
	p.refuses("edit", change("sum.go", "a", "b"), "does not exist. Did you mean src/sum.go?")
	p.refuses("edit", change("src", "a", "b"), "is a folder")
	p.refuses("edit", change("aaa", "aa", "b"), "2 places")
	p.refuses("edit", change("words", "foo bar", "b"), "not in the file")
	p.refuses("edit", change("words", "bar  x", "b"), "not in the file")
	p.holds("src/sum.go", source)

	all := change("src/sum.go", "total", "t")
	all["replace_all"] = "True"
	result := p.use("edit", all)
	p.holds("src/sum.go", strings.ReplaceAll(source, "total", "t"))
	mentions(t, result.Diff, "--- a/src/sum.go\n+++ b/src/sum.go\n", "-\ttotal := 0\n+\tt := 0\n")
	if result.Added != 3 || result.Removed != 3 {
		t.Fatalf("+%d -%d", result.Added, result.Removed)
	}
}

func TestUnreadableBytesAreNotWrittenAsReplacementCharacters(t *testing.T) {
	p := newProject(t, map[string]string{"f": "caf\xe9\nb\n"})
	p.read("f")
	p.refuses("edit", change("f", "b", "caf\ufffd"), "not UTF-8")
	p.use("write", args{"path": "f", "content": "caf\ufffd\nc\n"})
	p.holds("f", "caf\xe9\nc\n")
}
