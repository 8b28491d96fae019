package tools

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

var errAttributes = errors.New("its extended attributes cannot be copied")

// makeAlike gives a new file the owner, extended attributes and mode of like.
func makeAlike(file, like *os.File) error {
	info, err := like.Stat()
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	if err := file.Chown(int(owner.Uid), int(owner.Gid)); err != nil {
		return err
	}
	if err := copyAttributes(int(file.Fd()), int(like.Fd())); err != nil {
		return errors.Join(errAttributes, err)
	}
	return file.Chmod(info.Mode())
}

// copyAttributes also takes away those that only the new file has, such as its folder's default access list.
func copyAttributes(to, from int) error {
	wanted, err := attributes(from)
	if err != nil {
		return err
	}
	given, err := attributes(to)
	for name := range given {
		if _, ok := wanted[name]; !ok && name != "com.apple.provenance" {
			err = errors.Join(err, unix.Fremovexattr(to, name))
		}
	}
	for name, value := range wanted {
		// Capabilities were granted to the old content.
		if old, ok := given[name]; name != "security.capability" && (!ok || !bytes.Equal(old, value)) {
			err = errors.Join(err, unix.Fsetxattr(to, name, value, 0))
		}
	}
	return err
}

func attributes(fd int) (map[string][]byte, error) {
	names, err := sized(func(buffer []byte) (int, error) { return unix.Flistxattr(fd, buffer) })
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, nil
	}
	all := map[string][]byte{}
	for name := range strings.SplitSeq(string(names), "\x00") {
		if name != "" && err == nil {
			all[name], err = sized(func(buffer []byte) (int, error) { return unix.Fgetxattr(fd, name, buffer) })
		}
	}
	return all, err
}

// sized makes a system call that tells the size it needs when given no buffer.
func sized(call func([]byte) (int, error)) ([]byte, error) {
	size, err := call(nil)
	if err != nil || size == 0 {
		return nil, err
	}
	buffer := make([]byte, size)
	if size, err = call(buffer); err != nil {
		return nil, err
	}
	return buffer[:size], nil
}
