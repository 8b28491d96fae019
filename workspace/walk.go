package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// Entry is a file, link or folder.
type Entry struct {
	// Path is relative to the root.
	Path string
	// Type is 0 for a regular file, else fs.ModeDir, fs.ModeSymlink and so on.
	Type fs.FileMode
	// Ignored is set by List. Walk leaves such entries out.
	Ignored bool
}

// Walk calls visit for everything below the folder start that is not ignored,
// in no set order and from several goroutines at once. It follows no link, and
// passes over .git and folders that it can't read. Start itself may be ignored.
//
// Visit may return fs.SkipDir for a folder, or fs.SkipAll to end the walk.
func Walk(ctx context.Context, root, start string, visit func(Entry) error) error {
	start, rules, _, err := locate(root, start)
	if err != nil {
		return err
	}
	entries, err := readFolder(filepath.Join(root, start))
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2 * runtime.GOMAXPROCS(0))
	w := walker{ctx, root, group, visit}
	group.Go(func() error { return w.visitAll(start, entries, rules) })
	if err := group.Wait(); !errors.Is(err, fs.SkipAll) {
		return err
	}
	return nil
}

type walker struct {
	ctx   context.Context
	root  string
	group *errgroup.Group
	visit func(Entry) error
}

func (w walker) visitAll(folder string, entries []fs.DirEntry, rules Ignore) error {
	rootPrefix, prefix := strings.TrimSuffix(w.root, "/")+"/", folder+"/"
	if folder == "." {
		prefix = ""
	}
	for _, entry := range entries {
		if err := w.ctx.Err(); err != nil {
			return err
		}
		absolute := rootPrefix + prefix + entry.Name()
		if entry.Name() == ".git" || rules.Ignores(absolute, entry.IsDir()) {
			continue
		}
		relative := absolute[len(rootPrefix):]
		err := w.visit(Entry{Path: relative, Type: entry.Type()})
		if err == nil && entry.IsDir() {
			if enter := func() error { return w.enter(absolute, relative, rules) }; !w.group.TryGo(enter) {
				err = enter()
			}
		}
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}

func (w walker) enter(absolute, relative string, outer Ignore) error {
	entries, _ := readFolder(absolute)
	return w.visitAll(relative, entries, outer.Enter(absolute, func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}))
}

func readFolder(path string) ([]fs.DirEntry, error) {
	folder, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.ReadDir(-1)
}

// locate cleans a folder's path, and finds the rules inside it and whether it is ignored.
func locate(root, folder string) (clean string, rules Ignore, ignored bool, err error) {
	if clean = path.Clean(folder); !filepath.IsLocal(clean) {
		return "", rules, false, fmt.Errorf("%s is outside the workspace", folder)
	}
	rules, ignored = SearchIgnore(root).descend(root, filepath.Join(root, clean))
	return clean, rules, ignored, nil
}

// List returns one folder's entries but .git, folders first and then by name.
// It refuses a path that a link leads out of the root.
func List(root, folder string) ([]Entry, error) {
	folder, rules, ignored, err := locate(root, folder)
	if err != nil {
		return nil, err
	}
	within, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer within.Close()
	file, err := within.OpenFile(folder, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	found, err := file.ReadDir(-1)
	entries := make([]Entry, 0, len(found))
	for _, entry := range found {
		if relative := path.Join(folder, entry.Name()); entry.Name() != ".git" {
			entries = append(entries, Entry{relative, entry.Type(), ignored || rules.Ignores(filepath.Join(root, relative), entry.IsDir())})
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(
			cmp.Compare(b.Type&fs.ModeDir, a.Type&fs.ModeDir),
			cmp.Compare(strings.ToLower(a.Path), strings.ToLower(b.Path)),
			cmp.Compare(a.Path, b.Path))
	})
	return entries, err
}
