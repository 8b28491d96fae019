//go:build linux

package main

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"freegent/cmd/internal/harness"
)

// leaveNetwork runs this program again where there is only loopback, and exits
// as that does. It returns in that second run, or if the system refuses.
func leaveNetwork() error {
	const mark = "FREEGENT_BENCH_ISOLATED"
	if os.Getenv(mark) != "" {
		return raiseLoopback()
	}
	again := exec.Command("/proc/self/exe", os.Args[1:]...)
	again.Env, again.Stdout, again.Stderr = append(os.Environ(), mark+"=1"), os.Stdout, os.Stderr
	again.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	if os.Geteuid() != 0 {
		again.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		again.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		again.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	if err := again.Run(); again.ProcessState == nil {
		return err
	}
	os.Exit(again.ProcessState.ExitCode())
	return nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, _ := unix.NewIfreq("lo") // fails only for a long name
	request.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request); err != nil {
		return err
	}
	interfaces, err := net.Interfaces()
	for _, other := range interfaces {
		if other.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp {
			return fmt.Errorf("%s is up", other.Name)
		}
	}
	return err
}

// adoptOrphans keeps daemons below this process. One agent runs at a time, so
// all that is below it belongs to that agent.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

func descendants() []int { return harness.Descendants(os.Getpid()) }

// cpuTime is what all descendants have used, the dead ones included.
func cpuTime() time.Duration {
	const tick = 10 * time.Millisecond
	var dead unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_CHILDREN, &dead)
	total := time.Duration(dead.Utime.Nano() + dead.Stime.Nano())
	for _, pid := range descendants() {
		// This is the id of a process's CPU clock, which is finer than the ticks in /proc.
		var own unix.Timespec
		_ = unix.ClockGettime(int32(^pid<<3|2), &own)
		total += time.Duration(own.Nano())
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 14 {
			user, _ := strconv.Atoi(fields[13])
			system, _ := strconv.Atoi(fields[14])
			total += time.Duration(user+system) * tick
		}
	}
	return total
}

// endDescendants must not run while an exec.Cmd waits for one of them.
func endDescendants() {
	for left := descendants(); len(left) > 0; left = descendants() {
		for _, pid := range left {
			_ = unix.Kill(pid, unix.SIGKILL)
		}
		for _, pid := range left {
			_, _ = unix.Wait4(pid, nil, 0, nil)
		}
	}
}
