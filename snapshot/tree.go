package snapshot

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sys/unix"

	"freegent/snapshot/objects"
)

type kind uint8

const (
	absent kind = iota
	file
	link
	folder
	// What is skipped is known to exist, but its content is not stored.
	skippedFile
	skippedFolder
)

// entry is the state of one path. For what is skipped, hash is its identity on disk.
type entry struct {
	kind kind
	perm uint16
	hash plumbing.Hash
}

func (e entry) isFolder() bool  { return e.kind == folder || e.kind == skippedFolder }
func (e entry) isSkipped() bool { return e.kind == skippedFile || e.kind == skippedFolder }
func (e entry) isBlob() bool    { return e.kind == file || e.kind == link }

// same compares the paths themselves, and not what is inside folders.
func (e entry) same(other entry) bool {
	return e == other || e.isFolder() && other.isFolder() && e.perm == other.perm
}

func kindOf(stat *unix.Stat_t) kind {
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return file
	case unix.S_IFLNK:
		return link
	case unix.S_IFDIR:
		return folder
	}
	return skippedFile
}

func permOf(stat *unix.Stat_t) uint16 {
	if kindOf(stat) == link {
		return 0
	}
	return uint16(stat.Mode & 0o7777)
}

// skipped describes something well enough to tell that it was changed or moved.
func skipped(parent int, name string, stat *unix.Stat_t) entry {
	e := entry{kind: skippedFolder, perm: permOf(stat)}
	binary.BigEndian.PutUint64(e.hash[:], stat.Ino)
	if kindOf(stat) == folder {
		// The number of a removed inode is soon given out again.
		binary.BigEndian.PutUint64(e.hash[8:], uint64(born(parent, name, stat)))
	} else {
		e.kind = skippedFile
		binary.BigEndian.PutUint64(e.hash[8:], uint64(stat.Mtim.Nano()))
		binary.BigEndian.PutUint32(e.hash[16:], uint32(stat.Size))
	}
	return e
}

type namedEntry struct {
	name string
	entry
}

// gitMode returns the nearest of git's modes, and the permissions that it stands for.
func (e entry) gitMode() (filemode.FileMode, uint16) {
	switch {
	case e.kind == folder:
		return filemode.Dir, 0o755
	case e.kind == link:
		return filemode.Symlink, 0
	case e.kind == file && e.perm&0o100 != 0:
		return filemode.Executable, 0o755
	}
	return filemode.Regular, 0o644
}

// gitName carries what a git tree has no field for, as "%PERM[,KIND,IDENTITY]%NAME".
// The same form hides the names that git gives a meaning to, under any spelling.
func (e namedEntry) gitName() string {
	_, usual := e.gitMode()
	special := e.name[0] == '%' || len(e.name) > 1 && e.name[0] == '.' && e.name[1]|0x20 == 'g'
	for i := 0; i < len(e.name) && !special; i++ {
		special = e.name[i] == '~' || e.name[i] == '\\' || e.name[i] == 0xe2 || e.name[i] == 0xef
	}
	switch {
	case e.isSkipped():
		return fmt.Sprintf("%%%o,%d,%s%%%s", e.perm, e.kind, e.hash, url.PathEscape(e.name))
	case special || e.perm != usual:
		return "%" + strconv.FormatUint(uint64(e.perm), 8) + "%" + url.PathEscape(e.name)
	}
	return e.name
}

// putTree stores a folder's entries, unless they hash to known.
func putTree(batch *objects.Batch, entries []namedEntry, known plumbing.Hash) (plumbing.Hash, error) {
	size, anySkipped := 0, false
	for i := range entries {
		e := &entries[i]
		if e.name = e.gitName(); e.kind == folder {
			e.name += "/" // git's order
		}
		size += len(e.name) + 28
	}
	slices.SortFunc(entries, func(a, b namedEntry) int { return strings.Compare(a.name, b.name) })
	data := make([]byte, 0, size)
	for _, e := range entries {
		mode, _ := e.gitMode()
		data = append(strconv.AppendUint(data, uint64(mode), 8), ' ')
		data = append(append(data, strings.TrimSuffix(e.name, "/")...), 0)
		if e.isSkipped() {
			e.hash, anySkipped = objects.Hash(plumbing.BlobObject, nil), true
		}
		data = append(data, e.hash[:]...)
	}
	id := objects.Hash(plumbing.TreeObject, data)
	if id == known {
		return id, nil
	}
	if anySkipped {
		if _, err := putBlob(batch, nil); err != nil {
			return id, err
		}
	}
	return id, batch.Put(id, plumbing.TreeObject, data)
}

func putBlob(batch *objects.Batch, data []byte) (plumbing.Hash, error) {
	id := objects.Hash(plumbing.BlobObject, data)
	return id, batch.Put(id, plumbing.BlobObject, data)
}

func (s *Store) readTree(id plumbing.Hash) (map[string]entry, error) {
	data, err := s.objects.Read(plumbing.TreeObject, id)
	if err != nil {
		return nil, err
	}
	entries, ok := parseTree(data)
	if !ok {
		return nil, fmt.Errorf("tree %s in %s is %w", id, s.folder, objects.ErrDamaged)
	}
	return entries, nil
}

func parseTree(data []byte) (map[string]entry, bool) {
	entries := make(map[string]entry, len(data)/40)
	for len(data) > 0 {
		head, rest, _ := bytes.Cut(data, []byte{0})
		mode, name, _ := strings.Cut(string(head), " ")
		var e entry
		if copy(e.hash[:], rest) < len(e.hash) {
			return nil, false
		}
		data = rest[len(e.hash):]
		switch parsed, _ := filemode.New(mode); parsed {
		case filemode.Dir:
			e.kind, e.perm = folder, 0o755
		case filemode.Symlink:
			e.kind = link
		case filemode.Executable:
			e.kind, e.perm = file, 0o755
		default:
			e.kind, e.perm = file, 0o644
		}
		if marked, ok := strings.CutPrefix(name, "%"); ok {
			marks, escaped, _ := strings.Cut(marked, "%")
			fields := strings.Split(marks, ",")
			perm, _ := strconv.ParseUint(fields[0], 8, 12)
			e.perm = uint16(perm)
			name, _ = url.PathUnescape(escaped)
			if len(fields) == 3 {
				if e.kind, e.hash = skippedFile, plumbing.NewHash(fields[2]); fields[1] == strconv.Itoa(int(skippedFolder)) {
					e.kind = skippedFolder
				}
			}
		}
		if !validName(name) {
			return nil, false
		}
		entries[name] = e
	}
	return entries, true
}

func validName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.ContainsAny(name, "/\x00")
}
