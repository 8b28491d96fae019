package screen_test

import (
	"bytes"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

func TestTheLogHoldsItsPlaceWhileAReplyStreamsAndOnResize(t *testing.T) {
	gate := mock.NewGate()
	s := newScene(t, mock.Text(rows(1, 60)).Hold(gate).Text(rows(61, 120))).open()
	s.run("count", "row 60.")
	s.Press("PgUp")
	s.WaitFor("more below")
	before := s.Lines()[1:15]
	gate.Release()
	s.WaitUntilIdle()
	if after := s.Lines()[1:15]; !slices.Equal(before, after) {
		t.Errorf("the log moved from %q to %q", before, after)
	}
	s.Resize(50, 30)
	s.WaitUntil("the same top row", func() bool { return s.Cursor().Row == 28 && s.Lines()[1] == before[0] })
	s.Press("End")
	s.WaitFor("row 120.")
}

func TestTheWheelScrolls(t *testing.T) {
	s := newScene(t).open()
	s.longReply()
	s.Wheel(harness.Point{Column: 10, Row: 5}, -10)
	s.WaitForNo("row 100.")
	s.Wheel(harness.Point{Column: 10, Row: 5}, 10)
	s.WaitFor("row 100.")
}

func TestDraggingCopiesAndTheMouseCanBeHandedBack(t *testing.T) {
	s := newScene(t, mock.Text("Take 日本 this part only")).open()
	s.Ask("hello", "part only")
	end := s.Find("t only")
	s.Drag(s.Find("this"), end)
	s.wantCopied("this part")
	s.Submit("/set mouse false")
	s.WaitUntil("mouse reports to end", func() bool { return !s.Mode(harness.ModeMouse) })
}

func TestAClickUnfoldsACard(t *testing.T) {
	s := newScene(t).open()
	s.foldedCard()
	s.Click(s.Find("a.txt"))
	s.WaitFor("folded text")
}

func TestContextTurnsYellowAndThenRed(t *testing.T) {
	s := newScene(t, mock.Text("One.").Usage(10_000, 0, 0), mock.Text("Two.").Usage(72_000, 0, 0), mock.Text("Three.").Usage(93_000, 0, 0))
	s.Model.SetWindow(100_000)
	s.open()
	var styles []string
	for _, turn := range [][2]string{{"One.", "ctx 10K/100K"}, {"Two.", "ctx 72K/100K"}, {"Three.", "ctx 93K/100K"}} {
		s.Ask("go", turn[:]...)
		style := s.Style(s.Find(turn[1]))
		styles = append(styles, style.String())
	}
	if slices.Sort(styles); len(slices.Compact(styles)) != 3 {
		t.Errorf("the three levels look like %q", styles)
	}
}

func TestAnAttachedImageIsSentAndPreviewed(t *testing.T) {
	t.Parallel()
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 32))); err != nil {
		t.Fatal(err)
	}
	for name, terminal := range map[string]struct{ variable, value, sequence string }{
		"kitty":  {"TERM", "xterm-kitty", "\x1b_G"},
		"iTerm2": {"TERM_PROGRAM", "iTerm.app", "\x1b]1337;File="},
		"other":  {"TERM_PROGRAM", "other", "shot.png"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, mock.Text("It is black."))
			s.Write("a shot.png", picture.String())
			s.Setenv(terminal.variable, terminal.value)
			s.open().Ask(`what is @"a shot.png"?`, "It is black.")
			if images := s.Request(1).Last().Images; images != 1 {
				t.Errorf("the model got %d images", images)
			}
			s.Quit()
			s.open("--resume").WaitUntil("the image", func() bool { return strings.Contains(s.Output(), terminal.sequence) })
		})
	}
}
