package objects

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"freegent/workspace"
)

const (
	packHeader = "PACK\x00\x00\x00\x02"
	// syncedPack is the size from which a pack is always synced: a checkpoint
	// of that size is relied on for long, and took a while anyway.
	syncedPack = 1 << 20
)

// pack holds no descriptor, since every restore adds one more of them.
type pack struct {
	path  string
	index *idxfile.MemoryIndex
	// synced is set if it is too large not to have been.
	synced bool
}

func openPack(name string) (*pack, error) {
	indexFile, err := os.Open(name + ".idx")
	if err != nil {
		return nil, err
	}
	defer indexFile.Close()
	p := &pack{path: name + ".pack", index: idxfile.NewMemoryIndex()}
	if err := idxfile.NewDecoder(bufferedFile{indexFile, bufio.NewReaderSize(indexFile, 32<<10)}).Decode(p.index); err != nil {
		return nil, err
	}
	info, err := os.Stat(p.path)
	p.synced = err == nil && info.Size() >= syncedPack+sha1.Size
	return p, err
}

// bufferedFile keeps Stat, by which the decoder refuses sizes that a damaged index makes up.
type bufferedFile struct {
	*os.File
	buffer *bufio.Reader
}

func (f bufferedFile) Read(to []byte) (int, error) { return f.buffer.Read(to) }

func (s *Store) openPacks(refresh bool) []*pack {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.packs != nil && !refresh && !s.outdated {
		return s.packs
	}
	s.packs, s.outdated = append([]*pack{}, s.packs...), false
	files, _ := os.ReadDir(filepath.Join(s.folder, "pack"))
	for _, file := range files {
		name, isIndex := strings.CutSuffix(filepath.Join(s.folder, "pack", file.Name()), ".idx")
		if isIndex && !slices.ContainsFunc(s.packs, func(p *pack) bool { return p.path == name+".pack" }) {
			if p, err := openPack(name); err == nil {
				s.packs = append(s.packs, p)
			}
		}
	}
	return s.packs
}

func (s *Store) readPacked(kind plumbing.ObjectType, id plumbing.Hash, refresh bool) ([]byte, bool) {
	for _, p := range s.openPacks(refresh) {
		if data, ok := p.read(kind, id); ok {
			return data, true
		}
	}
	return nil, false
}

func (p *pack) read(kind plumbing.ObjectType, id plumbing.Hash) ([]byte, bool) {
	offset, err := p.index.FindOffset(id)
	if err != nil {
		return nil, false
	}
	file, err := os.Open(p.path)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	scanner := packfile.NewScanner(io.NewSectionReader(file, 0, math.MaxInt64))
	head, err := scanner.SeekObjectHeader(offset)
	if err != nil {
		return nil, false
	}
	content, err := scanner.ReadObject()
	if err != nil {
		return nil, false
	}
	defer content.Close()
	return readChecked(content, head.Length, kind, id)
}

// packEntry encodes an object whole. go-git's encoder needs all objects up
// front and runs on one core, so it is no use for a first checkpoint.
func packEntry(kind plumbing.ObjectType, data []byte) []byte {
	entry := append(make([]byte, 0, min(len(data), smallBlob)+len(data)/3+24), byte(kind)<<4|byte(len(data)&15))
	if rest := uint64(len(data) >> 4); rest > 0 {
		entry[0] |= 0x80
		entry = binary.AppendUvarint(entry, rest)
	}
	return appendZlib(entry, kind, data)
}

type packWriter struct {
	file   *os.File
	buffer *bufio.Writer
	index  idxfile.Writer
	size   int64
	count  uint32
}

func (s *Store) newPackWriter() (*packWriter, error) {
	file, err := os.CreateTemp(filepath.Join(s.folder, "pack"), "tmp_pack_")
	if err != nil {
		return nil, err
	}
	w := &packWriter{file: file, buffer: bufio.NewWriterSize(file, 128<<10), size: int64(len(packHeader) + 4)}
	_, err = w.buffer.WriteString(packHeader + "\x00\x00\x00\x00") // finish fills the count in
	return w, err
}

func (w *packWriter) add(id plumbing.Hash, entry []byte) error {
	w.index.Add(id, uint64(w.size), crc32.ChecksumIEEE(entry))
	w.size += int64(len(entry))
	w.count++
	_, err := w.buffer.Write(entry)
	return err
}

// finish publishes the pack, then its index, and returns their path without a suffix.
func (w *packWriter) finish(durable bool) (string, error) {
	durable = durable || w.size >= syncedPack
	checksum, err := w.seal()
	if err != nil {
		return "", err
	}
	synced := make(chan error, 1)
	if durable {
		go func() { synced <- w.file.Sync() }()
	} else {
		synced <- nil
	}
	index, err := w.encodeIndex(checksum)
	if syncErr := <-synced; err == nil {
		err = syncErr
	}
	name := filepath.Join(filepath.Dir(w.file.Name()), "pack-"+checksum.String())
	if err == nil {
		err = os.Rename(w.file.Name(), name+".pack")
	}
	if err != nil {
		return "", err
	}
	return name, workspace.ReplaceFile(name+".idx", index, 0o600, durable)
}

func (w *packWriter) seal() (checksum plumbing.Hash, err error) {
	if err := w.buffer.Flush(); err != nil {
		return checksum, err
	}
	if _, err := w.file.WriteAt(binary.BigEndian.AppendUint32(nil, w.count), int64(len(packHeader))); err != nil {
		return checksum, err
	}
	if w.size >= syncedPack {
		// The disk can work while the pack is hashed, which leaves finish little to wait for.
		synced := make(chan error, 1)
		go func() { synced <- w.file.Sync() }()
		defer func() { err = cmp.Or(err, <-synced) }()
	}
	sum := sha1.New()
	if _, err := io.Copy(sum, io.NewSectionReader(w.file, 0, w.size)); err != nil {
		return checksum, err
	}
	_, err = w.file.Write(sum.Sum(checksum[:0]))
	return checksum, err
}

func (w *packWriter) encodeIndex(checksum plumbing.Hash) ([]byte, error) {
	if err := w.index.OnFooter(checksum); err != nil {
		return nil, err
	}
	index, err := w.index.Index()
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	_, err = idxfile.NewEncoder(&encoded).Encode(index)
	return encoded.Bytes(), err
}

// discard ends the writer, and removes its file unless finish has renamed it.
func (w *packWriter) discard() {
	w.file.Close()
	os.Remove(w.file.Name())
}
