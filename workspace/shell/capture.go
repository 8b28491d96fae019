package shell

import (
	"errors"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	bufferSize = 64 << 10
	// lateOutput is how long a pipe that a background process holds open is still read.
	lateOutput = 30 * time.Millisecond
	// pipeCapacity is the most that can be waiting in a pipe.
	pipeCapacity = 1 << 20
)

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// capture copies a command's output from its pipe.
type capture struct {
	pipe *os.File
	to   io.Writer
	// done is closed when nothing more will be written.
	done chan struct{}
	size atomic.Int64
}

func newCapture(pipe *os.File, to io.Writer) *capture {
	return &capture{pipe: pipe, to: to, done: make(chan struct{})}
}

func (c *capture) run() {
	defer c.pipe.Close()
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	var err error
	for err == nil {
		var n int
		n, err = c.pipe.Read(buffer[:])
		c.write(buffer[:n])
	}
	held := errors.Is(err, os.ErrDeadlineExceeded) && c.pipe.SetReadDeadline(time.Time{}) == nil
	if held {
		c.drain(buffer[:])
	}
	close(c.done)
	// A server left in the background would die of a closed pipe.
	for held {
		_, err := c.pipe.Read(buffer[:])
		held = err == nil
	}
}

func (c *capture) write(data []byte) {
	if len(data) > 0 {
		_, _ = c.to.Write(data) // The command runs on regardless.
		c.size.Add(int64(len(data)))
	}
}

// drain takes what is in the pipe now, so that a busy machine loses nothing to the deadline.
func (c *capture) drain(buffer []byte) {
	raw, err := c.pipe.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Read(func(fd uintptr) bool {
		for left := pipeCapacity; left > 0; {
			n, _ := syscall.Read(int(fd), buffer)
			if n <= 0 {
				break
			}
			c.write(buffer[:n])
			left -= n
		}
		return true
	})
}

// finish returns when all that the shell wrote has been passed on.
func (c *capture) finish() {
	_ = c.pipe.SetReadDeadline(time.Now().Add(lateOutput)) // It fails if the pipe has ended already.
	<-c.done
}
