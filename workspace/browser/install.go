package browser

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"freegent/workspace"
)

//go:embed extension/manifest.json extension/worker.js
var extension embed.FS

// extensionID is the one that a browser gives an extension loaded from that
// folder. So an extension from anywhere else can't start the relay.
func (h Home) extensionID() string {
	folder, err := filepath.EvalSymlinks(h.Extension())
	if err != nil {
		folder = h.Extension()
	}
	sum := sha256.Sum256([]byte(folder))
	var id []byte
	for _, b := range sum[:16] {
		id = append(id, 'a'+b>>4, 'a'+b&15)
	}
	return string(id)
}

func (h Home) origin() string { return "chrome-extension://" + h.extensionID() + "/" }

// file is one that the Home must hold.
type file struct {
	path    string
	content []byte
	mode    fs.FileMode
}

func (f file) current() bool {
	content, _ := os.ReadFile(f.path)
	info, err := os.Stat(f.path)
	return err == nil && info.Mode() == f.mode && bytes.Equal(content, f.content)
}

func (h Home) extensionFiles() (files []file) {
	for _, name := range []string{"extension/manifest.json", "extension/worker.js"} {
		content, _ := extension.ReadFile(name)
		files = append(files, file{h.path(name), content, 0o600})
	}
	return files
}

// relayFiles keep the key that there is. The launcher exists because a browser passes no arguments of ours.
func (h Home) relayFiles(program string) []file {
	key, err := h.key()
	if err != nil {
		key = rand.Text()
	}
	quote := func(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
	script := fmt.Sprintf("#!/bin/sh\nexec %s browser-relay %s \"$1\"\n", quote(program), quote(string(h)))
	return []file{{h.path("key"), []byte(key + "\n"), 0o600}, {h.launcher(), []byte(script), 0o700}}
}

func (f file) install() error {
	if f.current() {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return err
	}
	return workspace.ReplaceFile(f.path, f.content, f.mode, false)
}

// registration tells a browser which extensions may start the relay.
type registration struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Path        string   `json:"path"`
	Type        string   `json:"type"`
	Origins     []string `json:"allowed_origins"`
}

const hostName = "freegent.relay"

var errOptedOut = errors.New("opted out")

func (b installation) registrationFile() string {
	return filepath.Join(b.folder, "NativeMessagingHosts", hostName+".json")
}

// registration returns errOptedOut for a file that the user has emptied.
func (b installation) registration() (r registration, _ error) {
	data, err := os.ReadFile(b.registrationFile())
	if err != nil {
		return r, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return r, errOptedOut
	}
	if err = json.Unmarshal(data, &r); err == nil && r.Origins != nil && len(r.Origins) == 0 {
		err = errOptedOut
	}
	return r, err
}

// register leaves an opt-out as it is.
func (h Home) register(b installation) error {
	if _, err := b.registration(); errors.Is(err, errOptedOut) {
		return nil
	}
	data, err := json.MarshalIndent(registration{hostName, "freegent's relay for shared tabs", h.launcher(), "stdio", []string{h.origin()}}, "", "  ")
	if err != nil {
		return err
	}
	return file{b.registrationFile(), append(data, '\n'), 0o644}.install()
}
