package client

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// onlyPrograms makes PATH hold just these scripts, and clears what names a display.
func onlyPrograms(t *testing.T, scripts map[string]string) (folder string) {
	folder = t.TempDir()
	for name, script := range scripts {
		must(t, os.WriteFile(filepath.Join(folder, name), []byte("#!/bin/sh\nPATH=/bin:/usr/bin\n"+script), 0o700))
	}
	t.Setenv("PATH", folder)
	for _, name := range []string{"VISUAL", "EDITOR", "DISPLAY", "WAYLAND_DISPLAY", "SSH_CONNECTION", "SSH_TTY", "TMUX", "STY"} {
		t.Setenv(name, "")
	}
	return folder
}

func TestEditDraft(t *testing.T) {
	onlyPrograms(t, map[string]string{
		"my editor": `printf ' %s\n' "$1" >> "$2"`,
		"notepad":   `printf '\357\273\277/help\r\n' > "$1"`,
		"vi":        `echo changed > "$1"; exit 1`,
	})
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	for _, test := range []struct{ visual, editor, want, problem string }{
		{visual: `"my editor" --wait`, editor: "notepad", want: "$(draft) --wait"},
		{editor: "notepad", want: "/help"},
		{want: "$(draft)", problem: "unchanged"},
		{editor: "missing 2>/dev/null", want: "$(draft)", problem: "$EDITOR"},
	} {
		t.Setenv("VISUAL", test.visual)
		t.Setenv("EDITOR", test.editor)
		got, err := EditDraft(t.Context(), "$(draft)")
		if got != test.want || (err == nil) != (test.problem == "") || err != nil && !strings.Contains(err.Error(), test.problem) {
			t.Errorf("%+v: got %q, %v", test, got, err)
		}
	}
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestCopy(t *testing.T) {
	const works, fails, sequence = `cat > "${0%/*}/clipboard"`, "exit 1", "\x1b]52;c;aMOp\a"
	type names = map[string]string
	for name, test := range map[string]struct {
		env, programs    names
		sequence, notice string
	}{
		"a program":        {names{"DISPLAY": ":0"}, names{"xclip": fails, "xsel": works}, "", "Copied."},
		"wayland":          {names{"WAYLAND_DISPLAY": "w"}, names{"wl-copy": works}, "", "Copied."},
		"no display":       {nil, names{"xclip": works}, sequence, "OSC 52"},
		"the server's own": {names{"DISPLAY": ":0", "SSH_TTY": "t"}, names{"xclip": works, "pbcopy": works}, sequence, "OSC 52"},
		"tmux":             {names{"TMUX": "t"}, names{"tmux": works}, "", "tmux's buffer"},
		"an old tmux":      {names{"TMUX": "t"}, names{"tmux": fails}, sequence + "\x1bPtmux;\x1b" + sequence + "\x1b\\", "allow-passthrough"},
		"screen":           {names{"STY": "s"}, nil, "\x1bP" + sequence + "\x1b\\", "OSC 52"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := onlyPrograms(t, test.programs)
			for name, value := range test.env {
				t.Setenv(name, value)
			}
			copied := Copy(t.Context(), "hé")
			fed, _ := os.ReadFile(filepath.Join(folder, "clipboard"))
			if copied.Sequence != test.sequence || !strings.Contains(copied.Notice, test.notice) || (string(fed) == "hé") != (test.sequence == "") {
				t.Errorf("got %q, and the program %q", copied, fed)
			}
		})
	}
	onlyPrograms(t, nil)
	if copied := Copy(t.Context(), strings.Repeat("x", maxSequenceText+1)); copied.Sequence != "" || !strings.HasPrefix(copied.Notice, "Not copied") {
		t.Errorf("a long text gave %q", copied.Notice)
	}
}
