package gateway

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"freegent/app/protocol"
)

// door is one listener, with the clients that came in by it.
type door struct {
	server      *Server
	engine      protocol.Engine
	credentials Credentials
	// local is set for the Unix socket.
	local  bool
	tls    *tls.Config
	http   *http.Server
	logins logins
	// life ends when the server is closed.
	life context.Context
	end  context.CancelFunc

	mu sync.Mutex
	// relays holds nil for a ticket whose session is still being opened.
	relays map[string]*relay
}

type connKey struct{}

// socket is a WebSocket with the connection under it, which can always be cut at once.
type socket struct {
	*websocket.Conn
	raw net.Conn
}

func (s *socket) cut() {
	if secure, ok := s.raw.(*tls.Conn); ok {
		secure.NetConn().Close()
	}
	s.raw.Close()
}

func (s *socket) closeWith(code websocket.StatusCode, reason string) {
	const maxReason = 123
	defer time.AfterFunc(farewell, s.cut).Stop()
	s.Close(code, strings.ToValidUTF8(reason[:min(len(reason), maxReason)], ""))
}

func (d *door) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	raw := r.Context().Value(connKey{}).(net.Conn)
	if !d.admit(w, r, raw) || d.local && d.server.control(w, r) {
		return
	}
	offered := strings.Fields(strings.ReplaceAll(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","), ",", " "))
	if !slices.Contains(offered, subprotocol) {
		http.Error(w, fmt.Sprintf("it is freegent %s and speaks %s, which this client does not: use the same release on both sides", protocol.Release, subprotocol), http.StatusUpgradeRequired)
		return
	}
	if !d.server.enter() {
		http.Error(w, "it is stopping", http.StatusServiceUnavailable)
		return
	}
	conn, err := websocket.Accept(endlessWriter{w}, r, &websocket.AcceptOptions{Subprotocols: []string{subprotocol}})
	if err != nil {
		d.server.workers.Done()
		return
	}
	conn.SetReadLimit(maxRequest)
	go func() {
		defer d.server.workers.Done()
		d.converse(&socket{conn, raw})
	}()
}

// admit answers a request that may not come in.
func (d *door) admit(w http.ResponseWriter, r *http.Request, raw net.Conn) bool {
	// Not even this host's own: a page can have its name point at the gateway.
	if _, fromPage := r.Header["Origin"]; fromPage || r.Header.Get("Sec-Fetch-Site") != "" {
		http.Error(w, "browsers are not served", http.StatusForbidden)
		return false
	}
	admitted, wait := d.credentials.admit(r), time.Duration(0)
	if d.local {
		admitted = admitted && isOwn(raw)
	} else if r.Header.Get("Authorization") != "" {
		wait = d.logins.attempt(r.RemoteAddr, admitted, time.Now())
	}
	switch {
	case wait > 0:
		seconds := strconv.Itoa(int((wait + time.Second - 1) / time.Second))
		w.Header().Set("Retry-After", seconds)
		http.Error(w, "too many log-ins from this address have failed: try again in "+seconds+" s", http.StatusTooManyRequests)
	case !admitted:
		d.server.log.Warn("a log-in to the gateway failed", "from", r.RemoteAddr)
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "the --token or --password is missing or wrong", http.StatusUnauthorized)
	}
	return admitted && wait == 0
}

// converse reads from a client until its socket ends.
func (d *door) converse(s *socket) {
	defer hangUp(s.Conn)
	ctx, cancel := context.WithTimeout(d.life, upgradeTimeout)
	defer cancel()
	_, data, err := s.Read(ctx)
	if cancel(); err != nil {
		return
	}
	var first hello
	var r *relay
	if err = decodeStrictly(data, &first); err == nil {
		r, err = d.find(first)
	}
	if err == nil {
		err = r.attach(s, first.Received)
	}
	if err != nil {
		defer time.AfterFunc(farewell, s.cut).Stop()
		if write(context.Background(), s.Conn, welcome{Error: withKind(err)}) == nil {
			s.closeWith(websocket.StatusNormalClosure, "")
		}
		return
	}
	r.detach(s, r.listen(s))
}

var errForgotten = &protocol.Error{Kind: errorForgotten, Message: "the gateway no longer has this client's place: open the session again"}

// find returns the relay that a hello resumes, or a new one.
func (d *door) find(first hello) (*relay, error) {
	if first.Resume == "" {
		return d.open(first)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if r := d.relays[first.Resume]; r != nil {
		return r, nil
	}
	return nil, errForgotten
}

func (d *door) open(first hello) (*relay, error) {
	if first.Options == nil || first.Received != 0 {
		return nil, protocol.Usagef("the first message needs either options or resume")
	}
	options := *first.Options
	if exact := first.Exact; exact != nil {
		options.Workspace, options.Config, options.Environment = string(exact.Workspace), string(exact.Config), nil
		for _, pair := range exact.Environment {
			options.Environment = append(options.Environment, string(pair))
		}
	}
	if d.local && (!filepath.IsAbs(options.Workspace) || options.Config != "" && !filepath.IsAbs(options.Config)) {
		return nil, protocol.Usagef("the workspace and the configuration file need absolute paths, since the gateway has a folder of its own")
	}
	ticket := rand.Text()
	if err := d.reserve(ticket); err != nil {
		return nil, err
	}
	conn, err := d.engine.Connect(d.life, options)
	if err != nil {
		d.forget(ticket)
		return nil, err
	}
	r := newRelay(d.life, conn, ticket)
	if first.Resumable {
		r.linger = d.server.linger
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.relays[ticket] = r
	d.server.workers.Go(func() { r.run(func() { d.forget(ticket) }) })
	return r, nil
}

func (d *door) reserve(ticket string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.relays) >= maxClients {
		return errors.New("the gateway has its limit of " + strconv.Itoa(maxClients) + " clients: close one, or try later")
	}
	d.relays[ticket] = nil
	return nil
}

func (d *door) forget(ticket string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.relays, ticket)
}

func (d *door) clients() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.relays)
}
