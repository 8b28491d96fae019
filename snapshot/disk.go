package snapshot

import (
	"errors"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

var errReplaced = errors.New("it was replaced while it was being read")

func openAt(parent int, name string, flags int, perm uint32) (fd int, err error) {
	err = retry(func() error {
		fd, err = unix.Openat(parent, name, flags|unix.O_NOFOLLOW|unix.O_CLOEXEC, perm)
		return err
	})
	return fd, err
}

func openFolder(parent int, name string) (int, error) {
	return openAt(parent, name, unix.O_RDONLY|unix.O_DIRECTORY, 0)
}

func readNames(fd int) (names []string, err error) {
	var buffer [8 << 10]byte
	for {
		size, err := unix.ReadDirent(fd, buffer[:])
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case errors.Is(err, unix.ENOENT): // the folder has just been removed
			return nil, nil
		case err != nil || size == 0:
			return names, err
		}
		_, _, names = unix.ParseDirent(buffer[:size], -1, names)
	}
}

// readBlob returns a file's content or a link's target, in buffer if that is large enough.
func readBlob(parent int, name string, k kind, seen stamp, limit int64, buffer []byte) ([]byte, error) {
	if k == link {
		buffer = slices.Grow(buffer[:0], unix.PathMax)[:unix.PathMax]
		size, err := unix.Readlinkat(parent, name, buffer)
		return buffer[:max(size, 0)], err
	}
	fd, err := openAt(parent, name, unix.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return buffer, err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return buffer, err
	}
	if stat.Ino != seen.inode || kindOf(&stat) != file || stat.Size > limit {
		return buffer, errReplaced
	}
	buffer = slices.Grow(buffer[:0], int(stat.Size))[:stat.Size]
	for filled := 0; filled < len(buffer); {
		size, err := unix.Read(fd, buffer[filled:])
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil || size == 0:
			return buffer[:filled], err
		default:
			filled += size
		}
	}
	return buffer, nil
}

// inParent runs do in the folder that holds path. It gets there one name at a
// time, so no link is ever followed. Folders of the user's that are closed to
// them are opened for as long as it takes.
func (s *Store) inParent(path string, writing bool, do func(parent int, name string) error) error {
	fd, err := openFolder(unix.AT_FDCWD, s.root)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return reach(fd, path, writing, do)
}

func reach(parent int, path string, writing bool, do func(parent int, name string) error) error {
	name, rest, deeper := strings.Cut(path, "/")
	if !deeper {
		return do(parent, name)
	}
	need := uint16(0o500)
	if writing && !strings.Contains(rest, "/") {
		need = 0o700
	}
	defer permit(parent, name, need)()
	fd, err := openFolder(parent, name)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return reach(fd, rest, writing, do)
}

// permit gives the owner the permissions need, until the returned function is called.
func permit(parent int, name string, need uint16) (revoke func()) {
	var stat unix.Stat_t
	if os.Geteuid() == 0 || unix.Fstatat(parent, name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil || kindOf(&stat) == link ||
		permOf(&stat)&need == need || unix.Fchmodat(parent, name, uint32(permOf(&stat)|need), 0) != nil {
		return func() {}
	}
	return func() { _ = unix.Fchmodat(parent, name, uint32(permOf(&stat)), 0) }
}

// notThere reports whether err means that a path leads nowhere, or only through a link.
func notThere(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP)
}
