package tools

import (
	"errors"
	"os"
	"syscall"

	"freegent/workspace"
)

var errAttributes = errors.New("its extended attributes cannot be copied")

// makeAlike gives a new file the owner, extended attributes and mode of like.
func makeAlike(file, like *os.File) error {
	info, err := like.Stat()
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	if err := file.Chown(int(owner.Uid), int(owner.Gid)); err != nil {
		return err
	}
	if err := workspace.CopyAttributes(int(file.Fd()), int(like.Fd())); err != nil {
		return errors.Join(errAttributes, err)
	}
	return file.Chmod(info.Mode())
}
