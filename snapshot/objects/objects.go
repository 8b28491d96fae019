// Package objects keeps blobs and trees in git's formats, loose or in packs.
// Whatever it reads is checked against its hash.
package objects

import (
	"bytes"
	"context"
	"crypto"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/go-git/go-git/v5/plumbing/hash"
)

// MaxSize bounds an object, as each is held in memory whole.
const MaxSize = 256 << 20

// ErrDamaged marks an object that is missing or is not what its hash says.
var ErrDamaged = errors.New("missing or damaged")

// go-git's default detects collisions, at several times the cost of the processor's own SHA-1.
var useFastHash sync.Once

// Store is a git "objects" folder. Any number of goroutines and processes may
// read it and add to it at once.
type Store struct {
	folder string

	mu sync.Mutex
	// packs is nil until it is first needed.
	packs []*pack
	// outdated is set once this process has added a pack that packs lacks.
	outdated bool
}

// Open touches nothing on disk.
func Open(folder string) *Store {
	useFastHash.Do(func() { _ = hash.RegisterHash(crypto.SHA1, sha1.New) })
	return &Store{folder: folder}
}

// Close forgets the packs' indexes. The store may be used again afterwards.
func (s *Store) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.packs = nil
}

func header(kind plumbing.ObjectType, size int) []byte {
	text := append(append(make([]byte, 0, 24), kind.String()...), ' ')
	return append(strconv.AppendInt(text, int64(size), 10), 0)
}

// Hash names an object.
func Hash(kind plumbing.ObjectType, data []byte) (id plumbing.Hash) {
	sum := sha1.New()
	sum.Write(header(kind, len(data)))
	sum.Write(data)
	sum.Sum(id[:0])
	return id
}

func (s *Store) loosePath(id plumbing.Hash) string {
	name := id.String()
	return s.folder + "/" + name[:2] + "/" + name[2:]
}

// Read returns an object's content, from any sound copy.
func (s *Store) Read(kind plumbing.ObjectType, id plumbing.Hash) ([]byte, error) {
	data, ok := s.readLoose(kind, id)
	if !ok {
		data, ok = s.readPacked(kind, id, false)
	}
	if !ok {
		data, ok = s.readPacked(kind, id, true) // another process may have added a pack
	}
	if !ok {
		return nil, fmt.Errorf("object %s in %s is %w", id, s.folder, ErrDamaged)
	}
	return data, nil
}

func (s *Store) readLoose(kind plumbing.ObjectType, id plumbing.Hash) ([]byte, bool) {
	stored, err := os.ReadFile(s.loosePath(id))
	if err != nil {
		return nil, false
	}
	reader, err := objfile.NewReader(bytes.NewReader(stored))
	if err != nil {
		return nil, false
	}
	defer reader.Close()
	_, size, err := reader.Header()
	if err != nil {
		return nil, false
	}
	return readChecked(reader, size, kind, id)
}

func readChecked(from io.Reader, size int64, kind plumbing.ObjectType, id plumbing.Hash) ([]byte, bool) {
	if size < 0 || size > MaxSize {
		return nil, false
	}
	data := make([]byte, size)
	_, err := io.ReadFull(from, data)
	return data, err == nil && Hash(kind, data) == id
}

// files calls visit for every file of the store.
func (s *Store) files(visit func(path string, entry fs.DirEntry)) {
	_ = filepath.WalkDir(s.folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			visit(path, entry)
		}
		return nil
	})
}

// Size is the room that the store takes on disk, with each file rounded up to a block.
func (s *Store) Size() (size int64) {
	s.files(func(_ string, entry fs.DirEntry) {
		if info, err := entry.Info(); err == nil {
			size += (info.Size() + 4095) &^ 4095
		}
	})
	return size
}

// Adopt adds the objects of another store on the same file system, as hard links.
func (s *Store) Adopt(other *Store) (err error) {
	for _, indexes := range []bool{false, true} { // an index must not come before its pack
		other.files(func(path string, _ fs.DirEntry) {
			if strings.HasSuffix(path, ".idx") != indexes {
				return
			}
			to := s.folder + strings.TrimPrefix(path, other.folder)
			_ = os.Mkdir(filepath.Dir(to), 0o700)
			if linkErr := os.Link(path, to); linkErr != nil && !errors.Is(linkErr, fs.ErrExist) {
				err = linkErr
			}
		})
	}
	return err
}

// Retain rewrites the store as one pack of the given objects, and drops all
// else. Nobody else may be using it. The new pack is on disk before anything goes.
func (s *Store) Retain(ctx context.Context, keep map[plumbing.Hash]plumbing.ObjectType) error {
	writer, err := s.newPackWriter()
	if err != nil {
		return err
	}
	defer writer.discard()
	for id, kind := range keep {
		if err := ctx.Err(); err != nil {
			return err
		}
		data, err := s.Read(kind, id)
		if err != nil {
			// Lost already, unless it is only that nothing can be opened just now.
			if _, err := os.ReadDir(s.folder); err != nil {
				return err
			}
			continue
		}
		if err := writer.add(id, packEntry(kind, data)); err != nil {
			return err
		}
	}
	name, err := writer.finish(true)
	if err != nil {
		return err
	}
	s.Close()
	// Indexes go first: a pack without one is ignored, but not the reverse.
	for _, pass := range []string{"*.idx", "*"} {
		s.files(func(path string, entry fs.DirEntry) {
			if match, _ := filepath.Match(pass, entry.Name()); match && path != name+".pack" && path != name+".idx" {
				err = errors.Join(err, os.Remove(path))
			}
		})
	}
	return err
}
