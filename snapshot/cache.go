package snapshot

import (
	"crypto/sha1"
	"encoding/binary"
	"hash/crc32"
	"os"
	"sort"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sys/unix"

	"freegent/workspace"
)

const (
	cacheName  = "stat-cache"
	cacheMagic = "FGSC\x02"
)

// stamp is what changes whenever a file does. The time of the last change to
// the inode is in it because no program can set that one back.
type stamp struct {
	inode                   uint64
	size, modified, changed int64
}

func stampOf(stat *unix.Stat_t) stamp {
	return stamp{stat.Ino, stat.Size, stat.Mtim.Nano(), stat.Ctim.Nano()}
}

// racy reports whether a change after now could leave the stamp as it is,
// because the file system's clock may not have ticked in between.
func (s stamp) racy(now time.Time) bool {
	tick := 20 * time.Millisecond
	if s.changed%int64(10*time.Millisecond) == 0 {
		tick = 2 * time.Second // a file system with coarse times
	}
	return s.changed > now.Add(-tick).UnixNano()
}

// node is what the last checkpoint saw at one path.
type node struct {
	namedEntry
	// racy means that stamp proves nothing, and linked that the file has other names.
	racy, linked bool
	// unsynced means that a power cut could take its content from the store.
	unsynced bool
	// changed is set until the tree above has been stored again.
	changed bool
	// stamp is the file's when it was read, or the folder's when it was listed.
	stamp stamp
	// listing is set for a folder that is captured.
	listing *listing
}

// listing is the inside of a folder.
type listing struct {
	parent *listing
	nodes  []node // by name
	// files and bytes add up all that is below.
	files, bytes int64
	// visited is set from the walk until the tree is stored.
	visited bool
	// stale means that its entries must be looked at, named which of them the
	// watcher reported, and staleBelow that it is on the way to a stale one.
	stale, staleBelow bool
	named             map[string]bool
}

func (l *listing) find(name string) *node {
	if at, ok := sort.Find(len(l.nodes), func(i int) int { return strings.Compare(name, l.nodes[i].name) }); ok {
		return &l.nodes[at]
	}
	return nil
}

func (l *listing) holds(name string) bool { return l.find(name) != nil }

func (l *listing) markStale() {
	for l.stale = true; l != nil; l = l.parent {
		l.staleBelow = true
	}
}

// nodeSize is what a stored node takes apart from its name.
const nodeSize = 2 + 1 + 1 + 2 + 20 + 4*8 + 4

const (
	flagRacy = 1 << iota
	flagUnsynced
)

// saveCache may fail, or be overtaken by another process's: any cache that was
// once true stays safe, since a file that changed no longer matches its stamp.
func (s *Store) saveCache(root *node) {
	if s.copied != nil {
		return
	}
	data := append(make([]byte, 0, (root.listing.files+1)*(nodeSize+24)), cacheMagic...)
	boot := sha1.Sum([]byte(bootID()))
	data = appendNode(append(data, boot[:]...), root)
	data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
	_ = workspace.ReplaceFile(s.path(cacheName), data, 0o600, false)
}

func appendNode(data []byte, n *node) []byte {
	le, flags := binary.LittleEndian, byte(0)
	if n.racy {
		flags |= flagRacy
	}
	if n.unsynced {
		flags |= flagUnsynced
	}
	var below []node
	if n.listing != nil {
		below = n.listing.nodes
	}
	data = append(le.AppendUint16(data, uint16(len(n.name))), byte(n.kind), flags)
	data = append(le.AppendUint16(data, n.perm), n.hash[:]...)
	for _, field := range [...]int64{int64(n.stamp.inode), n.stamp.size, n.stamp.modified, n.stamp.changed} {
		data = le.AppendUint64(data, uint64(field))
	}
	data = append(le.AppendUint32(data, uint32(len(below))), n.name...)
	for i := range below {
		data = appendNode(data, &below[i])
	}
	return data
}

// loadCache returns nil if there is none that can be trusted. Restarted says
// that the system has been down since it was saved.
func (s *Store) loadCache() (root *node, restarted bool) {
	if s.copied != nil {
		return nil, false
	}
	data, _ := os.ReadFile(s.path(cacheName))
	if root = parseCache(data); root == nil {
		return nil, false
	}
	boot := bootID()
	return root, boot == "" || sha1.Sum([]byte(boot)) != [sha1.Size]byte(data[len(cacheMagic):])
}

// doubtUnsynced has the next checkpoint store again whatever a power cut may
// have taken, or it would name lost objects for files that are still there.
func (n *node) doubtUnsynced() {
	if n.listing != nil {
		for i := range n.listing.nodes {
			n.listing.nodes[i].doubtUnsynced()
		}
		n.hash, n.changed = plumbing.ZeroHash, true
	} else if n.isBlob() && n.unsynced {
		n.hash, n.stamp, n.racy = plumbing.ZeroHash, stamp{}, true
	}
}

func parseCache(data []byte) *node {
	start, end := len(cacheMagic)+sha1.Size, len(data)-4
	if end < start || string(data[:len(cacheMagic)]) != cacheMagic ||
		binary.LittleEndian.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return nil
	}
	root := new(node)
	if rest, ok := parseNode(data[start:end], root, nil); !ok || len(rest) > 0 || root.listing == nil {
		return nil
	}
	return root
}

func parseNode(data []byte, n *node, parent *listing) (rest []byte, ok bool) {
	le := binary.LittleEndian
	if len(data) < nodeSize || len(data) < nodeSize+int(le.Uint16(data)) {
		return nil, false
	}
	end := nodeSize + int(le.Uint16(data))
	n.name, n.kind, n.perm = string(data[nodeSize:end]), kind(data[2]), le.Uint16(data[4:])
	n.racy, n.unsynced = data[3]&flagRacy != 0, data[3]&flagUnsynced != 0
	n.hash = plumbing.Hash(data[6:26])
	n.stamp = stamp{le.Uint64(data[26:]), int64(le.Uint64(data[34:])), int64(le.Uint64(data[42:])), int64(le.Uint64(data[50:]))}
	count, rest := int(le.Uint32(data[58:])), data[end:]
	if count > len(rest)/nodeSize {
		return nil, false
	}
	if n.kind == folder {
		n.listing = &listing{parent: parent, nodes: make([]node, count)}
		for i := range count {
			if rest, ok = parseNode(rest, &n.listing.nodes[i], n.listing); !ok {
				return nil, false
			}
		}
		n.listing.addUp()
	}
	return rest, true
}

// addUp takes the subfolders' totals as they are.
func (l *listing) addUp() {
	l.files, l.bytes = 0, 0
	for i := range l.nodes {
		switch n := &l.nodes[i]; {
		case n.listing != nil:
			l.files, l.bytes = l.files+n.listing.files, l.bytes+n.listing.bytes
		case n.isBlob():
			l.files, l.bytes = l.files+1, l.bytes+n.stamp.size
		}
	}
}
