package config

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/index"

	"freegent/workspace"
)

// gitTracks reports whether the nearest git repository around path tracks it.
// Where that can't be told it says yes, which costs the user one question.
func gitTracks(path string) bool {
	folder, err := filepath.EvalSymlinks(filepath.Dir(path))
	if err != nil {
		return true
	}
	repository, found := workspace.FindRepository(folder)
	if !found {
		return false
	}
	name, err := filepath.Rel(repository.Root, filepath.Join(folder, filepath.Base(path)))
	return err != nil || indexHolds(repository.GitDir, name)
}

// indexHolds ignores letter case, as the file system may.
func indexHolds(gitFolder, name string) bool {
	data, err := os.ReadFile(filepath.Join(gitFolder, "index"))
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	// Before version 4, names are stored whole, so the usual answer needs no
	// decoding, which takes long in a large repository. A split index keeps
	// its names elsewhere.
	shared, _ := fs.Glob(os.DirFS(gitFolder), "sharedindex.*")
	whole := bytes.HasPrefix(data, []byte("DIRC\x00\x00\x00\x02")) || bytes.HasPrefix(data, []byte("DIRC\x00\x00\x00\x03"))
	if whole && len(shared) == 0 && !endsAName(data, filepath.Base(name)) {
		return false
	}
	var decoded index.Index
	if err := index.NewDecoder(bytes.NewReader(data)).Decode(&decoded); err != nil {
		return true
	}
	return slices.ContainsFunc(decoded.Entries, func(entry *index.Entry) bool { return strings.EqualFold(entry.Name, name) })
}

// endsAName reports whether any NUL in data follows suffix.
func endsAName(data []byte, suffix string) bool {
	for field := range bytes.SplitSeq(data, []byte{0}) {
		if len(field) >= len(suffix) && bytes.EqualFold(field[len(field)-len(suffix):], []byte(suffix)) {
			return true
		}
	}
	return false
}
