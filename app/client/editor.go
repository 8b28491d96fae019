package client

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// EditDraft opens text in $VISUAL, else $EDITOR, else vi, and returns what was
// saved. The caller gives the terminal up meanwhile. On an error, such as
// leaving vim by :cq, the text comes back as it was.
func EditDraft(ctx context.Context, text string) (string, error) {
	// A folder of its own keeps the editor's swap and backup files private too.
	folder, err := os.MkdirTemp("", "freegent-draft-")
	if err != nil {
		return text, fmt.Errorf("making a file for the editor: %w", err)
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "message.md")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		return text, fmt.Errorf("making a file for the editor: %w", err)
	}

	// As in git, the shell reads the variable, so it may hold arguments and quotes.
	// It then makes way, so that signals reach the editor alone.
	editor := cmp.Or(strings.TrimSpace(os.Getenv("VISUAL")), strings.TrimSpace(os.Getenv("EDITOR")), "vi")
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", "exec /usr/bin/env "+editor+` "$@"`, "sh", path)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = time.Second
	if err := cmd.Run(); err != nil {
		const notFound = 127
		if cmd.ProcessState != nil && cmd.ProcessState.ExitCode() == notFound {
			return text, fmt.Errorf("the editor %q was not found: set $VISUAL or $EDITOR", editor)
		}
		return text, fmt.Errorf("the editor %q failed (%w), so the draft is unchanged", editor, err)
	}

	saved, err := os.ReadFile(path)
	if err == nil {
		saved, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	}
	if err != nil {
		return text, fmt.Errorf("reading what the editor saved: %w", err)
	}
	// The final line break is the editor's, and would turn a command into a message.
	return strings.TrimRight(string(saved), "\r\n"), nil
}
