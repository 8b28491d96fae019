package client

import (
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

const (
	copyTimeout = 2 * time.Second
	// maxSequenceText keeps the encoded text under the megabyte past which tmux drops a sequence.
	maxSequenceText = 700_000
	// screenChunk fits GNU screen's buffer for one passed-through string.
	screenChunk = 76
)

// Copied is the outcome of Copy.
type Copied struct {
	// Sequence is for the caller to write to the terminal, if it is not empty.
	Sequence string
	// Notice tells the user what was done. A terminal never says whether it took the text.
	Notice string
}

// Copy puts text on the clipboard of the machine that the user sits at: with a
// program where there is one that works, else by asking the terminal (OSC 52).
func Copy(ctx context.Context, text string) Copied {
	if text == "" {
		return Copied{Notice: "Nothing to copy."}
	}
	for _, program := range clipboardPrograms() {
		if feed(ctx, text, program...) {
			return Copied{Notice: "Copied."}
		}
	}
	if len(text) > maxSequenceText {
		return Copied{Notice: fmt.Sprintf("Not copied: %d KB is more than a terminal takes. /export writes the chat to a file.", len(text)/1000)}
	}

	sequence := "\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(text)) + "\a"
	copied := Copied{sequence, "Sent to the terminal's clipboard (OSC 52); some terminals ignore that."}
	switch {
	case os.Getenv("TMUX") != "":
		// By default tmux drops both forms of the sequence, but load-buffer -w
		// (from 3.2) makes it send one itself.
		if feed(ctx, text, "tmux", "load-buffer", "-w", "-") {
			return Copied{Notice: "Copied to tmux's buffer, and offered to the terminal's clipboard."}
		}
		copied.Sequence += "\x1bPtmux;\x1b" + sequence + "\x1b\\"
		copied.Notice = "Sent through tmux (OSC 52), which needs set-clipboard or allow-passthrough on."
	case os.Getenv("STY") != "":
		var chunks strings.Builder
		for start := 0; start < len(sequence); start += screenChunk {
			chunks.WriteString("\x1bP" + sequence[start:min(start+screenChunk, len(sequence))] + "\x1b\\")
		}
		copied.Sequence = chunks.String()
	}
	return copied
}

// clipboardPrograms lists those that reach the user's clipboard. Over SSH that
// is only a forwarded X display's: the others would fill the server's.
func clipboardPrograms() (programs [][]string) {
	remote := os.Getenv("SSH_CONNECTION") != "" || os.Getenv("SSH_TTY") != ""
	if runtime.GOOS == "darwin" && !remote {
		programs = append(programs, []string{"pbcopy"})
	}
	if os.Getenv("WAYLAND_DISPLAY") != "" && !remote {
		programs = append(programs, []string{"wl-copy", "--type", "text/plain"})
	}
	if display := os.Getenv("DISPLAY"); display != "" && (!remote || !strings.HasPrefix(display, ":")) {
		programs = append(programs, []string{"xclip", "-selection", "clipboard"}, []string{"xsel", "--clipboard", "--input"})
	}
	return programs
}

// feed reports whether a program took text. Its output goes nowhere: xclip
// leaves a child to serve the selection, which would hold a pipe open.
func feed(ctx context.Context, text string, program ...string) bool {
	ctx, cancel := context.WithTimeout(ctx, copyTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program[0], program[1:]...)
	cmd.Stdin, cmd.WaitDelay = strings.NewReader(text), copyTimeout
	return cmd.Run() == nil
}
