package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"freegent/workspace"
)

const (
	lockPoll = 2 * time.Millisecond
	// handover is how long a gateway that is starting or stopping is waited for.
	handover = 30 * time.Second
)

var (
	// ErrNotRunning says that no gateway answers on the user's socket.
	ErrNotRunning = errors.New("no gateway is running")
	// ErrRunning says that one does.
	ErrRunning = errors.New("a gateway is already running: see `freegent gateway status`, or end it with `freegent gateway stop`")
)

// Home is the folder of a user's gateway. Sandboxed commands must be unable to read it.
type Home string

func (h Home) path(name string) string { return filepath.Join(string(h), name) }

// Socket is the path of the gateway's Unix socket.
func (h Home) Socket() string { return h.path("socket") }

// card is what a running gateway leaves in its home for its clients.
type card struct {
	Version int `json:"version"`
	// Key is the token for the socket. A weaker sandbox may be able to keep a
	// command from reading a file, and yet not from opening a socket.
	Key    string `json:"key"`
	Traits Traits `json:"traits"`
}

func (h Home) readCard() (c card, err error) {
	data, err := os.ReadFile(h.path("card.json"))
	if err == nil {
		err = json.Unmarshal(data, &c)
	}
	return c, err
}

func (h Home) writeCard(c card) error {
	data, err := encode(c)
	if err != nil {
		return err
	}
	return os.WriteFile(h.path("card.json"), data, 0o600)
}

// dial returns only a connection to a process of this same user.
func (h Home) dial(ctx context.Context) (conn net.Conn, err error) {
	if _, err := os.Lstat(h.Socket()); err != nil {
		return nil, ErrNotRunning
	}
	err = workspace.WithSocketPath(h.Socket(), func(path string) error {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", path)
		return err
	})
	if busy, ok := errors.AsType[*net.OpError](err); ok && busy.Timeout() {
		return nil, err
	} else if err != nil {
		return nil, ErrNotRunning
	}
	if !isOwn(conn) {
		conn.Close()
		return nil, fmt.Errorf("%w: %s is another user's", ErrNotRunning, h.Socket())
	}
	return conn, nil
}

// isOwn reports whether the other end of a Unix socket is a process of this same user.
func isOwn(conn net.Conn) bool {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return false
	}
	var user uint32
	var unknown error
	err = raw.Control(func(fd uintptr) { user, unknown = peerUser(int(fd)) })
	return err == nil && unknown == nil && int(user) == os.Geteuid()
}

// Find returns a client of the gateway that runs in this home, or ErrNotRunning.
// Where there is none it costs one system call.
func (h Home) Find(ctx context.Context) (*Client, error) {
	conn, err := h.dial(ctx)
	if err != nil {
		return nil, err
	}
	conn.Close()
	card, err := h.readCard()
	if err != nil {
		return nil, fmt.Errorf("cannot use the gateway on %s: %w", h.Socket(), err)
	}
	return newLocalClient(h, card), nil
}

// lock waits for one of the home's locks, unless a gateway turns out to be running.
func (h Home) lock(ctx context.Context, name string) (*flock.Flock, error) {
	if err := cmp.Or(os.MkdirAll(string(h), 0o700), os.Chmod(string(h), 0o700)); err != nil {
		return nil, fmt.Errorf("cannot make the gateway's folder: %w", err)
	}
	lock := flock.New(h.path(name))
	for start := time.Now(); time.Since(start) < handover; time.Sleep(lockPoll) {
		locked, err := lock.TryLock()
		if _, absent := h.Find(ctx); absent == nil {
			err = ErrRunning
		}
		if err = cmp.Or(err, context.Cause(ctx)); err != nil {
			lock.Close()
			return nil, err
		}
		if locked {
			return lock, nil
		}
	}
	return nil, fmt.Errorf("a gateway holds %s but does not answer: it may be stuck, or run on another machine that shares this folder", lock.Path())
}

// Ensure returns a client of the running gateway, after calling start if there
// is none. Of several callers at once, one calls it.
func (h Home) Ensure(ctx context.Context, start func() error) (*Client, error) {
	if client, err := h.Find(ctx); err == nil {
		return client, nil
	}
	lock, err := h.lock(ctx, "start.lock")
	if err == nil {
		defer lock.Close()
		err = start()
	}
	// It may have lost to a gateway that was started by hand.
	client, absent := h.Find(ctx)
	if absent != nil {
		return nil, cmp.Or(err, absent)
	}
	return client, nil
}
