package helper

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// adoptsOrphans is false as orphans go to launchd, and are known only by their mark.
const adoptsOrphans = false

// Available returns the strongest level that this system allows.
func Available() Level {
	if _, err := os.Stat("/usr/bin/sandbox-exec"); err != nil {
		return None
	}
	return Seatbelt
}

// LandlockVersion is 0 where the kernel has none.
func LandlockVersion() int { return 0 }

func describeProcess(process *exec.Cmd, _ Level) (err error) {
	process.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	process.Path, err = os.Executable()
	return err
}

func prepareProcess(Level) error { return nil }

func onMainThread() bool { return false }

func commandAttributes(Level) *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

func confineThread(level Level, view *View) (prefix []string, err error) {
	if level == None {
		return nil, nil
	}
	return seatbeltCommand(view), nil
}

// Identify reports whether path exists. Rules go by name here, so which file it is does not matter.
func Identify(path string) (identity uint64, exists bool) {
	var status unix.Stat_t
	if unix.Lstat(path, &status) != nil {
		return 0, false
	}
	return status.Ino ^ uint64(status.Btim.Sec)<<32 ^ uint64(status.Btim.Nsec)<<16, true
}

func processes() []process {
	const zombie = 5
	entries, _ := unix.SysctlKinfoProcSlice("kern.proc.uid", os.Getuid())
	var all []process
	for _, entry := range entries {
		if entry.Proc.P_stat != zombie {
			id := int(entry.Proc.P_pid)
			session, _ := unix.Getsid(id)
			all = append(all, process{id: id, parent: int(entry.Eproc.Ppid), session: session})
		}
	}
	return all
}

func environment(pid int) []byte {
	block, _ := unix.SysctlRaw("kern.procargs2", pid)
	return block
}

// EraseFromProc does nothing, as there is no /proc.
func EraseFromProc([]string) {}

// UnixSockets is not needed: the profile closes all sockets but those that it names.
func UnixSockets() []string { return nil }

// ListeningPorts lists, in order, the TCP ports that are listened on.
func ListeningPorts() []int {
	const local, state = 3, 5
	table, _ := exec.Command("/usr/sbin/netstat", "-an", "-p", "tcp").Output()
	var ports []int
	for row := range strings.Lines(string(table)) {
		if fields := strings.Fields(row); len(fields) > state && fields[state] == "LISTEN" {
			if port, err := strconv.Atoi(fields[local][strings.LastIndexByte(fields[local], '.')+1:]); err == nil {
				ports = append(ports, port)
			}
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}
