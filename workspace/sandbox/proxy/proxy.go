// Package proxy carries commands' connections: an HTTP proxy that asks before
// each host, and relays for single ports. It does not look inside TLS.
package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/netip"
	"strings"

	"freegent/workspace/policy"
)

// Rules are what a Proxy goes by.
type Rules struct {
	// Allow returns nil if a host or a local port may be reached. It may take its time.
	Allow func(ctx context.Context, kind policy.Kind, target string) error
	// Getenv finds the user's own proxy, if they have one.
	Getenv func(name string) string
}

// Proxy serves plain HTTP and CONNECT.
type Proxy struct {
	route
	server *http.Server
	plain  *httputil.ReverseProxy
	life   context.Context
	end    context.CancelFunc
}

// Serve serves until Close.
func Serve(listener net.Listener, rules Rules) *Proxy {
	p := &Proxy{route: newRoute(rules)}
	p.life, p.end = context.WithCancel(context.Background())
	silent := log.New(io.Discard, "", 0)
	p.plain = &httputil.ReverseProxy{
		// The query is put back as it came, since ReverseProxy drops what it cannot parse.
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		// Without keep-alive each request is dialled, and so checked, anew.
		Transport:     &http.Transport{Proxy: p.upstreamFor, DialContext: p.dial, DisableKeepAlives: true, DisableCompression: true},
		FlushInterval: -1,
		ErrorLog:      silent,
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { fail(w, err) },
	}
	p.server = &http.Server{Handler: http.HandlerFunc(p.handle), ErrorLog: silent}
	go func() { _ = p.server.Serve(listener) }()
	return p
}

// Close also ends the connections.
func (p *Proxy) Close() {
	p.end()
	p.server.Close()
}

func (p *Proxy) handle(w http.ResponseWriter, r *http.Request) {
	host := strings.TrimSuffix(strings.ToLower(r.URL.Hostname()), ".")
	if !validHost(host) {
		http.Error(w, "freegent: this is a proxy, and the request names no valid host", http.StatusBadRequest)
		return
	}
	ctx, err := p.admit(r.Context(), host)
	switch {
	case err != nil:
		fail(w, err)
	case r.Method == http.MethodConnect:
		p.tunnel(ctx, w, r.URL.Host)
	default:
		p.plain.ServeHTTP(w, r.WithContext(ctx))
	}
}

// validHost keeps what the user is asked about to plain ASCII.
func validHost(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Zone() == ""
	}
	return host != "" && len(host) <= 253 && strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
}

func (p *Proxy) tunnel(ctx context.Context, w http.ResponseWriter, address string) {
	server, err := p.connect(ctx, address)
	if err != nil {
		fail(w, err)
		return
	}
	defer server.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err != nil {
		return
	}
	if _, err := io.CopyN(server, buffered, int64(buffered.Reader.Buffered())); err == nil {
		join(p.life, client, server)
	}
}

func fail(w http.ResponseWriter, err error) {
	status := http.StatusBadGateway
	if denied, ok := errors.AsType[*policy.Denied](err); ok {
		status, err = http.StatusForbidden, denied
	}
	http.Error(w, fmt.Sprint("freegent: ", err), status)
}
