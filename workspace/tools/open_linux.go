package tools

import (
	"strings"

	"golang.org/x/sys/unix"
)

// openResolved opens an absolute path, and fails if any part of it is a link.
// The policy judged the path without links, so one that is there now was
// swapped in since, and may lead anywhere.
func openResolved(path string, flags int) (int, error) {
	flags |= unix.O_CLOEXEC | unix.O_NONBLOCK | unix.O_NOCTTY
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: uint64(flags), Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err == unix.ENOSYS || err == unix.EPERM { // an old kernel, or a container's filter
		return openByParts(path, flags)
	}
	return fd, err
}

func openByParts(path string, flags int) (int, error) {
	fd := unix.AT_FDCWD
	parts := strings.Split(strings.TrimSuffix(path, "/"), "/")
	parts[0] = "/"
	for i, part := range parts {
		partFlags := unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC
		if i == len(parts)-1 {
			partFlags = flags
		}
		next, err := unix.Openat(fd, part, partFlags|unix.O_NOFOLLOW, 0)
		if i > 0 {
			unix.Close(fd)
		}
		if err != nil {
			return -1, err
		}
		fd = next
	}
	return fd, nil
}
