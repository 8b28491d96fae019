package session

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"freegent/app/protocol"
	"freegent/workspace"
)

// images keeps a session's pictures beside its journal, named by content.
type images struct {
	// folder is empty for a session in memory, whose pictures are in held.
	folder string
	held   sync.Map
}

func (i *images) load(id string) ([]byte, error) {
	if data, ok := i.held.Load(id); ok {
		return data.([]byte), nil
	}
	if _, err := hex.DecodeString(id); err != nil || i.folder == "" {
		return nil, fmt.Errorf("this session has no image %q", id)
	}
	return os.ReadFile(filepath.Join(i.folder, id))
}

func (i *images) save(id string, data []byte) error {
	if i.folder == "" {
		i.held.Store(id, data)
		return nil
	}
	if err := os.MkdirAll(i.folder, 0o700); err != nil {
		return err
	}
	return workspace.ReplaceFile(filepath.Join(i.folder, id), data, 0o600, true)
}

// SaveImage stores a picture, for an entry to refer to.
func (s *Session) SaveImage(name, mime string, data []byte) (protocol.Image, error) {
	sum := sha256.Sum256(data)
	image := protocol.Image{ID: hex.EncodeToString(sum[:16]), Name: name, MIME: mime}
	if err := s.images.save(image.ID, data); err != nil {
		return image, fmt.Errorf("cannot store the image %s: %w", name, err)
	}
	return image, nil
}

// LoadImage returns a picture that SaveImage stored.
func (s *Session) LoadImage(id string) ([]byte, error) { return s.images.load(id) }
