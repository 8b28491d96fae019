package screen_test

import (
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"time"

	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

func TestSignalsLeaveTheTerminalAsFound(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newScene(t).open()
			s.beginTurn()
			s.Signal(signal)
			s.WantExit(128 + int(signal))
		})
	}
}

func TestAStopSignalFromOutsideLeavesTheTerminalAsFound(t *testing.T) {
	s := newScene(t)
	s.openInShell()
	s.Type("draft")
	s.wantDraft("draft|")
	s.Sh("kill -TSTP $(cat ~/pid)")
	s.WaitUntil("the shell's screen", func() bool { return !s.Mode(harness.ModeAltScreen) && s.Shows("Stopped") })
	s.WantRestored()
	s.Submit("fg")
	s.wantDraft("draft|")
	s.Press("Ctrl+C", "Ctrl+C")
	s.WaitUntil("the shell's screen", func() bool { return !s.Mode(harness.ModeAltScreen) })
}

func TestASignalInTheEditorLeavesTheTerminalAsFound(t *testing.T) {
	s := newScene(t)
	s.Write("~/editor", "#!/bin/sh\necho editing; read -r line\n")
	s.Setenv("EDITOR", "~/editor")
	s.open().Press("Ctrl+G")
	s.WaitFor("editing")
	s.Signal(syscall.SIGTERM)
	s.WantExit(143)
}

func TestAClosedTerminalEndsTheProgramAndLosesNothing(t *testing.T) {
	s := newScene(t).open()
	s.beginTurn()
	s.Type("unsent")
	s.wantDraft("unsent|")
	s.HangUp()
	if status := s.Wait(); status < 0 || status == 2 {
		t.Errorf("it crashed, with status %d", status)
	}
	s.open("--resume").WaitFor("begin", "Looking into it")
	s.wantDraft("unsent|")
}

func TestOutsideTextCannotControlTheTerminal(t *testing.T) {
	const sequences = "\x1b[?1049l\x1b]52;c;c3RvbGVu\a\x1b]0;title\a\x1b[2J\a\u009b2J"
	s := newScene(t, mock.Text("before"+sequences+" after").Pace(3, 0).Call("read", mock.Args{"path": "name" + sequences}), mock.Text("Done."))
	s.Write("name"+sequences, "content"+sequences)
	s.Write("output", "\x1b[31mcoloured\x1b[m"+sequences+"\n10%\r100%\n")
	s.open().Paste("pasted" + strings.ReplaceAll(sequences, "\x1b", "\u009b"))
	s.Ask("", "before", "after", "Done.")
	s.run("!cat output", "100%", "exit 0")
	s.Press("Ctrl+O")
	if s.Style(s.Find("coloured")).Fg == nil || s.Shows("10%") {
		t.Errorf("colour was lost, or progress was not folded\n%s", s.Terminal)
	}
	s.Type("@name")
	s.WaitFor("complete")
	s.Press("Ctrl+U", "Alt+P")
	s.WaitFor("▸   name")
	s.Press("Enter")
	s.WaitFor("content")
	for _, part := range []string{"\x1b[?1049l", "\x1b]52", "\x1b]0;title", "\u009b"} {
		if strings.Contains(s.Output(), part) || s.Bells() > 0 {
			t.Errorf("%q or a bell reached the terminal", part)
		}
	}
}

func TestAnIdleScreenWritesNothing(t *testing.T) {
	s := newScene(t).open()
	s.say("hello")
	s.run("/project", title("Project"))
	// Longer than a tick of any clock on the screen.
	s.WaitForQuiet(1500 * time.Millisecond)
}

func TestThemesFollowTheTerminal(t *testing.T) {
	s := newScene(t)
	bar := harness.Point{Column: 1}
	brightness := func() uint32 {
		if background := s.Style(bar).Bg; background != nil {
			_, green, _, _ := background.RGBA()
			return green>>8 + 1
		}
		return 0
	}
	s.Terminal = s.StartScreen(harness.Options{Light: true})
	s.WaitUntil("a light status bar", func() bool { return brightness() > 180 })
	s.open().WaitUntil("a dark status bar", func() bool { return brightness() > 0 && brightness() < 80 })

	s.Terminal = s.StartScreen(harness.Options{Mute: true})
	s.WaitUntilReady()
	s.say("a terminal that never answers")
}

func TestNoColourIsHonoured(t *testing.T) {
	s := newScene(t, mock.Text("# Title\n```go\nfunc main() {}\n```"))
	s.Setenv("NO_COLOR", "1")
	s.open().Ask("hello", "func main")
	for row := range harness.Rows {
		for column := range harness.Columns {
			if style := s.Style(harness.Point{Column: column, Row: row}); style.Fg != nil || style.Bg != nil {
				t.Fatalf("row %d, column %d has %v", row, column, style)
			}
		}
	}
}

func TestRandomKeysPastesAndSizesNeverCrashIt(t *testing.T) {
	s := newScene(t, mock.Text("| 日本 | 👩‍👩‍👧 e\u0301 |\n|--|--|\n| a | b |\n\n"+rows(1, 30))).open()
	s.Ask("hello", "row 30.")
	keys := strings.Fields("Enter Esc Tab Up Down Left Right PgUp PgDn Home End Backspace Ctrl+J Ctrl+O Ctrl+P Ctrl+R Ctrl+W Ctrl+Y " +
		"Alt+M Alt+R Alt+A Alt+P Alt+T Alt+S Alt+H Alt+X F2 / @ 1 n 日")
	random := rand.New(rand.NewPCG(1, 2))
	for range 600 {
		at := harness.Point{Column: random.IntN(40), Row: random.IntN(20)}
		switch random.IntN(10) {
		case 0:
			s.Resize(at.Column+1, at.Row+1)
		case 1:
			s.Paste("日本 👩‍👩‍👧\ne\u0301\t")
		case 2:
			s.Drag(at, harness.Point{Column: random.IntN(40), Row: random.IntN(20)})
		default:
			s.Press(keys[random.IntN(len(keys))])
		}
		s.WaitForQuiet(time.Millisecond) // so that most steps get a frame of their own
	}
	s.Resize(1, 1)
	s.Press("Esc", "Esc", "Esc", "Esc")
	s.Resize(harness.Columns, harness.Rows)
	s.sync()
	s.Signal(syscall.SIGTERM)
	s.WantExit(143)
}
