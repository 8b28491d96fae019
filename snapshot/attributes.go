package snapshot

import (
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// adoptOwner keeps a restore by root, as in a container, from taking the user's files away from them.
func adoptOwner(parent int, name string, replaced sight) {
	var made unix.Stat_t
	owner := replaced.stat
	known := replaced.kind == file || os.Geteuid() == 0 && unix.Fstat(parent, &owner) == nil
	// Changing the owner clears the set-id bits, even if it is to the same one.
	if known && unix.Fstatat(parent, name, &made, unix.AT_SYMLINK_NOFOLLOW) == nil && (made.Uid != owner.Uid || made.Gid != owner.Gid) {
		_ = unix.Fchownat(parent, name, int(owner.Uid), int(owner.Gid), unix.AT_SYMLINK_NOFOLLOW)
	}
}

// copyAttributes gives a new file the extended attributes of the one that it is
// to replace, access lists among them, as far as the system allows.
func copyAttributes(parent int, replaced, made string, perm uint16) {
	defer permit(parent, replaced, 0o400)()
	from, err := openAt(parent, replaced, unix.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return
	}
	defer unix.Close(from)
	names := sized(func(into []byte) (int, error) { return unix.Flistxattr(from, into) })
	if len(names) == 0 {
		return
	}
	permit(parent, made, 0o600)
	// Last, since setting an access list changes the mode.
	defer func() { _ = unix.Fchmodat(parent, made, uint32(perm), 0) }()
	to, err := openAt(parent, made, unix.O_RDONLY, 0)
	if err != nil {
		return
	}
	defer unix.Close(to)
	for name := range strings.SplitSeq(strings.TrimSuffix(string(names), "\x00"), "\x00") {
		// These vouch for the content that is being replaced.
		if name != "security.capability" && name != "security.ima" && name != "security.evm" {
			_ = unix.Fsetxattr(to, name, sized(func(into []byte) (int, error) { return unix.Fgetxattr(from, name, into) }), 0)
		}
	}
}

// sized calls read twice: for the size, and for the data.
func sized(read func(into []byte) (int, error)) []byte {
	size, err := read(nil)
	if err != nil || size == 0 {
		return nil
	}
	data := make([]byte, size)
	size, _ = read(data)
	return data[:max(size, 0)]
}
