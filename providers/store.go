package providers

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
)

const storeVersion = 1

// store is a folder of small records that can be done without: one that is
// missing, torn or can't be written costs a request at most. A record's name is
// a digest, since what identifies it may hold a key. The empty store keeps nothing.
type store string

func (s store) path(identity []string) string {
	digest := sha256.Sum256([]byte(strings.Join(identity, "\x00")))
	return filepath.Join(string(s), hex.EncodeToString(digest[:12])+".json")
}

func (s store) read(record any, identity ...string) bool {
	if s == "" {
		return false
	}
	data, err := os.ReadFile(s.path(identity))
	return err == nil && json.Unmarshal(data, record) == nil
}

func (s store) write(record any, identity ...string) {
	if data, err := json.Marshal(record); err == nil && s != "" && os.MkdirAll(string(s), 0o700) == nil {
		_ = os.WriteFile(s.path(identity), data, 0o600)
	}
}

func (s store) remove(identity ...string) {
	if s != "" {
		_ = os.Remove(s.path(identity))
	}
}
