package browser

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Setup prepares this machine's browsers. It never changes a browser's own
// settings, so an extension that the user has turned off stays off.
type Setup struct {
	Home Home
	// Settings is the folder in which programs keep theirs.
	Settings string
	// Program is freegent's path.
	Program string
}

// Run inspects, installs or verifies, and with no action installs and then
// verifies. It returns a report, and an error if the browser can't be used.
func (s Setup) Run(ctx context.Context, action string) (string, error) {
	if !slices.Contains([]string{"", "inspect", "install", "verify"}, action) {
		return "", fmt.Errorf("%q is not inspect, install or verify", action)
	}
	var r report
	if action == "" || action == "install" {
		if err := s.install(ctx, &r); err != nil {
			return "", fmt.Errorf("cannot set the browser up: %w", err)
		}
	}
	s.inspect(&r)
	if (action == "" || action == "verify") && !r.incomplete {
		if err := s.Home.tryRelay(ctx); ctx.Err() != nil {
			return "", ctx.Err()
		} else if err != nil {
			return r.String(), fmt.Errorf("the relay does not work: %w", err)
		}
		r.line("Check", "the relay starts, and answers over its socket")
	}
	tabs, _ := s.Home.tabs(ctx)
	for _, t := range tabs {
		r.line("Shared", t.Origin)
	}
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case r.incomplete && action == "verify":
		return r.String(), errors.New("the set-up is not complete: run /browser-setup install")
	case r.incomplete:
		r.WriteString("\nNext: run /browser-setup install.")
	case r.usable == 0 && action != "inspect":
		return r.String(), errors.New("there is no browser to pair with: start Chrome, Chromium, Brave, Edge or Vivaldi once, or undo an opt-out, and try again")
	case r.replaced:
		r.WriteString("\nNext: the extension has changed, so press its reload button in chrome://extensions.")
	case r.usable == 0 || len(tabs) > 0:
	case !r.loaded:
		fmt.Fprintf(&r, "\nNext, once: open chrome://extensions, turn on Developer mode, choose Load unpacked, and pick\n%s\n", s.Home.Extension())
		fallthrough
	default:
		r.WriteString("\nTo share a tab, click freegent's button. Pin it, under the puzzle piece, to see which tabs are shared.")
	}
	return r.String(), nil
}

type report struct {
	strings.Builder
	// incomplete is set if installing would change something, and replaced if it changed the extension.
	incomplete, replaced bool
	// usable counts the paired browsers, and loaded is set if one has the extension.
	usable int
	loaded bool
}

func (r *report) line(subject, state string) { fmt.Fprintf(r, "%-12s%s\n", subject, state) }

func (s Setup) install(ctx context.Context, r *report) error {
	_, err := os.Stat(s.Home.Extension())
	r.replaced = err == nil && !allCurrent(s.Home.extensionFiles())
	for _, f := range append(s.Home.extensionFiles(), s.Home.relayFiles(s.Program)...) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := f.install(); err != nil {
			return err
		}
	}
	for _, b := range installations(s.Settings) {
		if err := s.Home.register(b); err != nil {
			return err
		}
	}
	return os.Chmod(string(s.Home), 0o700)
}

func allCurrent(files []file) bool {
	return !slices.ContainsFunc(files, func(f file) bool { return !f.current() })
}

func (s Setup) inspect(r *report) {
	describe := func(subject, path string, files []file) {
		if _, err := os.Stat(path); err != nil {
			r.incomplete, path = true, "not installed"
		} else if !allCurrent(files) {
			r.incomplete, path = true, "out of date"
		}
		r.line(subject, path)
	}
	describe("Extension", s.Home.Extension(), s.Home.extensionFiles())
	describe("Relay", s.Home.launcher(), s.Home.relayFiles(s.Program))
	browsers := installations(s.Settings)
	if len(browsers) == 0 {
		r.line("Browsers", "none found in "+s.Settings)
	}
	for _, b := range browsers {
		r.line(b.name, s.pairing(b, r))
	}
}

func (s Setup) pairing(b installation, r *report) string {
	switch registered, err := b.registration(); {
	case errors.Is(err, errOptedOut):
		return "opted out; to undo that, remove " + b.registrationFile()
	case err != nil || registered.Path != s.Home.launcher() || !slices.Contains(registered.Origins, s.Home.origin()):
		r.incomplete = true
		return "not paired"
	}
	r.usable++
	loaded, enabled := b.extensionState(s.Home.extensionID())
	switch r.loaded = r.loaded || loaded; {
	case enabled:
		return "paired, with the extension loaded"
	case loaded:
		return "paired, with the extension turned off in chrome://extensions"
	}
	return "paired; the extension has not been seen there yet"
}

// tryRelay starts the launcher as a browser would, stands in for an extension
// that shares nothing, and sends a command the whole way round.
func (h Home) tryRelay(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	var complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, h.launcher(), h.origin())
	cmd.Stderr, cmd.WaitDelay = &complaint, time.Second
	toRelay, err := cmd.StdinPipe()
	if err != nil {
		return err
	}
	fromRelay, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	answered := make(chan error, 1)
	go func() {
		defer toRelay.Close()
		var c command
		err := readFrame(fromRelay, &c)
		if err == nil {
			err = writeFrame(toRelay, outcome{ID: c.ID, Result: []byte("[]")})
		}
		answered <- err
	}()
	// Nothing tells when its socket appears.
	for len(answered) == 0 && pause(ctx, 10*time.Millisecond) == nil {
		_, _ = h.tabs(ctx)
	}
	err = cmd.Wait()
	if err = errors.Join(<-answered, err); err != nil && complaint.Len() > 0 {
		return errors.New(strings.TrimSpace(complaint.String()))
	}
	return err
}

func pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
