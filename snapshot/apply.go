package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"freegent/snapshot/objects"
)

type pathEdit struct {
	path string
	edit
}

type restore struct {
	store *Store
	edits []pathEdit
	left  map[string]string
	// replaced holds, for each file with several names, the first of them that was restored.
	replaced map[replacement]string
}

type replacement struct {
	device, inode uint64
	to            entry
}

var errChangedMeanwhile = errors.New("changed during the restore")

// run goes in passes, each of which clears the way for the next.
func (r *restore) run() error {
	upwards := slices.Clone(r.edits)
	slices.Reverse(upwards)
	for _, pass := range []struct {
		edits   []pathEdit
		applies func(e edit) bool
		do      func(e pathEdit, now sight, parent int, name string) error
	}{
		{r.edits, func(e edit) bool { return e.from.isBlob() && !e.to.isBlob() }, removeFile},
		{r.edits, func(e edit) bool { return e.to.kind == folder && !e.from.isFolder() }, makeFolder},
		{r.edits, func(e edit) bool { return e.to.isSkipped() && e.from.kind == absent }, r.moveBack},
		{upwards, func(e edit) bool { return e.from.kind == folder && !e.to.isFolder() }, removeFolder},
		{r.edits, func(e edit) bool { return e.to.isBlob() }, r.writeFile},
		{upwards, func(e edit) bool { return e.to.kind == folder }, setFolderMode},
	} {
		for _, e := range pass.edits {
			if !pass.applies(e.edit) || r.left[e.path] != "" {
				continue
			}
			now, _ := r.store.look(e.path, nil)
			if now.is(e.to) {
				continue
			}
			err := r.store.inParent(e.path, true, func(parent int, name string) error { return pass.do(e, now, parent, name) })
			if errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) || errors.Is(err, objects.ErrDamaged) {
				return fmt.Errorf("restore %s: %w", Quote(e.path), err)
			} else if pathError := (*fs.PathError)(nil); errors.As(err, &pathError) {
				r.left[e.path] = pathError.Err.Error()
			} else if err != nil {
				r.left[e.path] = err.Error()
			}
		}
	}
	return nil
}

func removeFile(e pathEdit, now sight, parent int, name string) error {
	switch {
	case now.same(e.from):
		return unix.Unlinkat(parent, name, 0)
	case now.kind == absent, now.isFolder() && e.to.isFolder():
		return nil
	}
	return errChangedMeanwhile
}

// makeFolder leaves the mode to setFolderMode, since it may forbid writing.
func makeFolder(_ pathEdit, now sight, parent int, name string) error {
	if now.isFolder() {
		return nil
	}
	return unix.Mkdirat(parent, name, 0o700)
}

func (r *restore) moveBack(e pathEdit, now sight, parent int, name string) error {
	at := slices.IndexFunc(r.edits, func(source pathEdit) bool { return source.from == e.to && source.to.kind == absent })
	if at < 0 || now.kind != absent {
		return errChangedMeanwhile
	}
	return r.store.inParent(r.edits[at].path, true, func(oldParent int, oldName string) error {
		return unix.Renameat(oldParent, oldName, parent, name)
	})
}

func removeFolder(_ pathEdit, now sight, parent int, name string) error {
	if !now.isFolder() {
		return nil
	}
	return unix.Unlinkat(parent, name, unix.AT_REMOVEDIR)
}

// writeFile renames a new file into place, and so writes through no link, hard or soft.
func (r *restore) writeFile(e pathEdit, now sight, parent int, name string) error {
	_ = unix.Unlinkat(parent, tempName, 0)
	if !now.same(e.from) && (now.kind != absent || !e.from.isFolder()) {
		return errChangedMeanwhile
	}
	key, err := replacement{uint64(now.stat.Dev), now.stat.Ino, e.to}, error(nil) //nolint:unconvert // narrower on darwin
	if !r.linkTo(r.replaced[key], e.to, parent) {
		var data []byte
		if data, err = r.store.content(e.to); err == nil {
			err = createBlob(parent, tempName, e.to, data)
		}
		if err == nil {
			adoptOwner(parent, tempName, now)
		}
		if err == nil && now.kind == file && e.to.kind == file {
			copyAttributes(parent, name, tempName, e.to.perm)
		}
	}
	if err == nil {
		err = unix.Renameat(parent, tempName, parent, name)
	}
	if err != nil {
		_ = unix.Unlinkat(parent, tempName, 0)
	} else if now.kind == file && now.stat.Nlink > 1 {
		r.replaced[key] = e.path
	}
	return err
}

// linkTo makes the temporary file another name of one that has been restored, if that is still as wanted.
func (r *restore) linkTo(restored string, want entry, parent int) bool {
	if restored == "" {
		return false
	}
	now, _ := r.store.look(restored, nil)
	return now.same(want) && r.store.inParent(restored, false, func(oldParent int, oldName string) error {
		return unix.Linkat(oldParent, oldName, parent, tempName, 0)
	}) == nil
}

// createBlob makes a file or link that does not exist yet.
func createBlob(parent int, name string, e entry, data []byte) error {
	if e.kind == link {
		return unix.Symlinkat(string(data), parent, name)
	}
	fd, err := openAt(parent, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	created := os.NewFile(uintptr(fd), name)
	_, err = created.Write(data)
	return cmp.Or(err, unix.Fchmod(fd, uint32(e.perm)), created.Close())
}

func setFolderMode(e pathEdit, now sight, parent int, name string) error {
	if !now.isFolder() {
		return errChangedMeanwhile
	}
	defer func() {
		if !e.from.isFolder() {
			adoptOwner(parent, name, sight{})
		}
	}()
	return unix.Fchmodat(parent, name, uint32(e.to.perm), 0)
}

func (r *restore) report() (report Report) {
	holdsChanges := map[string]bool{}
	for _, e := range r.edits {
		holdsChanges[e.path[:max(strings.LastIndexByte(e.path, '/'), 0)]] = true
	}
	for _, e := range r.edits {
		name := e.path
		if e.to.isFolder() || e.from.isFolder() && e.to.kind == absent {
			name += "/"
		}
		switch {
		case r.left[e.path] != "":
			report.Left = append(report.Left, Left{Path: e.path, Reason: r.left[e.path], Failed: true})
		case name != e.path && holdsChanges[e.path]:
		case e.to.kind == absent:
			report.Removed = append(report.Removed, name)
		default:
			report.Restored = append(report.Restored, name)
		}
	}
	return report
}
