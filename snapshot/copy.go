package snapshot

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"freegent/snapshot/objects"
)

// Copy fills the empty folder dest with the workspace as it is now, and returns
// that state, which is safe from pruning for as long as dest exists.
//
// Of what a checkpoint skips, build output and caches are left out, a
// repository becomes one that borrows the real one's objects, and the rest is
// linked to.
func (s *Store) Copy(ctx context.Context, dest string) (Tree, error) {
	release, err := s.Hold()
	if err != nil {
		return "", err
	}
	defer release()
	tree, err := s.Checkpoint(ctx, Thorough)
	if err != nil {
		return "", err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	c := copier{ctx, s, dest, group}
	group.Go(func() error { return c.fill("", plumbing.NewHash(string(tree))) })
	if err := group.Wait(); err != nil {
		return "", s.distrust(err)
	}
	if err := borrowOuterRepository(s.root, dest); err != nil {
		return "", fmt.Errorf("give the copy git's history: %w", err)
	}
	return tree, s.pin(dest, tree)
}

type copier struct {
	ctx   context.Context
	store *Store
	dest  string
	group *errgroup.Group
}

func (c copier) fill(relative string, tree plumbing.Hash) error {
	entries, err := c.store.readTree(tree)
	if err = errors.Join(err, c.ctx.Err()); err != nil {
		return err
	}
	dir := filepath.Join(c.dest, relative)
	parent, err := openFolder(unix.AT_FDCWD, dir)
	if err != nil {
		return fmt.Errorf("open %s: %w", dir, err)
	}
	defer unix.Close(parent)
	var source folderReader
	source.fd, _ = openFolder(unix.AT_FDCWD, filepath.Join(c.store.root, relative))
	defer source.close()
	for name, e := range entries {
		original := c.store.root + "/" + relative + name
		switch {
		case e.isBlob():
			err = c.copyBlob(&source, parent, name, e)
		case e.kind == folder:
			// The mode is set apart from making it, which the umask would narrow.
			if err = errors.Join(unix.Mkdirat(parent, name, 0o700), unix.Fchmodat(parent, name, uint32(e.perm|0o700), 0)); err != nil {
				break
			}
			if fill := func() error { return c.fill(relative+name+"/", e.hash) }; !c.group.TryGo(fill) {
				if err := fill(); err != nil {
					return err
				}
			}
		case name == ".git":
			err = borrowRepository(filepath.Dir(original), dir)
		case e.kind == skippedFile:
			err = unix.Symlinkat(original, parent, name)
		case !isOutput(name) && !c.store.excludes(original):
			err = c.linkEntries(relative + name)
		}
		if err != nil {
			return fmt.Errorf("copy %s: %w", Quote(relative+name), err)
		}
	}
	return nil
}

// copyBlob reads the workspace's own file if that is still the same, which is
// several times quicker than unpacking it.
func (c copier) copyBlob(source *folderReader, parent int, name string, e entry) (err error) {
	var stat unix.Stat_t
	if err = unix.Fstatat(source.fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err == nil && kindOf(&stat) == e.kind {
		source.buffer, err = readBlob(source.fd, name, e.kind, stampOf(&stat), c.store.limits.FileSize, source.buffer)
	}
	if err != nil || objects.Hash(plumbing.BlobObject, source.buffer) != e.hash {
		if source.buffer, err = c.store.content(e); err != nil {
			return err
		}
	}
	return createBlob(parent, name, e, source.buffer)
}

// CopyChange returns what has changed in a copy since base, and the paths of
// what was made there but can't be captured. The copy's state is then safe
// from pruning too. The caller holds the store.
func (s *Store) CopyChange(ctx context.Context, dir string, base Tree) (change Change, uncaptured []string, err error) {
	limits := s.limits
	limits.WatchFrom = limits.Files + 1
	view := Open(s.folder, dir, limits)
	view.copied = map[string]bool{}
	defer view.Close()
	if err := s.listFolders(dir, plumbing.NewHash(string(base)), view.copied); err != nil {
		return change, nil, s.distrust(err)
	}
	change.From = base
	if change.To, err = view.Checkpoint(ctx, Thorough); err != nil {
		return change, nil, err
	}
	histories, err := s.histories([]Change{change})
	if err != nil {
		return change, nil, err
	}
	var captured []string
	for _, h := range histories {
		switch e, name := h.edits[0], filepath.Base(h.path); {
		case e.from.isSkipped():
		case e.from.kind == folder && e.to.kind == folder && e.from.perm|0o700 == e.to.perm: // Copy's own doing
		case !e.to.isSkipped():
			captured = append(captured, h.path)
		case !isOutput(name) && !isForeign(name) && name != ".git":
			uncaptured = append(uncaptured, h.path)
		}
	}
	return Narrow([]Change{change}, captured...)[0], uncaptured, s.pin(dir, change.To)
}

func (s *Store) listFolders(dir string, tree plumbing.Hash, into map[string]bool) error {
	into[dir] = true
	entries, err := s.readTree(tree)
	for name, e := range entries {
		if err == nil && e.kind == folder {
			err = s.listFolders(dir+"/"+name, e.hash, into)
		}
	}
	return err
}

// pin adds a tree to the copy's pin, a file of its path, a NUL and then trees.
func (s *Store) pin(dir string, tree Tree) error {
	file, err := os.OpenFile(s.path(fmt.Sprintf("pin-%.8x", sha256.Sum256([]byte(dir)))), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	line := string(tree) + "\n"
	if info, err := file.Stat(); err == nil && info.Size() == 0 {
		line = dir + "\x00" + line
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}

// pinned returns the trees that copies still need, and drops the pins of those that are gone.
func (s *Store) pinned() (trees []Tree) {
	files, _ := os.ReadDir(s.folder)
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), "pin-") {
			continue
		}
		text, _ := os.ReadFile(s.path(file.Name()))
		dir, lines, _ := strings.Cut(string(text), "\x00")
		if _, err := os.Lstat(dir); notThere(err) {
			os.Remove(s.path(file.Name()))
			continue
		}
		for tree := range strings.FieldsSeq(lines) {
			trees = append(trees, Tree(tree))
		}
	}
	return trees
}
