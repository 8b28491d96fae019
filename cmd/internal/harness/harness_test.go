package harness

import (
	"strings"
	"syscall"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func shell(t T, script string, options Options) *Terminal {
	return StartTerminal(t, New(t).Command("/bin/sh", "-c", script), options)
}

func TestTerminalShowsTextStylesAndSize(t *testing.T) {
	terminal := shell(t, `printf '日本 \033[31mred\033[m\n'; while read -r line; do echo "$line: $(stty size)"; done`, Options{})
	if at := terminal.Find("red"); at != (Point{5, 0}) || terminal.Style(at).Fg != ansi.Red {
		t.Errorf("red is at %v in %v", at, terminal.Style(at))
	}
	terminal.Resize(40, 10)
	terminal.Submit("size")
	terminal.WaitFor("size: 10 40")
	terminal.Press("Ctrl+D")
	terminal.WantExit(0)
}

func TestTerminalAnswersQueries(t *testing.T) {
	terminal := shell(t, `printf '\033]11;?\a'; read -r line`, Options{Light: true})
	terminal.WaitFor("rgb:ffff/ffff/ffff") // the terminal echoes its own answer
}

func TestHangUpSignalsTheProgram(t *testing.T) {
	terminal := shell(t, `echo ready; exec sleep 600`, Options{})
	terminal.WaitFor("ready")
	terminal.HangUp()
	if status := terminal.Wait(); status != -int(syscall.SIGHUP) {
		t.Errorf("status %d", status)
	}
}

func TestWantExitSeesWhatWasLeftOn(t *testing.T) {
	for script, want := range map[string]string{
		`printf '\033[?1049h'`: "?1049",
		`printf '\033[?25l'`:   "?25",
		`printf '\033[>1u'`:    "keyboard",
		`printf '\033[1m'`:     "attribute",
		`stty -echo`:           "line discipline",
		`exit 3`:               "exit status 3",
	} {
		err := Do(func(t T) { shell(t, script, Options{}).WantExit(0) })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", script, err, want)
		}
	}
}

func TestAFailedWaitShowsTheScreen(t *testing.T) {
	err := Do(func(t T) { shell(t, `echo something else`, Options{}).WaitFor("this") })
	if err == nil || !strings.Contains(err.Error(), "│something else") {
		t.Errorf("got %v", err)
	}
}

func TestHalfAFrameIsHeldBack(t *testing.T) {
	for output, want := range map[string]string{
		"a" + frameStart + "b":            "a",
		"a" + frameStart[:4]:              "a",
		frameStart + "b" + frameEnd + "c": frameStart + "b" + frameEnd + "c",
	} {
		if got := output[:wholeFrames([]byte(output))]; got != want {
			t.Errorf("%q: got %q", output, got)
		}
	}
}

func TestKeysAreSentAsXtermSendsThem(t *testing.T) {
	for key, want := range map[string]string{
		"Q": "Q", "+": "+", "Ctrl+C": "\x03", "alt+m": "\x1bm", "Ctrl+_": "\x1f", "Alt+Backspace": "\x1b\x7f",
		"Shift+Enter": "\x1b[13;2u", "Ctrl+Left": "\x1b[1;5D", "F2": "\x1bOQ", "PgUp": "\x1b[5~", "Esc": "\x1b", "Entr": "",
	} {
		if got, _ := encodeKey(key, false, false); got != want {
			t.Errorf("%s: got %q, want %q", key, got, want)
		}
	}
}

func TestProgramsSeeNothingOfTheRealEnvironment(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "real")
	p := New(t)
	if got := p.Sh(`echo "$OPENAI_API_KEY|$HOME|$PWD"`); got != "|"+p.Home+"|"+p.Dir+"\n" {
		t.Errorf("got %q", got)
	}
}
