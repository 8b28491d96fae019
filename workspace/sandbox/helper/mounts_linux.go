package helper

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// devices are all of /dev that commands get. Root could read the disk through the rest.
func devices() []string {
	paths := strings.Fields("/dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/dri /dev/kfd /dev/dxg")
	cards, _ := filepath.Glob("/dev/nvidia*")
	return append(paths, cards...)
}

// mountView gives the calling thread mounts of its own, all read-only but for
// what the view lets it write.
func mountView(view *View) error {
	if err := unix.Unshare(unix.CLONE_NEWNS | unix.CLONE_FS); err != nil {
		return fmt.Errorf("making a mount namespace: %w", err)
	}
	// Sources are copied first, while they are still visible and writable.
	var mounts []mount
	for _, m := range planMounts(view) {
		if m.kind != hidden {
			var err error
			if m.tree, err = copyTree(m.source, m.kind); isAbsent(err) {
				continue
			} else if err != nil {
				return fmt.Errorf("binding %s: %w", m.source, err)
			}
			defer unix.Close(m.tree)
		}
		mounts = append(mounts, m)
	}
	frozen := []string{"/"}
	if slices.Contains(view.Writable, "/") {
		frozen = []string{"/proc", "/sys"}
	}
	for _, path := range frozen {
		if err := freeze(path, unix.AT_RECURSIVE); err != nil {
			return fmt.Errorf("making %s read-only: %w", path, err)
		}
	}
	if err := mountDev(); err != nil {
		return fmt.Errorf("mounting /dev: %w", err)
	}
	// Covers stay writable until the end, as deeper mounts may need folders in them.
	covers := []string{"/dev"}
	for _, m := range mounts {
		var err error
		if m.kind == hidden {
			err = hide(m.target, inProject(view, m.target), &covers)
		} else {
			err = attach(m.tree, m.target)
		}
		if err != nil && !isAbsent(err) {
			return fmt.Errorf("mounting %s: %w", m.target, err)
		}
	}
	for _, path := range covers {
		if err := freeze(path, 0); err != nil {
			return fmt.Errorf("making %s read-only: %w", path, err)
		}
	}
	return nil
}

// isAbsent is true of a path that commands could not reach either.
func isAbsent(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.EACCES)
}

// openPath follows no link, since a command may have planted one on the way.
// A link at the end is opened itself.
func openPath(path string) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

func copyTree(source string, kind mountKind) (int, error) {
	fd, err := openPath(source)
	if err != nil {
		return -1, err
	}
	defer unix.Close(fd)
	tree, err := unix.OpenTree(fd, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_EMPTY_PATH)
	if err == nil && kind != writable {
		attributes := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}
		if kind == blocked {
			attributes.Attr_set |= unix.MOUNT_ATTR_NODEV
		}
		if err = unix.MountSetattr(tree, "", unix.AT_RECURSIVE|unix.AT_EMPTY_PATH, &attributes); err != nil {
			unix.Close(tree)
		}
	}
	return tree, err
}

func freeze(path string, flags uint) error {
	return unix.MountSetattr(unix.AT_FDCWD, path, flags, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

// attach makes the mount point if it is missing, as it is in a private /tmp.
func attach(tree int, target string) error {
	fd, err := openPath(target)
	if errors.Is(err, unix.ENOENT) {
		if isFolder(tree) {
			err = os.MkdirAll(target, 0o755)
		} else if err = os.MkdirAll(filepath.Dir(target), 0o755); err == nil {
			err = unix.Mknod(target, unix.S_IFREG|0o600, 0)
		}
		if err == nil {
			fd, err = openPath(target)
		}
	}
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return unix.MoveMount(tree, "", fd, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH)
}

func isFolder(fd int) bool {
	var status unix.Stat_t
	return unix.Fstat(fd, &status) == nil && status.Mode&unix.S_IFMT == unix.S_IFDIR
}

// hide makes path look empty, which programs take better than an error.
func hide(path string, unreadable bool, covers *[]string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.IsDir() {
		*covers = append(*covers, path)
		mode := "mode=755"
		if unreadable {
			mode = "mode=000"
		}
		return unix.Mount("hidden", path, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, mode)
	}
	blank := "/dev/.blank"
	if strings.HasSuffix(path, ".xml") {
		blank += ".xml"
	}
	if err := unix.Mount(blank, path, "", unix.MS_BIND, ""); err != nil {
		return err
	}
	*covers = append(*covers, path)
	return nil
}

func mountDev() error {
	if err := unix.Mount("dev", "/dev", "tmpfs", unix.MS_NOSUID, "mode=755"); err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile("/dev/.blank", nil, 0o444),
		// Maven refuses settings that are empty.
		os.WriteFile("/dev/.blank.xml", []byte("<settings/>\n"), 0o444),
		os.Mkdir("/dev/shm", 0o755),
		unix.Mount("shm", "/dev/shm", "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, ""),
		os.Mkdir("/dev/pts", 0o755),
		unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=666"),
		os.Symlink("pts/ptmx", "/dev/ptmx"),
		os.Symlink("/proc/self/fd", "/dev/fd"),
		os.Symlink("/proc/self/fd/0", "/dev/stdin"),
		os.Symlink("/proc/self/fd/1", "/dev/stdout"),
		os.Symlink("/proc/self/fd/2", "/dev/stderr"),
	)
}
