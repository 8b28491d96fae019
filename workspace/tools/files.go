package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/maphash"
	"io/fs"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// Paths decides what the file tools may touch. The checks may ask the user,
// and return the path absolute and with its links resolved.
type Paths interface {
	CheckRead(ctx context.Context, path string) (string, error)
	CheckWrite(ctx context.Context, path string) (string, error)
	// Hidden tells what a search must pass over.
	Hidden(absolute string) bool
	Root() string
}

// Files is what one session's file tools share: the files that it has read.
type Files struct {
	secrets Secrets
	seed    maphash.Seed

	mu   sync.Mutex
	seen map[string]uint64 // a hash of the content, by resolved path
}

// NewFiles returns the state of a session that has read nothing.
func NewFiles(secrets Secrets) *Files {
	if secrets == nil {
		secrets = noSecrets{}
	}
	return &Files{secrets: secrets, seed: maphash.MakeSeed(), seen: map[string]uint64{}}
}

// Tools returns read, write, edit, grep and glob, held to paths.
func (f *Files) Tools(paths Paths) []Tool {
	t := fileTools{f, paths}
	return []Tool{t.readTool(), t.writeTool(), t.editTool(), t.grepTool(), t.globTool()}
}

// Forget is for when the model no longer has what it read, as after a rewind.
func (f *Files) Forget() {
	f.mu.Lock()
	defer f.mu.Unlock()
	clear(f.seen)
}

func (f *Files) remember(path string, content []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.seen[path] = maphash.Bytes(f.seed, content)
}

func (f *Files) mustHaveSeen(path string, content []byte) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch sum, seen := f.seen[path]; {
	case !seen:
		return errors.New("exists, and you have not read it. Read it first, then repeat the change")
	case sum != maphash.Bytes(f.seed, content):
		return errChanged
	}
	return nil
}

type fileTools struct {
	*Files
	paths Paths
}

// WithArguments makes a Tool.Run of a function that takes decoded arguments.
func WithArguments[A any](run func(context.Context, Call, A) (Result, error)) func(context.Context, Call) (Result, error) {
	return func(ctx context.Context, call Call) (Result, error) {
		var args A
		if err := json.Unmarshal(call.Args, &args); err != nil {
			return Result{}, fmt.Errorf("wrong arguments: %w", err)
		}
		return run(ctx, call, args)
	}
}

// name is a path as the model and the user see it: relative, if it is in the workspace.
func (t fileTools) name(path string) string {
	if relative, err := filepath.Rel(t.paths.Root(), path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func (t fileTools) pathSubject(args json.RawMessage) string {
	return t.name(SubjectOf("path")(args))
}

// explain turns a failure on a file into a sentence that says what to do.
func (t fileTools) explain(ctx context.Context, path string, err error) error {
	name := t.name(path)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	switch _, fromSystem := errors.AsType[syscall.Errno](err); {
	case errors.Is(err, fs.ErrNotExist):
		advice := "Use glob to find files"
		if similar := t.similarFiles(ctx, path); len(similar) > 0 {
			advice = "Did you mean " + strings.Join(similar, " or ") + "?"
		}
		return fmt.Errorf("%s: %w. %s", name, fs.ErrNotExist, advice)
	case errors.Is(err, syscall.ENOTDIR):
		return fmt.Errorf("%s can't exist: a part of that path is not a folder", name)
	case errors.Is(err, syscall.ELOOP), errors.Is(err, fs.ErrExist):
		return fmt.Errorf("%s changed while it was being opened. Look at it again", name)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return fmt.Errorf("%s is unchanged: %w. Tell the user that there is no room on the disk", name, err)
	case fromSystem:
		return fmt.Errorf("%s: %w", name, err)
	}
	return fmt.Errorf("%s %w", name, err)
}

// plain is a result that the user sees as the model does.
func plain(text string) Result { return Result{Text: text, Shown: text} }

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
