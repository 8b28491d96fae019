package proxy

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"

	"freegent/workspace/policy"
)

const dialTimeout = 30 * time.Second

// route is the way from an allowed host's name to a connection.
type route struct {
	rules Rules
	// upstream gives the user's own proxy for an address, or nil.
	upstream func(*url.URL) (*url.URL, error)
	// publicOnly also asks before a name leads into a private network.
	publicOnly bool
}

func newRoute(rules Rules) route {
	get := func(name string) string { return cmp.Or(rules.Getenv(name), rules.Getenv(strings.ToLower(name))) }
	settings := httpproxy.Config{HTTPProxy: get("HTTP_PROXY"), HTTPSProxy: get("HTTPS_PROXY"), NoProxy: get("NO_PROXY")}
	return route{rules: rules, upstream: settings.ProxyFunc()}
}

type hostKey struct{}

// admit asks about a host before its name is looked up, since a name can carry
// data. Loopback is asked about by port, once the address is known.
func (r route) admit(ctx context.Context, host string) (context.Context, error) {
	if address, _ := netip.ParseAddr(host); host != "localhost" && !isLocal(address) {
		if err := r.rules.Allow(ctx, policy.Host, host); err != nil {
			return nil, err
		}
	}
	return context.WithValue(ctx, hostKey{}, host), nil
}

func isLocal(address netip.Addr) bool {
	return address.Unmap().IsLoopback() || address.Unmap().IsUnspecified()
}

func (r route) upstreamFor(request *http.Request) (*url.URL, error) { return r.upstream(request.URL) }

// dial checks each address that the admitted host turns out to have: a yes to
// a name is no yes to the user's own services, or to a cloud's metadata.
func (r route) dial(ctx context.Context, network, address string) (net.Conn, error) {
	admitted, _ := ctx.Value(hostKey{}).(string)
	host, _, _ := net.SplitHostPort(address)
	dialer := net.Dialer{}
	// The only other host that is ever dialled is the user's own proxy.
	if strings.EqualFold(strings.TrimSuffix(host, "."), admitted) {
		dialer.Control = func(_, resolved string, _ syscall.RawConn) error {
			return r.checkAddress(ctx, admitted, netip.MustParseAddrPort(resolved))
		}
	}
	if admitted != "localhost" && net.ParseIP(admitted) == nil {
		dialer.Timeout = dialTimeout // For the others the time may be the user's.
	}
	return dialer.DialContext(ctx, network, address)
}

func (r route) checkAddress(ctx context.Context, admitted string, resolved netip.AddrPort) error {
	switch address := resolved.Addr().Unmap(); {
	case isLocal(address):
		return r.rules.Allow(ctx, policy.Port, strconv.Itoa(int(resolved.Port())))
	case (address.IsLinkLocalUnicast() || r.publicOnly && isPrivate(address)) && address.String() != admitted:
		return r.rules.Allow(ctx, policy.Host, address.String())
	}
	return nil
}

// connect opens a tunnel, through the user's own proxy if they have one.
func (r route) connect(ctx context.Context, address string) (net.Conn, error) {
	upstream, err := r.upstream(&url.URL{Scheme: "https", Host: address})
	if err != nil {
		return nil, err
	} else if upstream == nil {
		return r.dial(ctx, "tcp", address)
	}
	var conn net.Conn
	dialer := &net.Dialer{Timeout: dialTimeout}
	switch upstream.Scheme {
	case "http":
		conn, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), "80")))
	case "https":
		conn, err = (&tls.Dialer{NetDialer: dialer}).DialContext(ctx, "tcp", net.JoinHostPort(upstream.Hostname(), cmp.Or(upstream.Port(), "443")))
	default:
		err = fmt.Errorf("HTTPS_PROXY is a %s proxy, and only http and https ones can be used from the sandbox", upstream.Scheme)
	}
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if err := requestTunnel(conn, address, upstream.User); err != nil {
		conn.Close()
		return nil, fmt.Errorf("the user's proxy %s: %w", upstream.Host, err)
	}
	return conn, nil
}

func requestTunnel(conn net.Conn, address string, user *url.Userinfo) error {
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return err
	}
	response, err := http.ReadResponse(bufio.NewReader(byteByByte{conn}), request) //nolint:bodyclose // The body is the tunnel.
	if err == nil && response.StatusCode/100 != 2 {
		return fmt.Errorf("it answered %s", response.Status)
	}
	return err
}

// byteByByte keeps a buffer from taking what follows the header.
type byteByByte struct{ net.Conn }

func (r byteByByte) Read(p []byte) (int, error) { return r.Conn.Read(p[:1]) }
