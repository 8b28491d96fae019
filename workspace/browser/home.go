// Package browser lets the agent use the tabs that the user shares.
//
// The extension passes a few DevTools commands on to shared tabs. While there
// are any, the browser runs the relay as its native messaging host, and the
// relay listens on a Unix socket in the Home. Nothing opens a port.
package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"freegent/workspace"
)

// commandLimit is how long a page may take over one command.
const commandLimit = 30 * time.Second

// Home holds the extension, the key and the relays' sockets. Sandboxed commands must be unable to read it.
type Home string

// HomeIn returns the Home in freegent's state folder.
func HomeIn(state string) Home { return Home(filepath.Join(state, "browser")) }

func (h Home) path(name string) string { return filepath.Join(string(h), name) }

// Extension is the folder that the browser loads.
func (h Home) Extension() string { return h.path("extension") }

func (h Home) launcher() string { return h.path("relay") }
func (h Home) sockets() string  { return h.path("sockets") }

// key is asked of every client, since a weaker sandbox may be able to keep a
// command from reading a file, and yet not from opening a socket.
func (h Home) key() (string, error) {
	data, err := os.ReadFile(h.path("key"))
	if key := strings.TrimSpace(string(data)); key != "" {
		return key, nil
	}
	return "", errors.Join(errors.New("the relay has no key: run /browser-setup"), err)
}

// command goes from a client through the relay to the extension.
type command struct {
	// Key goes no further than the relay, which sets ID.
	Key    string `json:"key,omitempty"`
	ID     int64  `json:"id"`
	Method string `json:"method"`
	Tab    int    `json:"tab,omitempty"`
	// Origin is where the tab must still be.
	Origin string `json:"origin,omitempty"`
	Params params `json:"params,omitempty"`
}

type outcome struct {
	ID     int64           `json:"id"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  string          `json:"error,omitempty"`
}

// tab is a shared tab, as it was when it was listed.
type tab struct {
	ID                 int
	URL, Origin, Title string
	// Home is the origin at which the user shared it.
	Home    string
	Loading bool

	home   Home
	socket string
}

// InUse reports whether a tab is shared. Where none is, it costs one look at a folder.
func (h Home) InUse(ctx context.Context) bool {
	if entries, _ := os.ReadDir(h.sockets()); len(entries) == 0 {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	tabs, _ := h.tabs(ctx)
	return len(tabs) > 0
}

// tabs asks each browser's relay. The error is set only if there is no tab.
func (h Home) tabs(ctx context.Context) (all []tab, failure error) {
	entries, _ := os.ReadDir(h.sockets())
	for _, entry := range entries {
		var tabs []tab
		socket := filepath.Join(h.sockets(), entry.Name())
		switch err := h.call(ctx, socket, command{Method: "tabs"}, &tabs); {
		case errors.Is(err, syscall.ECONNREFUSED):
			os.Remove(socket) // its relay was killed
		case err != nil && !errors.Is(err, syscall.ENOENT):
			failure = err
		}
		for _, t := range tabs {
			t.home, t.socket = h, socket
			all = append(all, t)
		}
	}
	if len(all) > 0 {
		failure = nil
	}
	return all, failure
}

// call makes a connection for one command.
func (h Home) call(ctx context.Context, socket string, c command, result any) (err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, commandLimit, errors.New("the browser did not answer in time"))
	defer cancel()
	if c.Key, err = h.key(); err != nil {
		return err
	}
	var conn net.Conn
	err = workspace.WithSocketPath(socket, func(path string) error {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot reach the browser: %w", err)
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	var answer outcome
	if err = json.NewEncoder(conn).Encode(c); err == nil {
		err = json.NewDecoder(conn).Decode(&answer)
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return errors.New("the browser has stopped sharing")
	case answer.Error != "":
		return errors.New(answer.Error)
	case result == nil:
		return nil
	}
	return json.Unmarshal(answer.Result, result)
}

type params = map[string]any

// do sends a DevTools command, and decodes its result unless result is nil.
func (t tab) do(ctx context.Context, method string, p params, result any) error {
	return t.home.call(ctx, t.socket, command{Method: method, Tab: t.ID, Origin: t.Origin, Params: p}, result)
}
