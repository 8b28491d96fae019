package snapshot

import (
	"context"
	"errors"
	"fmt"
	"time"

	"freegent/snapshot/objects"
)

// ErrTooLarge is returned for a folder that is past the limits.
var ErrTooLarge = errors.New("the workspace is too large for checkpoints")

// Moment says where a checkpoint stands relative to a change.
type Moment int

const (
	// Thorough looks at every file, whatever the watcher says.
	Thorough Moment = iota
	// Before lets the watcher vouch for what has not changed.
	Before
	// After is Before, but keeps covering the folders that the checkpoint
	// before it covered, even if the change has made them ignored.
	After
)

// minUnsaved is the least reading that is worth saving the stat cache for.
const minUnsaved = 8

// scanner is what checkpoints remember from one to the next.
type scanner struct {
	root  *node
	epoch stamp
	// watcher is nil unless it has watched every folder of root since the last walk.
	watcher     *watcher
	unwatchable bool
	// walkNext is set when the watcher can't tell what the next checkpoint must see.
	walkNext bool
	// unsaved weighs the reading that a new process would have to repeat.
	unsaved int64
	tracked trackedFolders
}

func (sc *scanner) stopWatching() {
	if sc.watcher != nil {
		sc.watcher.close()
		sc.watcher = nil
	}
}

// Checkpoint stores the whole folder. If nothing has changed it writes nothing.
func (s *Store) Checkpoint(ctx context.Context, moment Moment) (Tree, error) {
	release, err := s.Hold()
	if err != nil {
		return "", err
	}
	defer release()
	s.scanning.Lock()
	defer s.scanning.Unlock()
	sc := &s.scanner
	if epoch := s.currentEpoch(); sc.root == nil || sc.epoch != epoch {
		cached, restarted := s.loadCache()
		if sc.root, sc.epoch, sc.walkNext = cached, epoch, true; restarted {
			cached.doubtUnsynced()
			sc.unsaved = cached.listing.files + minUnsaved
		}
	}
	first := sc.root == nil
	if first {
		sc.root = &node{}
	}
	if err := s.update(ctx, moment, first); err != nil {
		sc.root = nil // it may name objects that were never stored
		return "", err
	}
	if sc.unsaved >= max(minUnsaved, sc.root.listing.files/100) {
		s.saveCache(sc.root)
		sc.unsaved = 0
	}
	return Tree(sc.root.hash.String()), nil
}

func (s *Store) update(ctx context.Context, moment Moment, first bool) error {
	began := time.Now()
	unread, err := s.findChanges(ctx, moment)
	if err != nil {
		return err
	}
	root := s.scanner.root
	if root.listing.tally(); root.listing.files > s.limits.Files {
		return s.tooManyFiles()
	} else if root.listing.bytes > s.limits.Bytes {
		return fmt.Errorf("%w: it holds more than %d MiB", ErrTooLarge, s.limits.Bytes>>20)
	}
	batch := s.objects.NewBatch(first && len(unread) >= 8)
	defer batch.Close()
	if err := s.readAll(ctx, batch, unread); err != nil {
		return err
	}
	if err := root.storeTrees(batch); err != nil {
		return err
	}
	if err := batch.Commit(); err != nil {
		return err
	}
	unsynced := !batch.Synced()
	for _, u := range unread {
		if u.node.hash != u.previous { // else it was read, but not stored
			u.node.unsynced = unsynced
		}
		u.node.racy = u.node.stamp.racy(began)
		s.scanner.unsaved += 1 + u.node.stamp.size>>16
	}
	return nil
}

func (s *Store) tooManyFiles() error {
	return fmt.Errorf("%w: it holds more than %d files", ErrTooLarge, s.limits.Files)
}

// findChanges brings the nodes up to date but for the hashes of those that it returns.
func (s *Store) findChanges(ctx context.Context, moment Moment) ([]unreadNode, error) {
	sc := &s.scanner
	everything := moment == Thorough || sc.walkNext || sc.watcher == nil
	if sc.watcher != nil && !sc.watcher.drain(sc.root.listing) {
		everything = true
	}
	if sc.watcher == nil && !sc.unwatchable && sc.root.listing != nil && sc.root.listing.files >= s.limits.WatchFrom {
		sc.watcher = newWatcher()
		sc.unwatchable = sc.watcher == nil
	}
	if !everything && !sc.root.listing.staleBelow {
		return nil, nil
	}
	w := newWalk(ctx, s, moment)
	err := w.run(everything)
	if err == nil && !everything && w.newLink.Load() {
		// Another name of the same file may have changed without an event.
		w = newWalk(ctx, s, moment)
		err = w.run(true)
	}
	sc.walkNext = w.keptIgnored.Load()
	if sc.watcher != nil && sc.watcher.failed.Load() {
		sc.stopWatching()
		sc.unwatchable = true
	}
	for _, l := range w.withLinks {
		l.markStale()
	}
	return w.unread, err
}

func (l *listing) tally() {
	if !l.visited {
		return
	}
	for i := range l.nodes {
		if below := l.nodes[i].listing; below != nil {
			below.tally()
		}
	}
	l.addUp()
}

// storeTrees works upwards through the folders that the walk visited.
func (n *node) storeTrees(batch *objects.Batch) (err error) {
	l := n.listing
	if l == nil || !l.visited {
		return nil
	}
	l.visited = false
	changed := n.changed
	for i := range l.nodes {
		below := &l.nodes[i]
		if err := below.storeTrees(batch); err != nil {
			return err
		}
		changed, below.changed = changed || below.changed, false
	}
	if !changed {
		return nil
	}
	entries := make([]namedEntry, 0, len(l.nodes))
	for i := range l.nodes {
		if l.nodes[i].kind != absent {
			entries = append(entries, l.nodes[i].namedEntry)
		}
	}
	n.hash, err = putTree(batch, entries, n.hash)
	n.changed = l.parent != nil
	return err
}
