package snapshot

import "golang.org/x/sys/unix"

// born returns when an inode was made, or 0 if the file system does not say.
func born(parent int, name string, _ *unix.Stat_t) int64 {
	var stat unix.Statx_t
	if unix.Statx(parent, name, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return 0
	}
	return stat.Btime.Sec*1e9 + int64(stat.Btime.Nsec)
}
