package proxy

import (
	"context"
	"errors"
	"io"
	"net"
	"time"
)

// Relay joins each connection to a listener with one that it dials.
type Relay struct {
	listener net.Listener
	stop     context.CancelFunc
}

// NewRelay serves until Close.
func NewRelay(listener net.Listener, dial func(context.Context) (net.Conn, error)) *Relay {
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for {
			client, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			} else if err != nil {
				time.Sleep(50 * time.Millisecond) // Out of descriptors, for now.
				continue
			}
			go func() {
				defer client.Close()
				if server, err := dial(ctx); err == nil {
					defer server.Close()
					join(ctx, client, server)
				}
			}()
		}
	}()
	return &Relay{listener, stop}
}

// Port is the one that it listens on.
func (r *Relay) Port() int { return r.listener.Addr().(*net.TCPAddr).Port }

// Close frees the port. Connections get a moment to finish, as a server's last
// reply may still be on its way.
func (r *Relay) Close() {
	r.listener.Close()
	r.stop()
}

// join copies both ways until both have ended, passing on a half close.
func join(ctx context.Context, a, b net.Conn) {
	defer context.AfterFunc(ctx, func() {
		deadline := time.Now().Add(time.Second)
		_, _ = a.SetDeadline(deadline), b.SetDeadline(deadline)
	})()
	pass := func(to, from net.Conn) {
		_, err := io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); err != nil || !ok || half.CloseWrite() != nil {
			to.Close()
		}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		pass(a, b)
	}()
	pass(b, a)
	<-done
}
