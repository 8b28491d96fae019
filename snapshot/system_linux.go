package snapshot

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// born returns when an inode was made, or 0 if the file system does not say.
func born(parent int, name string, _ *unix.Stat_t) int64 {
	var stat unix.Statx_t
	if unix.Statx(parent, name, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return stat.Btime.Sec*1e9 + int64(stat.Btime.Nsec)
}

// fileClock is never ahead of the time that a file made now would get, as time.Now may be.
func fileClock() time.Time {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now)
	return time.Unix(now.Unix())
}

// bootID differs after each start of the system. It is empty if the system does not say.
func bootID() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(id)
}
