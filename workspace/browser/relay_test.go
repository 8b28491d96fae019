package browser

import (
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func installed(t *testing.T) Home {
	// The path is too long for a socket, and has what a shell would trip over.
	home := HomeIn(filepath.Join(t.TempDir(), "it's "+strings.Repeat("long", 30)))
	if err := (Setup{Home: home, Settings: t.TempDir(), Program: "/bin/false"}).install(t.Context(), &report{}); err != nil {
		t.Fatal(err)
	}
	return home
}

func TestTheRelayServesOnlyItsExtensionAndTheKeysHolder(t *testing.T) {
	home := installed(t)
	if err := home.Relay(t.Context(), "chrome-extension://another/", nil, nil); err == nil || home.InUse(t.Context()) {
		t.Fatal("another extension started the relay")
	}

	fromBrowser, toRelay := io.Pipe()
	fromRelay, toBrowser := io.Pipe()
	defer fromRelay.Close()
	ended, received := make(chan error), make(chan command, 100)
	go func() { ended <- home.Relay(t.Context(), home.origin(), fromBrowser, toBrowser) }()
	go func() {
		for c := (command{}); readFrame(fromRelay, &c) == nil; {
			received <- c
			_ = writeFrame(toRelay, outcome{ID: c.ID, Result: json.RawMessage(`[{"id":7}]`)})
		}
	}()
	for !home.InUse(t.Context()) {
		time.Sleep(time.Millisecond)
	}
	if c := <-received; c.Method != "tabs" || c.Key != "" {
		t.Errorf("the browser got %+v", c)
	}
	tabs, _ := home.tabs(t.Context())
	if info, err := os.Stat(tabs[0].socket); err != nil || info.Mode().Perm() != 0o600 {
		t.Error(info, err)
	}
	if err := tabs[0].do(t.Context(), "Input.insertText", params{"text": strings.Repeat("x", maxCommand)}, nil); err == nil || !strings.Contains(err.Error(), "1 MB") {
		t.Error(err)
	}
	before := len(received)
	if err := installed(t).call(t.Context(), tabs[0].socket, command{Method: "tabs"}, nil); err == nil || !strings.Contains(err.Error(), "wrong key") || len(received) > before {
		t.Errorf("with another key: %v", err)
	}

	toRelay.Close()
	if err := <-ended; err != nil {
		t.Error(err)
	}
	if left, _ := os.ReadDir(home.sockets()); len(left) > 0 {
		t.Error("the socket outlived the browser")
	}
}

func TestTheSocketOfAKilledRelayIsCleared(t *testing.T) {
	home := installed(t)
	listener, socket, err := home.listen()
	if err != nil {
		t.Fatal(err)
	}
	listener.(*net.UnixListener).Close()
	if home.InUse(t.Context()) {
		t.Error("it counts as a shared tab")
	}
	if _, err := os.Stat(socket); err == nil {
		t.Error("it is still there")
	}
}

func TestVerifySaysWhenTheRelayCannotStart(t *testing.T) {
	setup := Setup{Home: installed(t), Settings: t.TempDir(), Program: "/no/such/freegent"}
	if _, err := setup.Run(t.Context(), ""); err == nil || !strings.Contains(err.Error(), "/no/such/freegent") {
		t.Error(err)
	}
}
