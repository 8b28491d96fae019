package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const (
	maxListed   = 500
	ignoredNote = " Ignored files and folders are searched only when path names them."
)

func (t fileTools) globTool() Tool {
	return Tool{
		Name:        "glob",
		Description: "Find files by name, as in *.go or src/**/*.{ts,tsx}. Skips ignored files.",
		Schema:      json.RawMessage(`{"type":"object","properties":{"pattern":{"type":"string"},"path":{"type":"string"}},"required":["pattern"]}`),
		ReadOnly:    true,
		Subject:     SubjectOf("pattern"),
		Run:         WithArguments(t.glob),
	}
}

type globArguments struct{ Pattern, Path string }

func (t fileTools) glob(ctx context.Context, call Call, args globArguments) (Result, error) {
	pattern, foldersOnly := strings.CutSuffix(cmp.Or(args.Pattern, "*"), "/")
	start, depth := args.Path, 0
	// The walk starts below the pattern's fixed part, and stops where it can no longer match.
	if strings.Contains(pattern, "/") || pattern == "*" {
		base, rest := doublestar.SplitPattern(pattern)
		if start, pattern = filepath.Join(args.Path, base), "./"+rest; filepath.IsAbs(base) {
			start = base
		}
		if !strings.Contains(rest, "**") {
			depth = strings.Count(rest, "/") + 1
		}
	}
	matches, err := globMatcher(pattern)
	if err != nil {
		return Result{}, err
	}
	folder, isFolder, err := t.searchPlace(ctx, start)
	noFiles := Result{Text: "No files match." + ignoredNote, Shown: "no files"}
	if errors.Is(err, fs.ErrNotExist) && filepath.Clean(start) != filepath.Clean(args.Path) {
		return noFiles, nil
	} else if err != nil {
		return Result{}, err
	} else if !isFolder {
		return Result{}, fmt.Errorf("%s is a file: give glob a folder", t.name(folder))
	}
	// Under a final wildcard a folder would only repeat the paths of its files.
	withFolders := foldersOnly || depth > 0 || !strings.HasSuffix(pattern, "/*") && !strings.HasSuffix(pattern, "**")
	found, err := t.find(ctx, folder, depth, func(path string, kind fs.FileMode) bool {
		return (kind.IsDir() && withFolders || !kind.IsDir() && !foldersOnly) && matches(path)
	})
	if err != nil {
		return Result{}, t.explain(ctx, folder, err)
	}
	if len(found) == 0 {
		return noFiles, nil
	}
	prefix := t.namePrefix(folder)
	for i := range found[:min(len(found), maxListed)] {
		found[i] = prefix + found[i]
	}
	return listing(found, call.room()), nil
}

// listing shows as many of names as fit.
func listing(names []string, room int) Result {
	shown, size := 0, 0
	for ; shown < min(len(names), maxListed) && size+len(names[shown]) < room; shown++ {
		size += len(names[shown]) + 1
	}
	text := strings.Join(names[:shown], "\n")
	if shown < len(names) {
		text += fmt.Sprintf("\n[%d more of %d are left out. Use glob with a narrower pattern or path.]", len(names)-shown, len(names))
	}
	return plain(text)
}
