package gateway

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/coder/websocket"
	"github.com/go-json-experiment/json"

	"freegent/app/protocol"
)

const (
	// upgradeTimeout does not cover opening the session, which may be long.
	upgradeTimeout = 10 * time.Second
	// On the network a client pings, and takes a long silence for a cut.
	pingEvery = 15 * time.Second
	silence   = 3 * pingEvery
	// handshakes is how often a first connection is tried.
	handshakes = 4
	firstPause = 100 * time.Millisecond
	maxPause   = 5 * time.Second
)

// Client is a protocol.Engine that runs in a gateway.
type Client struct {
	// Address is the socket's path, or the URL.
	Address string
	// Traits are those of a gateway on the Unix socket.
	Traits Traits

	local         bool
	url           string
	authorization string
	http          *http.Client
}

// Remote says how to reach a gateway on the network.
type Remote struct {
	URL string
	Credentials
	// Fingerprint pins the certificate, in place of the system's authorities.
	Fingerprint string
}

// NewClient checks the address, and makes no connection yet.
func NewClient(remote Remote) (*Client, error) {
	address, err := url.Parse(remote.URL)
	if err != nil || address.Hostname() == "" {
		address = &url.URL{}
	}
	secure := address.Scheme == "wss" || address.Scheme == "https"
	switch {
	case !secure && address.Scheme != "ws" && address.Scheme != "http":
		return nil, protocol.Usagef("the gateway's address (--url) must be like wss://HOST:PORT, with ws, wss, http or https")
	case address.User != nil:
		return nil, protocol.Usagef("the gateway's address (--url) can't hold credentials: use --token or --password")
	case (remote.Token == "") == (remote.Password == ""):
		return nil, protocol.Usagef("the gateway at %s needs either --token or --password", remote.URL)
	case remote.Fingerprint != "" && !secure:
		return nil, protocol.Usagef("--tls-fingerprint needs a wss or https address, and %s is not encrypted", remote.URL)
	}
	if err := remote.check(); err != nil {
		return nil, err
	}
	transport := &http.Transport{DialContext: dialWatched}
	if secure {
		// Without TLS a proxy would see the credentials.
		transport.Proxy = http.ProxyFromEnvironment
	}
	if remote.Fingerprint != "" {
		if transport.TLSClientConfig, err = pinned(remote.Fingerprint); err != nil {
			return nil, err
		}
	}
	return &Client{Address: remote.URL, url: remote.URL, authorization: remote.header(), http: httpClient(transport)}, nil
}

func newLocalClient(home Home, card card) *Client {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) { return home.dial(ctx) }
	return &Client{
		Address: home.Socket(), Traits: card.Traits, local: true, url: "http://localhost",
		authorization: Credentials{Token: card.Key}.header(), http: httpClient(&http.Transport{DialContext: dial}),
	}
}

// httpClient follows no redirect, which would take the credentials along.
func httpClient(transport *http.Transport) *http.Client {
	transport.MaxIdleConnsPerHost = -1
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: endlessTransport{transport}, CheckRedirect: stay, Timeout: upgradeTimeout}
}

// watchedConn fails once nothing has arrived for a long time.
type watchedConn struct{ net.Conn }

func dialWatched(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return watchedConn{conn}, nil
}

func (c watchedConn) Read(data []byte) (int, error) {
	if err := c.SetReadDeadline(time.Now().Add(silence)); err != nil {
		return 0, err
	}
	return c.Conn.Read(data)
}

// Local reports whether the gateway is on the Unix socket.
func (c *Client) Local() bool { return c.local }

// Connect implements protocol.Engine. An interactive connection over the
// network outlasts cuts. Any other ends at the first one.
func (c *Client) Connect(ctx context.Context, options protocol.Options) (protocol.Conn, error) {
	first := hello{Options: &options, Resumable: options.Interactive && !c.local}
	if c.local {
		first.Exact = &exactOptions{Workspace: []byte(options.Workspace), Config: []byte(options.Config)}
		for _, pair := range options.Environment {
			first.Exact.Environment = append(first.Exact.Environment, []byte(pair))
		}
	}
	options.Workspace, options.Config, options.Environment = "", "", nil
	if err := refuseOwnServer(options); err != nil && !c.local {
		return nil, err
	}
	for tries, pause := 1, firstPause; ; tries, pause = tries+1, 2*pause {
		socket, answer, err := c.greet(ctx, first)
		if err == nil {
			return newLink(c, first, socket, answer.Ticket), nil
		}
		if isFinal(err) || tries == handshakes || !sleep(ctx, pause) {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
	}
}

// isFinal tells a refusal from a failure that may pass.
func isFinal(err error) bool {
	_, refused := errors.AsType[*protocol.Error](err)
	return refused
}

func sleep(ctx context.Context, pause time.Duration) bool {
	select {
	case <-time.After(pause):
		return true
	case <-ctx.Done():
		return false
	}
}

// greet opens a WebSocket, and exchanges the first messages.
func (c *Client) greet(ctx context.Context, first hello) (_ *websocket.Conn, answer welcome, _ error) {
	//nolint:bodyclose // Dial closes it.
	socket, response, err := websocket.Dial(ctx, c.url, &websocket.DialOptions{
		HTTPClient: c.http, Subprotocols: []string{subprotocol}, HTTPHeader: http.Header{"Authorization": {c.authorization}},
	})
	if err != nil {
		return nil, answer, c.explain(response, err)
	}
	socket.SetReadLimit(maxPiece)
	var data []byte
	if err = write(ctx, socket, first); err == nil {
		_, data, err = socket.Read(ctx)
	}
	if err == nil {
		err = json.Unmarshal(data, &answer)
	}
	switch {
	case err != nil:
		err = fmt.Errorf("the gateway at %s broke off the handshake: %w", c.Address, err)
	case answer.Error != nil:
		err = answer.Error
	case answer.Ticket == "":
		err = protocol.Usagef("%s is not a freegent gateway", c.Address)
	default:
		return socket, answer, nil
	}
	hangUp(socket)
	return nil, answer, err
}

// hangUp closes without a handshake. It fails only if that has been done.
func hangUp(socket *websocket.Conn) { _ = socket.CloseNow() }

func write(ctx context.Context, socket *websocket.Conn, message any) error {
	data, err := encode(message)
	if err != nil {
		return err
	}
	return socket.Write(ctx, websocket.MessageText, data)
}

// explain says why a request failed, and what to do.
func (c *Client) explain(response *http.Response, err error) error {
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		return refusal
	}
	if unknown, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return protocol.Usagef("cannot trust the gateway at %s (%v): pass the --tls-fingerprint that it printed at its start", c.Address, unknown.Err)
	}
	if response == nil {
		if inner, ok := errors.AsType[*url.Error](err); ok {
			err = inner.Err
		}
		return fmt.Errorf("cannot reach the gateway at %s: %w. Check that it runs, or pass --local", c.Address, err)
	}
	reason := response.Status
	if response.Body != nil && strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<10))
		reason = cmp.Or(strings.TrimSpace(string(body)), reason)
	}
	err = fmt.Errorf("the gateway at %s refused the connection: %s", c.Address, reason)
	if response.StatusCode == http.StatusTooManyRequests || response.StatusCode >= http.StatusInternalServerError {
		return err
	}
	return protocol.Usagef("%v", err)
}
