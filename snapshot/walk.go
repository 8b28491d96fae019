package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"freegent/workspace"
)

// walk compares the folder with the nodes. It opens each folder from its
// parent's descriptor, so it follows no link and the kernel resolves no long path.
type walk struct {
	ctx    context.Context
	store  *Store
	moment Moment
	began  time.Time

	helpers chan struct{}
	running sync.WaitGroup

	files atomic.Int64
	// newLink is set if a file turned out to have a further name, and
	// keptIgnored if a folder stayed captured only because of After.
	newLink, keptIgnored atomic.Bool

	mu        sync.Mutex
	err       error
	unread    []unreadNode
	withLinks []*listing
}

// visit is one folder's part of a walk.
type visit struct {
	node *node
	path string
	fd   int
	// everything is set where the watcher's word does not count.
	everything bool
	rules      func() workspace.Ignore
}

func newWalk(ctx context.Context, s *Store, moment Moment) *walk {
	return &walk{ctx: ctx, store: s, moment: moment, began: time.Now(), helpers: make(chan struct{}, min(runtime.GOMAXPROCS(0), 8))}
}

func (w *walk) run(everything bool) error {
	root := w.store.root
	fd, err := openFolder(unix.AT_FDCWD, root)
	if err != nil {
		return &fs.PathError{Op: "open", Path: root, Err: err}
	}
	w.visit(visit{w.store.scanner.root, root, fd, everything, sync.OnceValue(func() workspace.Ignore { return workspace.GitIgnore(root) })}, nil)
	w.running.Wait()
	return w.err
}

func (w *walk) fail(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.err == nil {
		w.err = err
	}
}

func (w *walk) visit(v visit, parent *listing) {
	defer unix.Close(v.fd)
	n, known := v.node, v.node.listing != nil
	if !known {
		n.listing, n.racy, v.everything = &listing{parent: parent}, true, true
	}
	l := n.listing
	stale, named := l.stale, l.named
	l.visited, l.stale, l.staleBelow, l.named = true, false, false, nil
	v.everything = v.everything || named[".gitignore"] || named[".git"]
	if !v.everything && !stale {
		for i := range l.nodes {
			if below := &l.nodes[i]; below.listing != nil && below.listing.staleBelow {
				w.descend(v, below, nil, false)
			}
		}
		return
	}
	if watcher := w.store.scanner.watcher; watcher != nil && v.everything {
		watcher.add(v.path, v.fd, l) // before looking, so that no change falls in between
	}
	var stat unix.Stat_t
	if err := w.list(v, &stat); err != nil {
		w.fail(&fs.PathError{Op: "list", Path: v.path, Err: err})
		return
	}
	if parent != nil && isCache(l) && !w.keeps(known) {
		n.set(skipped(v.fd, ".", &stat))
		return
	}
	if !known {
		n.entry, n.changed = entry{kind: folder}, true
	}
	if perm := permOf(&stat); n.perm != perm {
		n.perm, n.changed = perm, true
	}
	w.compareAll(v, named)
}

// keeps reports whether a folder that should now be skipped stays captured.
func (w *walk) keeps(captured bool) bool {
	if captured && w.moment == After {
		w.keptIgnored.Store(true)
	}
	return captured && w.moment == After
}

// list reads the folder's names, unless its stamp shows that they are the same.
func (w *walk) list(v visit, stat *unix.Stat_t) error {
	n := v.node
	if err := unix.Fstat(v.fd, stat); err != nil || !n.racy && n.stamp == stampOf(stat) {
		return err
	}
	names, err := readNames(v.fd)
	if err != nil {
		return err
	}
	n.stamp = stampOf(stat)
	n.racy = n.stamp.racy(w.began)
	slices.Sort(names)
	names = slices.Compact(names)
	old := n.listing.nodes
	if slices.EqualFunc(old, names, func(n node, name string) bool { return n.name == name }) {
		return nil
	}
	n.listing.nodes, n.changed = make([]node, len(names)), n.changed || len(old) > 0
	for i, name := range names {
		for len(old) > 0 && old[0].name < name {
			old = old[1:]
		}
		if n.listing.nodes[i].name = name; len(old) > 0 && old[0].name == name {
			n.listing.nodes[i] = old[0]
		}
	}
	return nil
}

func (w *walk) compareAll(v visit, named map[string]bool) {
	l, hasLinks, files := v.node.listing, false, int64(0)
	var unread []unreadNode
	var stat unix.Stat_t
	for i := range l.nodes {
		n := &l.nodes[i]
		err := retry(func() error { return unix.Fstatat(v.fd, n.name, &stat, unix.AT_SYMLINK_NOFOLLOW) })
		switch k := kindOf(&stat); {
		case errors.Is(err, unix.ENOENT):
			n.set(entry{})
		case err != nil:
			n.set(entry{kind: skippedFile})
		case strings.EqualFold(n.name, ".git"), k == skippedFile, k == file && stat.Size > w.store.limits.FileSize:
			n.set(skipped(v.fd, n.name, &stat))
		case k == folder:
			if w.store.skipsFolder(v.path, n.name, v.rules) && !w.keeps(n.listing != nil) {
				n.set(skipped(v.fd, n.name, &stat))
			} else if everything := v.everything || named[n.name]; everything || n.listing == nil || n.listing.staleBelow {
				w.descend(v, n, &stat, everything)
			}
		default:
			files++
			now, linked := stampOf(&stat), stat.Nlink > 1
			if linked && (!n.linked || n.stamp.inode != now.inode) {
				w.newLink.Store(true)
			}
			n.linked, hasLinks = linked, hasLinks || linked
			// A write through a memory map may leave the stamp alone, but is named at its close.
			if n.kind != k || n.racy || n.stamp != now || named[n.name] {
				unread = append(unread, n.expire(v.path, &stat))
			}
		}
	}
	if err := w.ctx.Err(); err != nil {
		w.fail(err)
	} else if w.files.Add(files) > w.store.limits.Files {
		w.fail(w.store.tooManyFiles())
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.unread = append(w.unread, unread...)
	if hasLinks {
		w.withLinks = append(w.withLinks, l)
	}
}

// set gives a node a state that has no content to read.
func (n *node) set(e entry) {
	n.changed = n.changed || n.entry != e
	n.entry, n.listing = e, nil
}

// expire takes a file's new stamp, which counts once the file has been read.
func (n *node) expire(folder string, stat *unix.Stat_t) unreadNode {
	old, k := n.stamp, kindOf(stat)
	if n.kind != k {
		old = stamp{}
		n.set(entry{kind: k})
	}
	n.changed = n.changed || n.perm != permOf(stat)
	n.perm, n.stamp, n.racy = permOf(stat), stampOf(stat), true
	old.changed = n.stamp.changed
	return unreadNode{n, folder, old == n.stamp, n.hash}
}

// descend visits a subfolder, on another goroutine if it is worth one and one is free.
func (w *walk) descend(from visit, n *node, stat *unix.Stat_t, everything bool) {
	if w.ctx.Err() != nil || w.files.Load() > w.store.limits.Files {
		w.fail(w.ctx.Err())
		return
	}
	path, parent := from.path+"/"+n.name, from.node.listing
	fd, err := openFolder(from.fd, n.name)
	switch {
	case errors.Is(err, unix.EMFILE), errors.Is(err, unix.ENFILE), errors.Is(err, unix.ENOMEM):
		w.fail(&fs.PathError{Op: "open", Path: path, Err: err})
		return
	case errors.Is(err, unix.ENOENT):
		n.set(entry{})
		return
	case err != nil && stat != nil:
		n.set(skipped(from.fd, n.name, stat))
		return
	case err != nil:
		n.set(entry{kind: skippedFolder, perm: n.perm})
		return
	}
	v := visit{n, path, fd, everything, sync.OnceValue(func() workspace.Ignore { return from.rules().Enter(path, n.listing.holds) })}
	if n.listing == nil || everything && n.listing.files >= 48 {
		select {
		case w.helpers <- struct{}{}:
			w.running.Go(func() {
				w.visit(v, parent)
				<-w.helpers
			})
			return
		default:
		}
	}
	w.visit(v, parent)
}
