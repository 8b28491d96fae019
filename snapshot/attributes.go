package snapshot

import (
	"os"

	"golang.org/x/sys/unix"

	"freegent/workspace"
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
	if size, _ := unix.Flistxattr(from, nil); size <= 0 {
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
	_ = workspace.CopyAttributes(to, from)
}
