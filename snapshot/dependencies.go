package snapshot

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxLinks is the most entries of one skipped folder that a copy links singly.
const maxLinks = 5000

// linkEntries makes a real folder of links, so that ignore rules still take it
// for a folder and a tool can put its cache in there.
func (c copier) linkEntries(folder string) error {
	original, copied := filepath.Join(c.store.root, folder), filepath.Join(c.dest, folder)
	entries, err := os.ReadDir(original)
	if err != nil || len(entries) > maxLinks {
		return os.Symlink(original, copied)
	}
	err = os.Mkdir(copied, 0o755)
	for _, e := range entries {
		switch name := e.Name(); {
		case err != nil || strings.EqualFold(name, ".git") || isToolCache(name):
		case e.IsDir() && name[0] == '@' && filepath.Base(folder) == "node_modules":
			err = c.linkEntries(filepath.Join(folder, name))
		default:
			err = os.Symlink(c.linkTarget(folder, e), filepath.Join(copied, name))
		}
	}
	return err
}

// linkTarget keeps a link within the workspace as it is. A monorepo installs its
// own packages as such links, and tests in the copy have to reach the copy's code.
func (c copier) linkTarget(folder string, e fs.DirEntry) string {
	original := filepath.Join(c.store.root, folder, e.Name())
	if e.Type() == fs.ModeSymlink {
		if target, err := os.Readlink(original); err == nil && !filepath.IsAbs(target) && filepath.IsLocal(filepath.Join(folder, target)) {
			return target
		}
	}
	return original
}

// isToolCache knows the folders that tests and builds write among the
// dependencies. Through a link they would fail, as the original is read-only.
func isToolCache(name string) bool {
	switch name {
	case ".cache", ".tmp", ".vite", ".vite-temp", ".vitest", ".astro", ".nitro":
		return true
	}
	return false
}
