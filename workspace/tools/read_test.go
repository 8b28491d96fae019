package tools

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestReadShowsRanges(t *testing.T) {
	p := newProject(t, map[string]string{"f": "\ufeffa\r\n\r\nc\xe9\nd", "empty": "", "wide": "\xff\xfea\x00\n\x00b\x00", "sub/Parser.go": ""})
	p.gives("read", args{"path": "f"}, "1\ta\n2\t\n3\tc\ufffd\n4\td")
	p.gives("read", args{"file_path": p.path("f"), "offset": "2", "limit": 1.0}, "2\t\n[Lines 2-2 of 4 lines. To go on, read with offset 3.]")
	p.gives("read", args{"path": "f", "offset": 4, "limit": nil}, "4\td")
	p.gives("read", args{"path": "empty"}, "(The file is empty.)")
	p.gives("read", args{"path": "wide"}, "1\ta\n2\tb")
	p.gives("read", args{"path": "."}, "empty\nf\nsub/\nwide")
	p.refuses("read", args{"path": "f", "offset": 9}, "has 4 lines")
	p.refuses("read", args{"path": "f", "offset": -1}, "counts from 1")
	p.refuses("read", args{"path": "parser.go"}, "Did you mean sub/Parser.go?")
	p.refuses("read", args{"path": "sub/parsers.go"}, "Did you mean sub/Parser.go?")
	p.refuses("read", args{"path": "sub/lexer.go"}, "Use glob")
}

func TestReadPagesThroughALongFileWithoutAGap(t *testing.T) {
	var content strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&content, "%d %s\n", i, strings.Repeat("é", i%40))
	}
	p := newProject(t, map[string]string{"f": content.String()})
	var seen strings.Builder
	for offset, more := 1, true; more; {
		var page, note string
		page, note, more = strings.Cut(p.use("read", args{"path": "f", "offset": offset}).Text, "\n[")
		bare, _ := withoutLineNumbers(page)
		seen.WriteString(bare + "\n")
		_, _ = fmt.Sscanf(note[strings.LastIndexByte(note, ' ')+1:], "%d", &offset)
	}
	if seen.String() != content.String() {
		t.Fatal("the pages do not add up to the file")
	}
}

func TestAwkwardFilesAreClippedOrRefused(t *testing.T) {
	p := newProject(t, map[string]string{
		"minified": strings.Repeat("é", 1_500_000) + "end\nnext\n", "binary": "\x7fELF\x00", "huge": strings.Repeat("line\n", 5000), "zeros": "",
	})
	p.must(syscall.Mkfifo(p.path("fifo"), 0o644))
	p.must(os.Truncate(p.path("huge"), 5<<30))
	p.must(os.Truncate(p.path("zeros"), 5<<30))

	text := p.read("minified")
	mentions(t, text, "é"+cutLineMark+"\n2\tnext")
	bare, _ := withoutLineNumbers(text)
	p.refuses("write", args{"path": "minified", "content": bare}, "cut short")
	p.use("edit", change("minified", "end", "END"))
	mentions(t, p.use("grep", args{"pattern": "END", "path": "minified"}).Text, "minified:1:...é", "éEND")

	p.refuses("read", args{"path": "binary"}, "binary")
	p.refuses("read", args{"path": "zeros"}, "5.0 GB", "binary")
	mentions(t, p.read("huge"), "[Lines 1-2000 of a file of 5.0 GB.")
	p.refuses("edit", change("huge", "a", "b"), "5.0 GB", "shell")
	p.refuses("read", args{"path": "fifo"}, "pipe")
	p.refuses("write", args{"path": "fifo", "content": "x"}, "pipe")
	p.refuses("grep", args{"path": "fifo", "pattern": "x"}, "pipe")
}

func TestReadGivesImagesThatVendorsAccept(t *testing.T) {
	encode := func(width, height int) string {
		var data bytes.Buffer
		if err := png.Encode(&data, image.NewGray(image.Rect(0, 0, width, height))); err != nil {
			t.Fatal(err)
		}
		return data.String()
	}
	small := encode(30, 20)
	p := newProject(t, map[string]string{"shot.jpg": small, "wide.png": encode(8000, 40), "cut.png": small[:len(small)-20], "text.png": "hello"})
	if got := p.use("read", args{"path": "shot.jpg"}).Images[0]; got.MIME != "image/png" || string(got.Data) != small || got.Name != "shot.jpg" {
		t.Fatalf("got %s as %s", got.Name, got.MIME)
	}
	size, err := png.DecodeConfig(bytes.NewReader(p.use("read", args{"path": "wide.png"}).Images[0].Data))
	if err != nil || size.Width != 2000 || size.Height != 10 {
		t.Fatalf("scaled to %+v, %v", size, err)
	}
	const afterHeader = 33
	p.put("profile.png", small[:afterHeader]+"\x00\x00\x00\x01iCCPxBAD!"+small[afterHeader:])
	if got := p.use("read", args{"path": "profile.png"}).Images[0]; string(got.Data) != small {
		t.Fatal("the damaged profile is still there")
	}
	p.refuses("read", args{"path": "cut.png"}, "damaged")
	p.gives("read", args{"path": "text.png"}, "1\thello")
}

func TestResultsShrinkToFitASmallWindow(t *testing.T) {
	long := strings.Repeat("a line of some length\n", 1000)
	p := newProject(t, map[string]string{"long": long, "wide": strings.Repeat("x", 7000) + "\nnext"})
	for i := range 100 {
		p.put(fmt.Sprintf("%s/%d", strings.Repeat("folder", 10), i), long[:220])
	}
	p.runner.Limit = func() int { return 4096 }
	command := Tool{Run: func(context.Context, Call) (Result, error) { return Result{Text: long}, nil }}
	for note, text := range map[string]string{
		"To go on, read with offset": p.read("long"),
		cutLineMark:                  p.read("wide"),
		"The search stopped":         p.use("grep", args{"pattern": "line"}).Text,
		"are left out. Use glob":     p.use("glob", args{"pattern": "**"}).Text,
		"To see them":                p.runner.Run(t.Context(), command, Call{}).Text,
	} {
		mentions(t, text, note)
		if len(text) > 4096 || strings.Contains(text, "To see them") != (note == "To see them") {
			t.Errorf("%d bytes where %q was expected", len(text), note)
		}
	}
}
