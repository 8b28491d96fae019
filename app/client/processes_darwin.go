package client

import "golang.org/x/sys/unix"

// processes lists the ids of all that run.
func processes() (pids []int) {
	all, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, process := range all {
		pids = append(pids, int(process.Proc.P_pid))
	}
	return pids
}
