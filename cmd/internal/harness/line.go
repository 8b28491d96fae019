package harness

import (
	"io"
	"net"
	"strings"
	"sync"
)

// Line is a network between clients and a gateway, which the test can break.
type Line struct {
	URL string

	mu    sync.Mutex
	conns []net.Conn
	down  bool
}

// NewLine asks budget, for each direction of each connection, after how many bytes to cut it.
func NewLine(t T, url string, budget func(toGateway bool) int64) *Line {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	l := &Line{URL: "ws://" + listener.Addr().String()}
	t.Cleanup(func() {
		listener.Close()
		l.SetDown(true)
	})
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			far, err := net.Dial("tcp", strings.TrimPrefix(url, "ws://"))
			l.mu.Lock()
			if err != nil {
				near.Close()
			} else if l.conns = append(l.conns, near, far); l.down {
				near.Close()
				far.Close()
			} else {
				go carry(far, near, budget(true))
				go carry(near, far, budget(false))
			}
			l.mu.Unlock()
		}
	}()
	return l
}

// Unlimited is the budget of a line that only SetDown cuts.
func Unlimited(bool) int64 { return 1 << 62 }

func carry(to, from net.Conn, budget int64) {
	// A direct copy splices through pooled pipes, which would look like leaked descriptors.
	_, _ = io.CopyN(struct{ io.Writer }{to}, from, budget)
	to.Close()
	from.Close()
}

// SetDown cuts every connection and refuses new ones, or lets them through again.
func (l *Line) SetDown(down bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.down = down; down {
		for _, conn := range l.conns {
			conn.Close()
		}
		l.conns = nil
	}
}
