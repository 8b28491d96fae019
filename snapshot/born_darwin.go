package snapshot

import "golang.org/x/sys/unix"

// born returns when an inode was made.
func born(_ int, _ string, stat *unix.Stat_t) int64 { return stat.Btim.Nano() }
