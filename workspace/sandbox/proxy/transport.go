package proxy

import (
	"errors"
	"net/http"
	"net/netip"
	"strings"
)

// Transport makes freegent's own requests by the rules that commands' obey. It
// also asks before a name leads into a private network, since the addresses
// that it is given come from web pages.
func Transport(rules Rules) http.RoundTripper {
	r := newRoute(rules)
	r.publicOnly = true
	// Without keep-alive each request is dialled, and so checked, anew.
	return transport{r, &http.Transport{Proxy: r.upstreamFor, DialContext: r.dial, DisableKeepAlives: true, ForceAttemptHTTP2: true, MaxResponseHeaderBytes: 1 << 20}}
}

type transport struct {
	route
	inner *http.Transport
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	host := strings.TrimSuffix(strings.ToLower(request.URL.Hostname()), ".")
	if !validHost(host) {
		return nil, errors.New("the host is not a valid name in ASCII")
	}
	ctx, err := t.admit(request.Context(), host)
	if err != nil {
		return nil, err
	}
	return t.inner.RoundTrip(request.WithContext(ctx))
}

// isPrivate includes the range that carriers and VPNs share.
func isPrivate(address netip.Addr) bool {
	return address.IsPrivate() || netip.MustParsePrefix("100.64.0.0/10").Contains(address)
}
