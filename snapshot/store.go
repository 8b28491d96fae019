// Package snapshot takes checkpoints of a folder into a private git object
// store, compares them, and applies the change between two of them to the
// folder as it is now. It needs no git repository and no git program.
//
// Nothing is referenced before it is stored: a Tree is returned only once all
// its objects can be read, and a restore starts only once the present state is
// such a Tree. docs/storage.md has the formats.
package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"freegent/snapshot/objects"
	"freegent/workspace"
)

// Version is the format of a store.
const Version = 1

// ErrDamaged marks a failure to read a tree that was pruned, or whose objects were lost.
var ErrDamaged = objects.ErrDamaged

// Tree names a stored state of the folder, or of some of its paths.
type Tree string

// Limits bound what a checkpoint takes in.
type Limits struct {
	// FileSize is the size past which a file is left out.
	FileSize int64
	// Past Files or Bytes in all, there is no checkpoint.
	Files, Bytes int64
	// WatchFrom is the number of files from which watching beats walking.
	WatchFrom int64
}

// DefaultLimits are the documented limits.
func DefaultLimits() Limits {
	return Limits{FileSize: 8 << 20, Files: 200_000, Bytes: 2 << 30, WatchFrom: 500}
}

// Store holds the checkpoints of one folder. Goroutines may share it, and
// processes may share its files.
type Store struct {
	folder, root string
	limits       Limits
	objects      *objects.Store

	// Exclude lists the absolute paths of folders that are never captured, besides
	// the store's own. It may be set before first use.
	Exclude []string

	// copied is set for a one-time view of a copy, which has no use for the stat
	// cache. It holds the folders that were copied, and so count whatever the rules say.
	copied map[string]bool

	holding sync.Mutex
	holds   int
	closed  bool
	// lock is shared while anything is held, and exclusive for pruning. Its
	// size is the epoch, which grows whenever objects go missing.
	lock  *os.File
	epoch stamp

	scanning sync.Mutex
	scanner  scanner
}

// Open returns the store in folder for the workspace root, an absolute and
// resolved path. It touches nothing on disk.
func Open(folder, root string, limits Limits) *Store {
	return &Store{folder: folder, root: root, limits: limits, objects: objects.Open(filepath.Join(folder, "objects"))}
}

// Close releases the store's descriptors, as soon as nothing holds it.
func (s *Store) Close() {
	s.holding.Lock()
	defer s.holding.Unlock()
	s.closed = true
	s.closeIfDue()
}

func (s *Store) closeIfDue() {
	if !s.closed || s.holds > 0 {
		return
	}
	s.scanner.stopWatching()
	s.objects.Close()
	if s.lock != nil {
		s.lock.Close()
		s.lock = nil
	}
}

func (s *Store) path(name string) string { return filepath.Join(s.folder, name) }

// Hold keeps every process from pruning until release is called. A caller
// holds the store from taking a checkpoint until it has recorded the Tree.
func (s *Store) Hold() (release func(), err error) {
	s.holding.Lock()
	defer s.holding.Unlock()
	if s.holds == 0 {
		if err := s.acquire(unix.LOCK_SH); err != nil {
			return nil, err
		}
	}
	s.holds++
	return func() {
		s.holding.Lock()
		defer s.holding.Unlock()
		if s.holds--; s.holds == 0 {
			_ = flock(s.lock, unix.LOCK_UN)
		}
		s.closeIfDue()
	}, nil
}

// acquire takes the lock, and forgets the packs if the store was pruned or deleted meanwhile.
func (s *Store) acquire(how int) error {
	for {
		if s.lock == nil {
			if err := s.create(); err != nil {
				return err
			}
		}
		var stat unix.Stat_t
		if err := flock(s.lock, how); err != nil {
			return err
		}
		if err := unix.Fstat(int(s.lock.Fd()), &stat); err != nil {
			return errors.Join(err, flock(s.lock, unix.LOCK_UN))
		}
		if stat.Nlink > 0 {
			if now := stampOf(&stat); now != s.epoch {
				s.epoch = now
				s.objects.Close()
			}
			return nil
		}
		s.lock.Close()
		s.lock = nil
	}
}

func (s *Store) currentEpoch() stamp {
	s.holding.Lock()
	defer s.holding.Unlock()
	return s.epoch
}

// newEpoch tells every process to stop trusting what it remembers of the store.
func (s *Store) newEpoch() error { return s.lock.Truncate(s.epoch.size + 1) }

// create lays the store out as a bare repository, if it is not there, and opens its lock.
func (s *Store) create() error {
	text, err := os.ReadFile(s.path("version"))
	if version, _ := strconv.Atoi(strings.TrimSpace(string(text))); version > Version {
		return fmt.Errorf("%s has format version %d, and this freegent reads up to %d: upgrade freegent", s.folder, version, Version)
	}
	if err != nil {
		for _, folder := range []string{"objects/pack", "refs"} {
			if err := os.MkdirAll(s.path(folder), 0o700); err != nil {
				return err
			}
		}
		for _, file := range [][2]string{{"HEAD", "ref: refs/heads/main"}, {"version", strconv.Itoa(Version)}} {
			if err := workspace.ReplaceFile(s.path(file[0]), []byte(file[1]+"\n"), 0o600, false); err != nil {
				return err
			}
		}
	}
	s.lock, err = s.openFile("lock")
	return err
}

func (s *Store) openFile(name string) (*os.File, error) {
	return os.OpenFile(s.path(name), os.O_RDWR|os.O_CREATE, 0o600)
}

func flock(file *os.File, how int) error {
	if err := retry(func() error { return unix.Flock(int(file.Fd()), how) }); err != nil {
		return &fs.PathError{Op: "lock", Path: file.Name(), Err: err}
	}
	return nil
}

// retry repeats a system call that a signal interrupted, as happens on network file systems.
func retry(call func() error) error {
	for {
		if err := call(); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

// distrust passes err on. After damage, it sees to it that the next checkpoint
// reads every file again, and so stores anew whatever is missing.
func (s *Store) distrust(err error) error {
	if errors.Is(err, objects.ErrDamaged) {
		s.holding.Lock()
		defer s.holding.Unlock()
		os.Remove(s.path(cacheName))
		_ = s.newEpoch()
	}
	return err
}
