package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"freegent/workspace"
)

// borrowRepository gives the folder copied a repository of its own, with the
// references and index of the one at original. It reads that one's objects
// through git's alternates, and so never writes there. Hooks stay behind.
func borrowRepository(original, copied string) error {
	from, ok := workspace.FindRepository(original)
	if !ok || from.Root != original {
		return nil
	}
	to := filepath.Join(copied, ".git")
	return errors.Join(borrowHistory(from, to), copyMatching(from.GitDir, to, "HEAD", "index", "sharedindex.*"))
}

// borrowHistory fills the git folder to with all but HEAD and the index.
func borrowHistory(from workspace.Repository, to string) error {
	if err := errors.Join(os.MkdirAll(filepath.Join(to, "objects", "info"), 0o755), os.MkdirAll(filepath.Join(to, "refs"), 0o755)); err != nil {
		return err
	}
	err := os.WriteFile(filepath.Join(to, "objects", "info", "alternates"), []byte(filepath.Join(from.CommonDir, "objects")+"\n"), 0o644)
	return errors.Join(err, copyMatching(from.CommonDir, to, "config", "packed-refs", "shallow", "refs", "reftable", "info"))
}

func copyMatching(from, to string, patterns ...string) error {
	source := os.DirFS(from)
	for _, pattern := range patterns {
		names, _ := fs.Glob(source, pattern)
		for _, name := range names {
			err := fs.WalkDir(source, name, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.IsDir() {
					return os.MkdirAll(filepath.Join(to, path), 0o755)
				}
				if err != nil || !entry.Type().IsRegular() || strings.HasSuffix(path, ".lock") {
					return nil
				}
				data, err := fs.ReadFile(source, path)
				if err != nil {
					return nil // git may be at work there
				}
				if path == "config" {
					data = withoutLocation(data)
				}
				return os.WriteFile(filepath.Join(to, path), data, 0o644)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// withoutLocation drops the settings that would point git at the real work tree, or at none.
func withoutLocation(config []byte) (kept []byte) {
	for line := range strings.Lines(string(config)) {
		key, _, _ := strings.Cut(strings.ToLower(line), "=")
		if key = strings.TrimSpace(key[strings.LastIndexByte(key, ']')+1:]); key != "worktree" && key != "bare" {
			kept = append(kept, line...)
		}
	}
	return kept
}
