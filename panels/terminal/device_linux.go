package terminal

import (
	"os"
	"syscall"
)

// openDevice opens the terminal anew, so that making it non-blocking does not
// affect the shell that shares our standard input.
func openDevice() (*os.File, error) {
	if device, err := os.OpenFile("/dev/tty", os.O_RDWR, 0); err == nil {
		return device, nil
	}
	return os.OpenFile("/proc/self/fd/0", os.O_RDWR|syscall.O_NOCTTY, 0)
}
