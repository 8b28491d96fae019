package objects

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"github.com/go-git/go-git/v5/plumbing"
)

// A batch with more objects than this becomes a pack.
const maxLoose = 24

// Batch adds objects from any number of goroutines. None can be read before Commit.
type Batch struct {
	store *Store
	// packed is set if a pack is wanted however few the objects.
	packed bool
	// durable is set if the objects must outlast a power cut.
	durable bool

	mu     sync.Mutex
	seen   map[plumbing.Hash]struct{}
	held   []object
	writer *packWriter
	// reused is set if an object was left out because a pack that was never synced has it.
	reused atomic.Bool
}

type object struct {
	id   plumbing.Hash
	kind plumbing.ObjectType
	data []byte
}

// NewBatch starts a batch, which must be closed.
func (s *Store) NewBatch(packed bool) *Batch {
	return &Batch{store: s, packed: packed, seen: map[plumbing.Hash]struct{}{}}
}

// NewDurableBatch starts a batch whose objects outlast a power cut once it is committed.
func (s *Store) NewDurableBatch() *Batch {
	b := s.NewBatch(true)
	b.durable = true
	return b
}

// Put adds the object whose Hash is id, unless a sound copy is there already.
// It does not keep data.
func (b *Batch) Put(id plumbing.Hash, kind plumbing.ObjectType, data []byte) error {
	b.mu.Lock()
	_, seen := b.seen[id]
	b.seen[id] = struct{}{}
	few := !b.packed && len(b.seen) <= maxLoose
	if few && !seen {
		// Loading the packs' indexes would cost more than a second copy does.
		b.held = append(b.held, object{id, kind, bytes.Clone(data)})
	}
	b.mu.Unlock()
	if few || seen {
		return nil
	}
	return b.pack(object{id, kind, data})
}

func (b *Batch) pack(o object) (err error) {
	for _, p := range b.store.openPacks(false) {
		if b.durable && !p.synced {
			continue
		}
		if _, ok := p.read(o.kind, o.id); ok {
			b.reused.CompareAndSwap(false, !p.synced)
			return nil
		}
	}
	entry := packEntry(o.kind, o.data)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.writer == nil {
		if b.writer, err = b.store.newPackWriter(); err != nil {
			return err
		}
	}
	return b.writer.add(o.id, entry)
}

// Commit makes the objects readable.
func (b *Batch) Commit() error {
	write := b.store.writeLoose
	if b.writer != nil {
		write = b.pack
	}
	for _, o := range b.held {
		if err := write(o); err != nil {
			return err
		}
	}
	if b.writer == nil {
		return nil
	}
	_, err := b.writer.finish(b.durable)
	b.store.mu.Lock()
	defer b.store.mu.Unlock()
	b.store.outdated = true
	return err
}

// Synced reports, after Commit, whether all the objects are sure to outlast a power cut.
func (b *Batch) Synced() bool {
	return b.writer != nil && b.writer.size >= syncedPack && !b.reused.Load()
}

// Close drops what has not been committed.
func (b *Batch) Close() {
	if b.writer != nil {
		b.writer.discard()
	}
}

func (s *Store) writeLoose(o object) error {
	if _, ok := s.readLoose(o.kind, o.id); ok {
		return nil
	}
	path := s.loosePath(o.id)
	file, err := os.CreateTemp(filepath.Dir(path), "tmp_obj_") // a name that git fsck passes over
	if errors.Is(err, fs.ErrNotExist) {
		if err = os.Mkdir(filepath.Dir(path), 0o700); err == nil || errors.Is(err, fs.ErrExist) {
			file, err = os.CreateTemp(filepath.Dir(path), "tmp_obj_")
		}
	}
	if err != nil {
		return err
	}
	_, err = file.Write(appendZlib(nil, o.kind, append(header(o.kind, len(o.data)), o.data...)))
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		os.Remove(file.Name())
	}
	return err
}
