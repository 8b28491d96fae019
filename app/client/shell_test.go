package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	if command := os.Getenv("RUN_SHELL"); command != "" {
		_, _ = RunShell(context.Background(), ".", command, func(text string) { fmt.Print(text) })
		return
	}
	os.Setenv("SHELL", "/bin/sh")
	goleak.VerifyTestMain(m)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRunShell(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "a.txt"), nil, 0o600))
	for _, test := range []struct {
		command, output string
		exit            int
	}{
		{"ls; echo 'it''s' >&2; exit 3", "a.txt\nits\n", 3},
		{"cat; wait; (: </dev/tty) 2>/dev/null || echo no terminal", "no terminal\n", 0},
		{`printf '\346\227'; sleep 0.05; printf '\245\377.'`, "日\uFFFD.", 0},
		{"kill -TERM $$", "", 143},
	} {
		var live strings.Builder
		run, err := RunShell(t.Context(), dir, test.command, func(text string) { live.WriteString(text) })
		if err != nil || run.Output != test.output || run.ExitCode != test.exit || live.String() != test.output {
			t.Errorf("%s: got %+v, %v, and live %q", test.command, run, err, &live)
		}
	}
}

func TestRunShellNamesWhatKeptItFromStarting(t *testing.T) {
	if _, err := RunShell(t.Context(), "/no/such/folder", "ls", nil); err == nil || !strings.Contains(err.Error(), "/no/such/folder") {
		t.Errorf("got %v", err)
	}
	t.Setenv("SHELL", "/no/such/shell")
	if _, err := RunShell(t.Context(), ".", "ls", nil); err == nil || !strings.Contains(err.Error(), "$SHELL") {
		t.Errorf("got %v", err)
	}
}

func TestAFloodKeepsItsStartAndEnd(t *testing.T) {
	run, err := RunShell(t.Context(), ".", "echo first; yes | head -c 5000000; echo last", func(text string) {
		if len(text) > tailBytes {
			t.Errorf("%d bytes at once", len(text))
		}
	})
	must(t, err)
	if !strings.HasPrefix(run.Output, "first\n") || !strings.HasSuffix(run.Output, "last\n") ||
		!strings.Contains(run.Output, "4970011 bytes left out") || len(run.Output) > headBytes+tailBytes+100 {
		t.Errorf("got %d bytes", len(run.Output))
	}
}

// witness returns the start of a command whose every process holds a FIFO open,
// and a function that waits until none does.
func witness(t *testing.T) (prefix string, wait func()) {
	path := filepath.Join(t.TempDir(), "fifo")
	must(t, syscall.Mkfifo(path, 0o600))
	ended := make(chan error, 1)
	go func() {
		_, err := os.ReadFile(path)
		ended <- err
	}()
	return "exec 9>'" + path + "'; ", func() { must(t, <-ended) }
}

func TestNothingOutlivesTheShell(t *testing.T) {
	commands := []string{"sleep 600 & sleep 600 &"}
	if _, err := exec.LookPath("bash"); err == nil {
		commands = append(commands, "bash -c 'set -m; sleep 600 &'") // in a process group of its own
	}
	for _, command := range commands {
		prefix, wait := witness(t)
		_, err := RunShell(t.Context(), ".", prefix+command, nil)
		must(t, err)
		wait()
	}
}

func TestStoppingEndsACommandThatIgnoresIt(t *testing.T) {
	prefix, wait := witness(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	run, err := RunShell(ctx, ".", prefix+"trap '' INT TERM; echo so far; sleep 600 | cat", func(string) { stop() })
	if err != nil || run.Output != "so far\n" || run.ExitCode == 0 {
		t.Errorf("got %+v, %v", run, err)
	}
	wait()
}

func TestACommandDiesWithItsKilledClient(t *testing.T) {
	prefix, wait := witness(t)
	client := exec.Command(os.Args[0])
	client.Env = append(os.Environ(), "RUN_SHELL="+prefix+"sleep 600 & echo started; sleep 600")
	output, err := client.StdoutPipe()
	must(t, errors.Join(err, client.Start()))
	_, err = io.ReadFull(output, make([]byte, len("started")))
	must(t, errors.Join(err, client.Process.Kill()))
	_ = client.Wait()
	wait()
}
