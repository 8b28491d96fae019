package tools

import "golang.org/x/sys/unix"

// openResolved opens an absolute path, and fails if any part of it is a link.
func openResolved(path string, flags int) (int, error) {
	return unix.Open(path, flags|unix.O_CLOEXEC|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_NOFOLLOW_ANY, 0)
}
