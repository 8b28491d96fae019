package snapshot

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// watcher tells a checkpoint which folders to look at.
//
// It uses inotify directly, for two things that fsnotify can't give. The kernel
// queues an event before the call that caused it returns, so emptying the queue
// here is an exact barrier. And the close of a file that was open for writing
// is the only sign of a write through a memory map. Nothing runs in between:
// the queue waits in the kernel, and if it overflows the checkpoint walks.
type watcher struct {
	fd     int
	buffer []byte
	// failed is set if some folder could not be watched.
	failed atomic.Bool

	mu      sync.Mutex
	folders map[int32]*listing
}

const watchedEvents = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_MODIFY | unix.IN_CLOSE_WRITE |
	unix.IN_ATTRIB | unix.IN_MOVE_SELF | unix.IN_DELETE_SELF | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil
	}
	return &watcher{fd: fd, buffer: make([]byte, 64<<10), folders: map[int32]*listing{}}
}

// close does not wait for the kernel, which takes some 15 ms over the last close
// of an inotify descriptor and would hold up the program's exit for as long. It
// leaves the last reference in a message on a socket that nobody can read any
// more, which the kernel collects in its own time.
func (w *watcher) close() {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err == nil {
		_ = unix.Sendmsg(pair[0], []byte{0}, unix.UnixRights(w.fd, pair[1]), nil, 0)
		defer unix.Close(pair[0]) // last, since this starts the collection
		defer unix.Close(pair[1])
	}
	unix.Close(w.fd)
}

// reportsEverything is false for file systems that can be changed from
// elsewhere, such as network shares and a container's view of its host.
func reportsEverything(fd int) bool {
	const zfs, bcachefs = 0x2fc12fc1, 0xca451a4e
	var system unix.Statfs_t
	if unix.Fstatfs(fd, &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfs, bcachefs:
		return true
	}
	return false
}

func (w *watcher) add(path string, fd int, l *listing) {
	id, err := unix.InotifyAddWatch(w.fd, path, watchedEvents)
	if errors.Is(err, unix.ENOENT) && l.parent != nil {
		return // it has just gone, which its parent reports
	}
	if err != nil || !reportsEverything(fd) {
		w.failed.Store(true)
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.folders[int32(id)] = l
}

// drain marks the folders that have had events, and reports whether that is the whole story.
func (w *watcher) drain(root *listing) (complete bool) {
	complete = true
	// Only what is queued now, so that a busy writer can't keep this going.
	queued, err := unix.IoctlGetInt(w.fd, unix.TIOCINQ)
	for err == nil && queued > 0 {
		var size int
		if size, err = unix.Read(w.fd, w.buffer); err != nil {
			break
		}
		queued -= size
		for data := w.buffer[:size]; len(data) > 0; {
			id, mask := int32(binary.NativeEndian.Uint32(data)), binary.NativeEndian.Uint32(data[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(data[12:]))
			name := string(bytes.TrimRight(data[unix.SizeofInotifyEvent:end], "\x00"))
			complete = w.note(id, mask, name, root) && complete
			data = data[end:]
		}
	}
	return complete && err == nil
}

func (w *watcher) note(id int32, mask uint32, name string, root *listing) (complete bool) {
	l := w.folders[id]
	if mask&unix.IN_IGNORED != 0 {
		delete(w.folders, id)
	}
	switch {
	case mask&(unix.IN_Q_OVERFLOW|unix.IN_UNMOUNT) != 0:
		return false
	case l == nil:
		return true
	case name == "":
		return l != root // for any other folder, its parent has the event too
	}
	if l.named == nil {
		l.named = map[string]bool{}
	}
	l.named[name] = true
	l.markStale()
	// A name that came and went may have been a hard link, through which another file changed.
	return mask&(unix.IN_DELETE|unix.IN_ISDIR) != unix.IN_DELETE || l.holds(name)
}
