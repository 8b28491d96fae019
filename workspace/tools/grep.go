package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"freegent/workspace/search"
)

const (
	maxMatchesShown = 200
	// maxFilesNamed is how many more files are listed once the matches no longer fit.
	maxFilesNamed = 50
	maxMatchWidth = 300
	maxContext    = 20
)

func (t fileTools) grepTool() Tool {
	return Tool{
		Name:        "grep",
		Description: "Search file contents by RE2 regex; gives path:line:text. Skips ignored files.",
		Schema: json.RawMessage(`{"type":"object","properties":{"pattern":{"type":"string"},"path":{"type":"string"},"glob":{"type":"string"},` +
			`"ignore_case":{"type":"boolean"},"context":{"type":"integer"}},"required":["pattern"]}`),
		ReadOnly: true,
		Subject:  SubjectOf("pattern"),
		Run:      WithArguments(t.grep),
	}
}

type grepArguments struct {
	Pattern, Path, Glob string
	IgnoreCase          bool `json:"ignore_case"`
	Context             int
}

func (t fileTools) grep(ctx context.Context, call Call, args grepArguments) (Result, error) {
	report := grepReport{secrets: t.secrets, room: call.room(), context: min(max(args.Context, 0), maxContext)}
	var err error
	if report.pattern, err = search.Compile(args.Pattern, args.IgnoreCase); err != nil {
		// Most such patterns are a piece of code, as in "parse(".
		report.note = fmt.Sprintf("[Searched as plain text, since the pattern is not RE2: %v]\n", err)
		if report.pattern, err = search.Compile(regexp.QuoteMeta(args.Pattern), args.IgnoreCase); err != nil {
			return Result{}, err
		}
	}
	if strings.Contains(args.Pattern, "\n") || strings.Contains(args.Pattern, `\n`) {
		report.ifNone = " A match must lie within one line."
	}
	if strings.Contains(args.Pattern, `\|`) {
		report.ifNone += ` In RE2, \| is a plain bar: write | for "or".`
	}
	folder, files, err := t.filesToSearch(ctx, args)
	if errors.Is(err, fs.ErrNotExist) && strings.ContainsAny(args.Path, "*{") {
		return Result{}, fmt.Errorf("path takes one file or folder. Give %q as glob", args.Path)
	} else if err != nil {
		return Result{}, err
	}
	if len(files) == 0 && args.Glob != "" {
		report.ifNone = " No file's name fits glob. Several are written as *.{js,html}."
	}
	prefix, names := withSlash(folder), t.namePrefix(folder)
	err = report.pattern.Files(ctx, search.Job{
		Count: len(files),
		Open: func(i int) (int, error) {
			path := prefix + files[i]
			t.secrets.Learn(path)
			return openResolved(path, os.O_RDONLY)
		},
		Shown:    t.secrets.Mask,
		MaxLines: maxMatchesShown,
		Found: func(i int, hits search.Hits) bool {
			return report.add(ctx, prefix+files[i], names+files[i], hits)
		},
	})
	return report.result(), err
}

func (t fileTools) filesToSearch(ctx context.Context, args grepArguments) (folder string, files []string, err error) {
	folder, isFolder, err := t.searchPlace(ctx, args.Path)
	if err != nil {
		return "", nil, err
	} else if !isFolder {
		return filepath.Dir(folder), []string{filepath.Base(folder)}, t.mustBeText(ctx, folder)
	}
	glob, excluding := strings.CutPrefix(args.Glob, "!")
	matches, err := globMatcher(glob)
	if err != nil {
		return "", nil, err
	}
	names := t.namePrefix(folder)
	files, err = t.find(ctx, folder, 0, func(path string, kind fs.FileMode) bool {
		return kind.IsRegular() && (glob == "" || excluding != (matches(path) || names != "" && matches(names+path)))
	})
	if err != nil {
		err = t.explain(ctx, folder, err)
	}
	return folder, files, err
}

// mustBeText keeps "no matches" from being said of a named file that was not searched.
func (t fileTools) mustBeText(ctx context.Context, path string) error {
	file, _, err := openFile(path, os.O_RDONLY)
	if err == nil {
		defer file.Close()
		if !newLineReader(ctx, file, sniffSize).isBinary() {
			return nil
		}
		err = errBinary
	}
	return t.explain(ctx, path, err)
}
