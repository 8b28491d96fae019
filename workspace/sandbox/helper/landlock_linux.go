package helper

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"

	"freegent/workspace/policy"
)

const (
	accessDevices = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
	accessWrite   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_REFER | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	accessRead   = unix.LANDLOCK_ACCESS_FS_READ_FILE
	accessSocket = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	// accessOfFiles is all that a rule may name for what is not a folder.
	accessOfFiles = accessRead | accessSocket | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE

	ruleNetPort = 2
)

// LandlockVersion is 0 where the kernel has none.
func LandlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// ruleset makes the system calls itself: the Landlock library restricts every
// thread, and here only one may be.
type ruleset struct {
	fd      int
	handled uint64
	err     error
}

// restrict backs the mounts up at the Namespaces level, and at the Partial
// level stands in for them.
func restrict(level Level, view *View) error {
	if view.Landlock == 0 {
		return nil
	}
	attributes := handledBy(level, view.Landlock)
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attributes)), unsafe.Sizeof(attributes), 0)
	if errno != 0 {
		return errno
	}
	rules := &ruleset{fd: int(fd), handled: attributes.Handled_access_fs}
	defer unix.Close(rules.fd)

	rules.allow(accessWrite, view.Writable...)
	rules.allow(accessSocket, view.Sockets...)
	rules.allow(accessWrite|accessRead, append(devices(), "/dev/shm")...)
	if level == Namespaces {
		rules.allow(accessWrite, "/dev/pts")
	} else {
		closed := append(readableOf(view.Hidden), "/dev")
		rules.allowAllBut(closed, "/")
		if policy.WithinAny(view.Root, closed) && !slices.Contains(closed, view.Root) {
			rules.allowAllBut(closed, view.Root)
		}
	}
	if attributes.Handled_access_net != 0 {
		rules.allowPorts(view.Open, view.Closed)
	}
	if rules.err != nil {
		return rules.err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, fd, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func handledBy(level Level, version int) unix.LandlockRulesetAttr {
	attributes := unix.LandlockRulesetAttr{Handled_access_fs: accessWrite | accessDevices | accessSocket}
	if version < landlockRefer {
		attributes.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_REFER
	}
	if version < landlockTruncate {
		attributes.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if version < LandlockSockets {
		attributes.Handled_access_fs &^= accessSocket
	}
	if level == Partial {
		attributes.Handled_access_fs |= accessRead
		if version >= LandlockTCP {
			attributes.Handled_access_net = unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
		}
		if version >= LandlockScopes {
			attributes.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
		}
	}
	return attributes
}

func (r *ruleset) allow(access uint64, paths ...string) {
	for _, path := range paths {
		fd, err := openPath(path)
		if err != nil {
			continue // What cannot be opened stays closed.
		}
		rule := unix.LandlockPathBeneathAttr{Allowed_access: access & r.handled, Parent_fd: int32(fd)}
		if !isFolder(fd) {
			rule.Allowed_access &= accessOfFiles
		}
		if rule.Allowed_access != 0 {
			r.add(unix.LANDLOCK_RULE_PATH_BENEATH, unsafe.Pointer(&rule))
		}
		unix.Close(fd)
	}
}

func (r *ruleset) add(kind uintptr, rule unsafe.Pointer) {
	_, _, errno := unix.RawSyscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r.fd), kind, uintptr(rule), 0, 0, 0)
	// EBADFD is for the kernel's own files, such as namespaces mounted under /run.
	if errno != 0 && r.err == nil && !errors.Is(errno, unix.EBADFD) {
		r.err = errno
	}
}

// allowAllBut lets path be read but for what is closed under it. Landlock can
// only allow, so each neighbour along the way gets a rule.
func (r *ruleset) allowAllBut(closed []string, path string) {
	if !slices.ContainsFunc(closed, func(below string) bool { return policy.Within(below, path) }) {
		r.allow(accessRead, path)
		return
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if child := filepath.Join(path, entry.Name()); !slices.Contains(closed, child) && entry.Type()&os.ModeSymlink == 0 {
			r.allowAllBut(closed, child)
		}
	}
	if err != nil {
		// A folder that can be passed but not listed, as /home may be.
		for _, below := range closed {
			if rest, ok := strings.CutPrefix(below, path+"/"); ok && strings.Contains(rest, "/") {
				r.allowAllBut(closed, path+"/"+rest[:strings.IndexByte(rest, '/')])
			}
		}
	}
}

// readableOf leaves out what has no content to hide, since a folder that holds
// something closed cannot have its later files read.
func readableOf(hidden []string) []string {
	return slices.DeleteFunc(slices.Clone(hidden), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.Mode()&os.ModeSocket != 0 || strings.HasPrefix(path, "/tmp/tmux-") || unix.Access(path, unix.R_OK) != nil
	})
}

// allowPorts leaves high ports open, or no test could reach a server of its own.
func (r *ruleset) allowPorts(open, closed []int) {
	var allowed [1 << 16]bool
	for port := 1024; port < len(allowed); port++ {
		allowed[port] = true
	}
	for _, port := range closed {
		allowed[uint16(port)] = false
	}
	for _, port := range open {
		allowed[uint16(port)] = true
	}
	rule := struct{ access, port uint64 }{access: unix.LANDLOCK_ACCESS_NET_CONNECT_TCP}
	for port, ok := range allowed {
		if ok {
			rule.port = uint64(port)
			r.add(ruleNetPort, unsafe.Pointer(&rule))
		}
	}
}
