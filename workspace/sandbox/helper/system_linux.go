package helper

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptsOrphans says that whatever a command starts stays below the helper.
const adoptsOrphans = true

var available struct {
	sync.Once
	level Level
}

// Available returns the strongest level that this system allows.
func Available() Level {
	available.Do(func() {
		switch {
		case namespacesWork():
			available.level = Namespaces
		case LandlockVersion() > 0:
			available.level = Partial
		default:
			available.level = None
		}
	})
	return available.level
}

// namespacesWork tries them, since systems refuse them in many ways. Ubuntu
// grants the namespace and then denies mounts in it.
func namespacesWork() bool {
	if errors.Is(unix.MountSetattr(-1, "", 0, &unix.MountAttr{}), unix.ENOSYS) {
		return false
	}
	// Where a container covers parts of /proc, a new one cannot be mounted.
	var proc unix.Statfs_t
	if unix.Statfs("/proc/sys/user", &proc) != nil || proc.Flags&unix.ST_RDONLY != 0 {
		return false
	}
	for _, kind := range []string{"net", "pid", "ipc"} {
		if limit, _ := os.ReadFile("/proc/sys/user/max_" + kind + "_namespaces"); string(limit) == "0\n" {
			return false
		}
	}
	// The child makes its mounts private, then fails at the missing program.
	_, err := syscall.ForkExec("/dev/null/none", nil, &syscall.ProcAttr{
		Sys: &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS},
	})
	return errors.Is(err, unix.ENOTDIR)
}

func describeProcess(process *exec.Cmd, level Level) error {
	// This works even after an upgrade has replaced the program's file.
	process.Path = "/proc/self/exe"
	attributes := &syscall.SysProcAttr{Setsid: true}
	process.SysProcAttr = attributes
	if level != Namespaces {
		return nil
	}
	attributes.Cloneflags = unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET | unix.CLONE_NEWIPC
	attributes.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_NET_BIND_SERVICE}
	attributes.UidMappings = identities("uid_map", os.Geteuid(), unix.CAP_SETUID)
	attributes.GidMappings = identities("gid_map", os.Getegid(), unix.CAP_SETGID)
	return nil
}

// identities maps ids to themselves: all of them for root, which works on other
// users' files, and else the user's own.
func identities(table string, own int, needed uint) []syscall.SysProcIDMap {
	var all []syscall.SysProcIDMap
	if sets, err := capabilities(); err == nil && sets[0].Effective&(1<<needed) != 0 {
		text, _ := os.ReadFile("/proc/self/" + table)
		for line := range strings.Lines(string(text)) {
			var first, outside, size int
			if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
				all = append(all, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
			}
		}
	}
	if all == nil {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	return all
}

func prepareProcess(level Level) error {
	_ = os.WriteFile("/proc/self/comm", []byte(processName), 0) // Only for ps.
	// A command must not trace the helper, whose other threads are unconfined.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	if level != Namespaces {
		return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("making mounts private: %w; try --sandbox partial", err)
	}
	if err := unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return fmt.Errorf("mounting /proc: %w; try --sandbox partial", err)
	}
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("starting the loopback network: %w; try --sandbox partial", err)
	}
	return nil
}

func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}

func onMainThread() bool { return unix.Gettid() == os.Getpid() }

// commandAttributes give each command a session, and so no terminal.
func commandAttributes(level Level) *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setsid: true}
	if level == None {
		// In case the helper is killed too. The signal follows the forking
		// thread, and at other levels that may retire.
		attributes.Pdeathsig = syscall.SIGKILL
	}
	return attributes
}

// confineThread confines the calling thread for good.
func confineThread(level Level, view *View) (prefix []string, err error) {
	if level == None {
		return nil, nil
	}
	if level == Namespaces {
		if err := mountView(view); err != nil {
			return nil, err
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return nil, err
	}
	if err := restrict(level, view); err != nil {
		return nil, fmt.Errorf("applying Landlock: %w", err)
	}
	if err := filterCalls(level, view); err != nil {
		return nil, fmt.Errorf("applying seccomp: %w", err)
	}
	return nil, dropCapabilities()
}

func capabilities() (sets [2]unix.CapUserData, err error) {
	err = unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &sets[0])
	return sets, err
}

// dropCapabilities leaves root what it needs for ordinary files. With no new
// privileges, exec cannot bring the others back.
func dropCapabilities() error {
	held, err := capabilities()
	if err != nil {
		return err
	}
	var kept [2]unix.CapUserData
	if os.Geteuid() == 0 {
		const ordinary = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID |
			1<<unix.CAP_SETUID | 1<<unix.CAP_SETGID | 1<<unix.CAP_NET_BIND_SERVICE
		kept[0].Permitted = held[0].Permitted & ordinary
		kept[0].Effective = kept[0].Permitted
	}
	return unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &kept[0])
}

// Identify tells one file from another that takes its place, even with the
// same inode number. A link is not followed.
func Identify(path string) (identity uint64, exists bool) {
	var status unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_INO|unix.STATX_BTIME, &status) != nil {
		return 0, false
	}
	return status.Ino ^ uint64(status.Btime.Sec)<<32 ^ uint64(status.Btime.Nsec)<<16, true
}
