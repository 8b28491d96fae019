package browser

import (
	"encoding/json"
	"io"
	"testing"
	"time"
)

func TestAKeyThatLeavesThePageHasBeenPressed(t *testing.T) {
	home := installed(t)
	fromBrowser, toRelay := io.Pipe()
	fromRelay, toBrowser := io.Pipe()
	defer fromRelay.Close()
	ended := make(chan error)
	go func() { ended <- home.Relay(t.Context(), home.origin(), fromBrowser, toBrowser) }()
	defer func() {
		toRelay.Close()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	}()
	go func() {
		gone := ""
		for c := (command{}); readFrame(fromRelay, &c) == nil; {
			_ = writeFrame(toRelay, outcome{ID: c.ID, Result: json.RawMessage(`[{"id":7}]`), Error: gone})
			if c.Params["type"] == "keyDown" {
				gone = "the tab has gone to another site"
			}
		}
	}()
	tabs, _ := home.tabs(t.Context())
	for ; len(tabs) == 0; tabs, _ = home.tabs(t.Context()) {
		time.Sleep(time.Millisecond)
	}
	if err := tabs[0].press(t.Context(), "Enter"); err != nil {
		t.Errorf("the key that sent the form: %v", err)
	}
	if tabs[0].press(t.Context(), "Enter") == nil {
		t.Error("a key that never reached the page counts as pressed")
	}
}
