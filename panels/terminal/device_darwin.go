package terminal

import (
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// openDevice opens the terminal anew, so that making it non-blocking does not
// affect the shell that shares our standard input. It goes by the device's own
// name, since kqueue can't wait on /dev/tty.
func openDevice() (*os.File, error) {
	var path [unix.PathMax]byte
	if _, _, errno := syscall.Syscall(syscall.SYS_FCNTL, 1, unix.F_GETPATH, uintptr(unsafe.Pointer(&path[0]))); errno != 0 {
		return nil, errno
	}
	return os.OpenFile(unix.ByteSliceToString(path[:]), os.O_RDWR|syscall.O_NOCTTY, 0)
}
