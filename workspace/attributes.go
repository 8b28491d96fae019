package workspace

import (
	"bytes"
	"errors"
	"strings"

	"golang.org/x/sys/unix"
)

// CopyAttributes gives a new file the extended attributes of the one that it is
// to replace, as many as it can. It takes away those that only the new file has,
// such as its folder's default access list. Set the mode afterwards: an access
// list changes it.
func CopyAttributes(to, from int) error {
	wanted, err := attributes(from)
	if err != nil {
		return err
	}
	given, err := attributes(to)
	for name := range given {
		if _, ok := wanted[name]; !ok && name != "com.apple.provenance" && !vouchesForContent(name) {
			err = errors.Join(err, unix.Fremovexattr(to, name))
		}
	}
	for name, value := range wanted {
		if old, ok := given[name]; !vouchesForContent(name) && (!ok || !bytes.Equal(old, value)) {
			err = errors.Join(err, unix.Fsetxattr(to, name, value, 0))
		}
	}
	return err
}

func vouchesForContent(name string) bool {
	return name == "security.capability" || name == "security.ima" || name == "security.evm"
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
