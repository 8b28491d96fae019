package picture

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
)

func noise(width, height int) image.Image {
	picture := image.NewGray(image.Rect(0, 0, width, height))
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix)
	return picture
}

func thumbnailOf(t *testing.T, width, height int) *Thumbnail {
	t.Helper()
	var data bytes.Buffer
	_ = png.Encode(&data, noise(width, height))
	thumbnail, err := Decode(data.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return thumbnail
}

func TestFormats(t *testing.T) {
	var asJPEG, asGIF bytes.Buffer
	_ = jpeg.Encode(&asJPEG, noise(40, 20), nil)
	_ = gif.Encode(&asGIF, noise(40, 20), nil)
	asWebP, err := os.ReadFile("testdata/red.webp")
	if err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{"JPEG": asJPEG.Bytes(), "GIF": asGIF.Bytes(), "WebP": asWebP} {
		if thumbnail, err := Decode(data); err != nil || thumbnail.Original != image.Pt(40, 20) {
			t.Errorf("%s: %v", name, err)
		}
		if _, err := Decode(data[:len(data)/2]); err == nil {
			t.Errorf("%s: half a file was taken", name)
		}
	}
}

func TestAHugeImageIsRefusedByItsHeader(t *testing.T) {
	var data bytes.Buffer
	_ = gif.Encode(&data, noise(1, 1), nil)
	binary.LittleEndian.PutUint16(data.Bytes()[6:], 60000)
	binary.LittleEndian.PutUint16(data.Bytes()[8:], 60000)
	if _, err := Decode(data.Bytes()); err == nil || !strings.Contains(err.Error(), "too large to show (60000×60000)") {
		t.Errorf("got %v", err)
	}
}

func TestCellsKeepTheProportions(t *testing.T) {
	for _, c := range [][6]int{
		{1200, 200, 200, 200, 60, 5}, {200, 800, 200, 200, 10, 20}, {16, 16, 60, 20, 2, 1},
		{600, 400, 30, 20, 30, 10}, {3000, 1, 60, 20, 60, 1},
	} {
		if columns, rows := thumbnailOf(t, c[0], c[1]).Cells(c[2], c[3]); columns != c[4] || rows != c[5] {
			t.Errorf("%v: got %d×%d", c, columns, rows)
		}
	}
}

func TestDetect(t *testing.T) {
	for want, environments := range map[Protocol][]map[string]string{
		Kitty:  {{"TERM": "xterm-kitty"}, {"TERM_PROGRAM": "ghostty"}},
		ITerm2: {{"TERM_PROGRAM": "iTerm.app"}, {"LC_TERMINAL": "iTerm2"}},
		None:   {{"TERM": "xterm"}, {"TERM": "xterm-kitty", "TMUX": "x"}, {"TERM": "screen", "LC_TERMINAL": "iTerm2"}},
	} {
		for _, environment := range environments {
			if got := Detect(func(name string) string { return environment[name] }); got != want {
				t.Errorf("%v: got %d, want %d", environment, got, want)
			}
		}
	}
}

func TestKittyGetsAnImageOnceAndThenMovesIt(t *testing.T) {
	painter := Painter{Protocol: Kitty}
	place := Placement{Thumbnail: thumbnailOf(t, 200, 200), X: 3, Y: 1, Columns: 20, Rows: 10}
	first := painter.Paint([]Placement{place})
	var sent []byte
	for _, chunk := range regexp.MustCompile(`m=[01];([^\x1b]*)`).FindAllSubmatch(first, -1) {
		if len(chunk[1]) > 4096 {
			t.Errorf("a chunk of %d bytes", len(chunk[1]))
		}
		sent, _ = base64.StdEncoding.AppendDecode(sent, chunk[1])
	}
	if !bytes.Equal(sent, place.Thumbnail.png) {
		t.Error("the image did not arrive whole")
	}
	if again := painter.Paint([]Placement{place}); again != nil {
		t.Errorf("an unchanged frame wrote %q", again)
	}
	place.Y, place.Above = 0, 4
	want := "\x1b7\x1b_Ga=d,d=a,q=2\x1b\\\x1b[1;4H\x1b_Ga=p,i=1,y=80,h=120,c=20,r=6,C=1,q=2\x1b\\\x1b8"
	if got := string(painter.Paint([]Placement{place})); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if !bytes.Contains(painter.Reset(), []byte("d=I,i=1,")) || !bytes.Contains(painter.Paint([]Placement{place}), []byte("a=t")) {
		t.Error("a reset did not free the image and send it again")
	}
}

func TestKittyKeepsTheShapeInAnyFont(t *testing.T) {
	place := Placement{Thumbnail: thumbnailOf(t, 400, 400), Columns: 40, Rows: 20}
	for cell, want := range map[image.Point]string{{8, 20}: "c=40,r=16,", {10, 15}: "c=30,r=20,"} {
		painter := Painter{Protocol: Kitty, CellWidth: cell.X, CellHeight: cell.Y}
		if !bytes.Contains(painter.Paint([]Placement{place}), []byte(want)) {
			t.Errorf("cells of %v: no %s", cell, want)
		}
	}
}

func TestITerm2(t *testing.T) {
	painter := Painter{Protocol: ITerm2}
	places := []Placement{{Thumbnail: thumbnailOf(t, 20, 20), Columns: 2, Rows: 1}}
	if painter.NeedsRepaint(places) || !bytes.Contains(painter.Paint(places), []byte("width=2;height=1;")) {
		t.Error("the image was not simply drawn")
	}
	if painter.NeedsRepaint(places) || !painter.NeedsRepaint(nil) {
		t.Error("a repaint is needed when, and only when, an image leaves its place")
	}
}
