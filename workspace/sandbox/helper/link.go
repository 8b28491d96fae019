package helper

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"net"
	"os"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// operation says what a message is.
type operation int

const (
	opRun       operation = iota // carries the command's output, and perhaps input; answered when it ends
	opKill                       // answered when the whole tree is dead
	opListen                     // answered with a listener in the sandbox's network
	opDial                       // answered with a connection in it
	opAnswer                     // has the ID of its request
	opListening                  // sent unasked when the ports that commands listen on change
)

const maxFiles = 2

// message is all that passes between freegent and the helper.
type message struct {
	Op   operation
	ID   int      `json:",omitempty"`
	Argv []string `json:",omitempty"`
	// View is left out while it stays the same.
	View *View `json:",omitempty"`
	// Target is the port, or the ID of the command to kill.
	Target int    `json:",omitempty"`
	Ports  []int  `json:",omitempty"`
	Exit   Exit   `json:",omitzero"`
	Error  string `json:",omitempty"`

	files []*os.File
}

// link frames messages on a Unix socket: a length, which carries the files, then JSON.
type link struct {
	conn    *net.UnixConn
	sending sync.Mutex
}

// newLink takes over file.
func newLink(file *os.File) (*link, error) {
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return &link{conn: conn.(*net.UnixConn)}, nil
}

func (l *link) send(m message) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	frame := append(binary.BigEndian.AppendUint32(make([]byte, 0, 4+len(body)), uint32(len(body))), body...)
	var rights []byte
	if len(m.files) > 0 {
		rights = syscall.UnixRights(descriptors(m.files)...)
	}
	l.sending.Lock()
	defer l.sending.Unlock()
	n, _, err := l.conn.WriteMsgUnix(frame, rights, nil)
	if err == nil && n < len(frame) {
		_, err = l.conn.Write(frame[n:])
	}
	return err
}

// receive is for one goroutine.
func (l *link) receive() (message, error) {
	var m message
	var header [4]byte
	rights := make([]byte, syscall.CmsgSpace(4*maxFiles))
	n, rightsLength, _, _, err := l.conn.ReadMsgUnix(header[:], rights)
	if err != nil {
		return m, err
	}
	controls, _ := syscall.ParseSocketControlMessage(rights[:rightsLength])
	for _, control := range controls {
		fds, _ := syscall.ParseUnixRights(&control)
		for _, fd := range fds {
			m.files = append(m.files, os.NewFile(uintptr(fd), "passed"))
		}
	}
	if _, err := io.ReadFull(l.conn, header[n:]); err != nil {
		return m, err
	}
	body := make([]byte, binary.BigEndian.Uint32(header[:]))
	if _, err := io.ReadFull(l.conn, body); err != nil {
		return m, err
	}
	return m, json.Unmarshal(body, &m)
}

// abandoned reports whether the other end is gone, even if its messages are still unread.
func (l *link) abandoned() (gone bool) {
	if raw, err := l.conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			state := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
			_, _ = unix.Poll(state, 0)
			gone = state[0].Revents&unix.POLLHUP != 0
		})
	}
	return gone
}

// descriptors also puts the files in blocking mode, which commands expect.
func descriptors(files []*os.File) []int {
	fds := make([]int, len(files))
	for i, file := range files {
		fds[i] = int(file.Fd())
	}
	return fds
}

func closeAll(files []*os.File) {
	for _, file := range files {
		file.Close()
	}
}
