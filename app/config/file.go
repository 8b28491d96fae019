package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"freegent/workspace"
)

const maxFileSize = 1 << 20

// readText reads a small text file. Its errors are Problems, or fs.ErrNotExist.
func readText(path string) (string, error) {
	// Without O_NONBLOCK, opening a FIFO would wait for a writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", fs.ErrNotExist
	} else if err != nil {
		return "", &Problem{File: path, Message: "can't be read: " + errors.Unwrap(err).Error() + ": make it yours with chown and chmod u+rw, or remove it"}
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() && path != os.DevNull {
		return "", &Problem{File: path, Message: "is not a regular file"}
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if len(data) > maxFileSize {
		return "", &Problem{File: path, Message: "is larger than 1 MiB"}
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(encoding.Nop.NewDecoder()), data)
	}
	if err != nil {
		return "", &Problem{File: path, Message: "can't be read: " + err.Error()}
	}
	return string(data), nil
}

// readOwnText is readText for a file that nobody else may control. One that
// does not exist is empty.
func readOwnText(path string) (string, error) {
	text, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	for _, part := range []string{target, path, filepath.Dir(target), filepath.Dir(path) + "/."} {
		if reason := otherControl(part); reason != "" {
			return "", &Problem{File: path, Message: "refused, since " + reason}
		}
	}
	return text, nil
}

// otherControl says how another user could change what is at path, if one can.
// Root does not count: it can change anything anyway.
func otherControl(path string) string {
	info, err := os.Lstat(path)
	if err != nil {
		return err.Error()
	}
	path = filepath.Clean(path)
	owner, mode := info.Sys().(*syscall.Stat_t), info.Mode()
	switch {
	case owner.Uid != 0 && int(owner.Uid) != os.Geteuid():
		return fmt.Sprintf("%s belongs to another user (uid %d): make it yours with chown, or remove it", path, owner.Uid)
	case mode&fs.ModeSymlink != 0, mode&fs.ModeCharDevice != 0, mode.IsDir() && mode&fs.ModeSticky != 0:
	case mode&0o002 != 0, mode&0o020 != 0 && !isPrivateGroup(owner.Gid):
		return fmt.Sprintf("other users can write to %s: run chmod go-w on it", path)
	}
	return ""
}

// isPrivateGroup recognises the group of one that many systems give each user,
// along with a umask that makes new files writable by it.
func isPrivateGroup(gid uint32) bool {
	account, err := user.LookupId(strconv.Itoa(os.Geteuid()))
	if err != nil || account.Gid != strconv.Itoa(int(gid)) {
		return false
	}
	group, err := user.LookupGroupId(account.Gid)
	return err == nil && group.Name == account.Username
}

// rewrite replaces a file's text with what change makes of it. Other writers
// wait, readers see the old text or the new, and a link stays a link.
func rewrite(path string, read func(string) (string, error), change func(string) (string, error)) error {
	target := path
	for range 40 {
		link, err := os.Readlink(target)
		if err != nil {
			break
		}
		if folder, err := filepath.EvalSymlinks(filepath.Dir(target)); err == nil && !filepath.IsAbs(link) {
			link = filepath.Join(folder, link)
		}
		target = link
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	// The lock is on the folder, since the file itself is replaced, and a lock
	// file would litter a repository of dotfiles.
	folder, err := os.Open(filepath.Dir(target))
	if err != nil {
		return err
	}
	defer folder.Close()
	for errors.Is(syscall.Flock(int(folder.Fd()), syscall.LOCK_EX), syscall.EINTR) {
	}

	before, err := read(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	after, err := change(before)
	if err != nil || after == before {
		return err
	}
	return replace(target, after)
}

func replace(path, text string) error {
	mode := fs.FileMode(0o600)
	if info, err := os.Stat(path); err == nil {
		if mode = info.Mode(); !mode.IsRegular() || mode&0o200 == 0 {
			return &Problem{File: path, Message: "is read-only, so nothing was saved"}
		}
	}
	return workspace.ReplaceFile(path, []byte(text), mode, true)
}
