package web

import (
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/workspace"
)

const browserHome = "~/.local/state/freegent/browser"

// profile makes the folder of a browser that has been run, and returns it.
func profile(t *testing.T, p *harness.Project, linux, mac string) string {
	folder := p.Path("~/.config/" + linux)
	if runtime.GOOS == "darwin" {
		folder = p.Path("~/Library/Application Support/" + mac)
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestBrowserSetupNeedsNoModelAndKeepsWhatIsThere(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	const host = "NativeMessagingHosts/freegent.relay.json"
	chromium := filepath.Join(profile(t, p, "chromium", "Chromium"), host)
	edge := filepath.Join(profile(t, p, "microsoft-edge", "Microsoft Edge"), host)
	p.Write(edge, "")
	screen := p.StartScreen(harness.Options{Columns: 140, Rows: 60})
	screen.WaitUntilReady()

	screen.Ask("/browser-setup inspect", "not installed", "not paired", "opted out")
	screen.Ask("/browser-setup verify", "not complete")
	screen.Ask("/browser-setup everything", "not inspect, install or verify")
	p.WantNoFile(browserHome)
	screen.Ask("/browser-setup", "the relay starts", "Load unpacked", p.Path(browserHome+"/extension"))
	key, pairing := p.Read(browserHome+"/key"), p.Read(chromium)
	if !strings.Contains(pairing, p.Path(browserHome+"/relay")) {
		t.Errorf("Chromium was given %s", pairing)
	}

	p.Write(browserHome+"/extension/worker.js", "// of an earlier release")
	screen.Ask("/browser-setup install", "press its reload button")
	p.WantFile(browserHome+"/key", key)
	p.WantFile(chromium, pairing)
	p.WantFile(edge, "")
	if len(p.Model.Requests()) > 0 {
		t.Error("the model was asked")
	}
	screen.Quit()
}

func TestEscAndStopCancelBrowserSetup(t *testing.T) {
	t.Parallel()
	for name, cancel := range map[string]func(*harness.Terminal){
		"Esc":   func(screen *harness.Terminal) { screen.Press("Esc") },
		"/stop": func(screen *harness.Terminal) { screen.Submit("/stop") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := harness.New(t)
			p.Write(browserHome+"/key", "key")
			listenSilently(t, p.Path(browserHome+"/sockets"))
			screen := p.Screen()
			screen.Ask("/browser-setup inspect", "cancels")
			cancel(screen)
			screen.WaitFor("was cancelled")
			screen.Quit()
		})
	}
}

// listenSilently stands in for a browser that hangs.
func listenSilently(t *testing.T, folder string) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		t.Fatal(err)
	}
	err := workspace.WithSocketPath(filepath.Join(folder, "hung"), func(path string) error {
		listener, err := net.Listen("unix", path)
		if err == nil {
			t.Cleanup(func() { listener.Close() })
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
