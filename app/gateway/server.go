package gateway

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/net/netutil"

	"freegent/app/protocol"
	"freegent/workspace"
)

// defaultLinger is how long a client on the network can be away and still find its place.
const defaultLinger = 10 * time.Minute

// Server serves engines on a user's Unix socket, and on the network.
type Server struct {
	home Home
	log  *slog.Logger
	lock *flock.Flock
	// stopping is closed when the server is asked to stop, or can't go on.
	stopping chan struct{}
	stop     func()
	linger   time.Duration
	// workers counts every goroutine that may use an engine.
	workers sync.WaitGroup

	mu     sync.Mutex
	doors  []*door
	status Status
	closed bool
}

// Listen claims a home, and serves engine on its socket. It returns ErrRunning
// if another gateway does. The caller calls Close, ends the engine, and then calls Release.
func Listen(ctx context.Context, home Home, engine protocol.Engine, traits Traits, log *slog.Logger) (*Server, error) {
	lock, err := home.lock(ctx, "lock")
	if err != nil {
		return nil, err
	}
	s := &Server{home: home, log: log, lock: lock, stopping: make(chan struct{}), linger: defaultLinger}
	s.stop = sync.OnceFunc(func() { close(s.stopping) })
	s.status = Status{Pid: os.Getpid(), Release: protocol.Release, Started: time.Now(), Socket: home.Socket()}
	key := rand.Text()
	if err := home.writeCard(card{Version: 1, Key: key, Traits: traits}); err != nil {
		s.Release()
		return nil, err
	}
	listener, err := listenOnSocket(home)
	if err != nil {
		s.Release()
		return nil, fmt.Errorf("cannot open the gateway's socket %s: %w", home.Socket(), err)
	}
	s.serve(&door{engine: engine, credentials: Credentials{Token: key}, local: true}, listener)
	return s, nil
}

func listenOnSocket(home Home) (listener *net.UnixListener, _ error) {
	// With the lock held, whatever is there was left by a gateway that died.
	os.Remove(home.Socket())
	err := workspace.WithSocketPath(home.Socket(), func(path string) (err error) {
		listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
		return err
	})
	if err != nil {
		return nil, err
	}
	listener.SetUnlinkOnClose(false)
	if err := os.Chmod(home.Socket(), 0o600); err != nil {
		listener.Close()
		return nil, err
	}
	return listener, nil
}

// Network says what to serve on the network, and to whom.
type Network struct {
	// Address is HOST:PORT.
	Address string
	// Engine is Confined, unless the network's clients are trusted as the user is.
	Engine      protocol.Engine
	Credentials Credentials
	// Certificate is called if TLS is needed: off loopback unless Insecure is set, and with TLS.
	Certificate   func() (tls.Certificate, error)
	TLS, Insecure bool
}

// ListenNetwork adds a listener, whose address and fingerprint Status then has.
func (s *Server) ListenNetwork(network Network) error {
	if network.Credentials == (Credentials{}) {
		return protocol.Usagef("--listen needs --token or --password")
	}
	if err := network.Credentials.check(); err != nil {
		return err
	}
	if _, _, err := net.SplitHostPort(network.Address); err != nil {
		return protocol.Usagef("--listen takes HOST:PORT, such as 127.0.0.1:7433, not %q", network.Address)
	}
	listener, err := net.Listen("tcp", network.Address)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	// The address that was bound counts, whatever name led to it.
	address, scheme, fingerprint := listener.Addr().(*net.TCPAddr), "ws", ""
	d := &door{engine: network.Engine, credentials: network.Credentials}
	if needsTLS(address.IP, network) {
		certificate, err := network.Certificate()
		if err != nil {
			listener.Close()
			return err
		}
		d.tls = &tls.Config{Certificates: []tls.Certificate{certificate}}
		scheme, fingerprint = "wss", Fingerprint(certificate)
	}
	s.mu.Lock()
	s.status.URL, s.status.Fingerprint = scheme+"://"+address.String(), fingerprint
	s.mu.Unlock()
	s.serve(d, listener)
	return nil
}

func needsTLS(bound net.IP, network Network) bool {
	return network.TLS || !bound.IsLoopback() && !network.Insecure
}

func (s *Server) serve(d *door, listener net.Listener) {
	if !d.local {
		// There is room beyond maxClients, so that those over it hear why.
		listener = netutil.LimitListener(listener, 2*maxClients)
	}
	if d.tls != nil {
		listener = tls.NewListener(listener, d.tls)
	}
	d.server, d.relays = s, map[string]*relay{}
	d.life, d.end = context.WithCancel(context.Background())
	d.http = &http.Server{
		Handler: d, ReadTimeout: upgradeTimeout, MaxHeaderBytes: 16 << 10,
		ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelDebug),
		ConnContext: func(ctx context.Context, conn net.Conn) context.Context {
			return context.WithValue(ctx, connKey{}, conn)
		},
	}
	d.http.SetKeepAlivesEnabled(false)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.doors = append(s.doors, d)
	s.workers.Go(func() {
		if err := d.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.log.Error("the gateway can't go on listening", "error", err)
			s.stop()
		}
	})
}

// enter counts a goroutine in as a worker, unless the server has been closed.
func (s *Server) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.closed {
		s.workers.Add(1)
	}
	return !s.closed
}

// Stopping is closed when a client has asked the server to stop.
func (s *Server) Stopping() <-chan struct{} { return s.stopping }

// Close tells every client that the gateway is stopping, and returns once no
// engine is in use. A client that does not listen is waited for only briefly.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	doors := s.doors
	s.mu.Unlock()
	for _, d := range doors {
		d.http.Close()
		d.end()
	}
	s.workers.Wait()
}

// Release gives the home up, for another gateway to start in.
func (s *Server) Release() {
	if err := cmp.Or(os.Remove(s.home.Socket()), os.Remove(s.home.path("card.json")), s.lock.Close()); err != nil {
		s.log.Warn("cannot clear the gateway's folder", "error", err)
	}
}
