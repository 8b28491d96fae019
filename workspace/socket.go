package workspace

import (
	"os"
	"path/filepath"
)

// maxSocketPath is the longest that macOS takes. Linux takes four bytes more.
const maxSocketPath = 103

// WithSocketPath calls use with a path to a Unix socket that is short enough for the system.
func WithSocketPath(socket string, use func(path string) error) error {
	if len(socket) <= maxSocketPath {
		return use(socket)
	}
	// TMPDIR may be just as long.
	folder, err := os.MkdirTemp("/tmp", "freegent-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	link := filepath.Join(folder, "link")
	if err := os.Symlink(filepath.Dir(socket), link); err != nil {
		return err
	}
	return use(filepath.Join(link, filepath.Base(socket)))
}
