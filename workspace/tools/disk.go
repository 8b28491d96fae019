package tools

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"freegent/workspace"
)

var (
	errFolder  = errors.New("is a folder")
	errSpecial = errors.New("is not a regular file, but a pipe, a socket or a device")
	errChanged = errors.New("has changed since you read it. Read it again, then repeat the change")
)

// openFile opens a regular file by its resolved path. It looks before it
// opens, since merely opening a pipe or a device can disturb its owner.
func openFile(path string, flags int) (*os.File, fs.FileInfo, error) {
	info, err := os.Lstat(path)
	if err == nil {
		err = mustBeRegular(info)
	}
	if err != nil {
		return nil, nil, err
	}
	fd, err := openResolved(path, flags)
	if err != nil {
		return nil, nil, err
	}
	file := os.NewFile(uintptr(fd), path)
	if info, err = file.Stat(); err == nil {
		err = mustBeRegular(info)
	}
	if err != nil {
		file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

func mustBeRegular(info fs.FileInfo) error {
	switch info.Mode().Type() {
	case 0:
		return nil
	case fs.ModeDir:
		return errFolder
	case fs.ModeSymlink:
		return unix.ELOOP
	}
	return errSpecial
}

// readAll reads a file that is expected to have size bytes, and at most limit.
func readAll(file *os.File, size, limit int64) ([]byte, error) {
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := content.ReadFrom(io.LimitReader(file, limit))
	return content.Bytes(), err
}

// makeFolder opens a folder, which it creates along with its parents if need be.
func makeFolder(path string) (int, error) {
	fd, err := openResolved(path, unix.O_DIRECTORY)
	if !errors.Is(err, unix.ENOENT) {
		return fd, err
	}
	parent, err := makeFolder(filepath.Dir(path))
	if err != nil {
		return -1, err
	}
	defer unix.Close(parent)
	if err := unix.Mkdirat(parent, filepath.Base(path), 0o777); err != nil && !errors.Is(err, unix.EEXIST) {
		return -1, err
	}
	return openResolved(path, unix.O_DIRECTORY)
}

// createFile makes a file that must not exist, whole or not at all.
func createFile(path string, content []byte) error {
	folder, err := makeFolder(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer unix.Close(folder)
	return createIn(folder, filepath.Base(path), content, nil)
}

// createIn gives the new file the owner, mode and extended attributes of like, if that is not nil.
func createIn(folder int, name string, content []byte, like *os.File) error {
	mode := uint32(0o666)
	if like != nil {
		mode = 0o600
	}
	fd, err := unix.Openat(folder, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_CLOEXEC, mode)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), name)
	if _, err = file.Write(content); err == nil && like != nil {
		err = makeAlike(file, like)
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = unix.Unlinkat(folder, name, 0)
	}
	return err
}

// rewriteFile changes a file's content from before to after, and nothing else
// about it. If it fails, the file is as it was.
func rewriteFile(path string, before, after []byte) error {
	file, info, err := openFile(path, unix.O_RDWR)
	if err != nil {
		return err
	}
	defer file.Close()
	if now, err := readAll(file, int64(len(before)), int64(len(before))+1); err != nil {
		return err
	} else if !bytes.Equal(now, before) {
		return errChanged
	}
	// A rename is safe against a crash too, but gives up hard links.
	if info.Sys().(*syscall.Stat_t).Nlink == 1 {
		err := replaceByRename(path, after, file)
		if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, unix.EBUSY) && !errors.Is(err, unix.EINVAL) && !errors.Is(err, errAttributes) {
			return err
		}
	}
	if err := workspace.Overwrite(file, before, after); err != nil {
		return err
	}
	return file.Close()
}

// replaceByRename works through the open folder, as workspace.ReplaceFile does
// not, so that a link swapped in for a parent can't send the write elsewhere.
func replaceByRename(path string, content []byte, like *os.File) error {
	folder, err := openResolved(filepath.Dir(path), unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	defer unix.Close(folder)
	temporary := ".freegent-" + rand.Text() + ".tmp"
	if err := createIn(folder, temporary, content, like); err != nil {
		return err
	}
	if err = unix.Renameat(folder, temporary, folder, filepath.Base(path)); err != nil {
		_ = unix.Unlinkat(folder, temporary, 0)
	}
	return err
}
