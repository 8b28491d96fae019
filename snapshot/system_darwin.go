package snapshot

import (
	"time"

	"golang.org/x/sys/unix"
)

// born returns when an inode was made.
func born(_ int, _ string, stat *unix.Stat_t) int64 { return stat.Btim.Nano() }

// fileClock is never ahead of the time that a file made now would get.
func fileClock() time.Time { return time.Now().Truncate(time.Microsecond) }

// bootID differs after each start of the system. It is empty if the system does not say.
func bootID() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}
