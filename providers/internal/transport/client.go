// Package transport carries every model format over HTTP: it sends requests,
// splits streams into events, watches for stalls, and tells failures by kind.
package transport

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"freegent/providers/wire"
)

const (
	connectTimeout = 15 * time.Second
	// maxResponse is several times the stream of the longest reply that any model gives.
	maxResponse  = 128 << 20
	maxErrorBody = 64 << 10
)

// shared holds the connections of all clients, so that they outlast a step and a change of model.
var shared = sync.OnceValue(func() *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
			TLSHandshakeTimeout: connectTimeout,
			ForceAttemptHTTP2:   true,
			IdleConnTimeout:     90 * time.Second,
			MaxIdleConnsPerHost: 16,
			// Without pings, a retry would go on the same dead connection, as after a laptop's sleep.
			HTTP2: &http.HTTP2Config{SendPingTimeout: time.Minute},
			// A compressing proxy holds deltas back until its buffer is full.
			DisableCompression: true,
			WriteBufferSize:    32 << 10,
		},
		CheckRedirect: stayOnServer,
	}
})

// stayOnServer follows no redirect that would take the key or the user's code elsewhere.
func stayOnServer(next *http.Request, earlier []*http.Request) error {
	first := earlier[0]
	if len(earlier) > 5 || next.Method != first.Method || next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host {
		return http.ErrUseLastResponse
	}
	return nil
}

// Client talks to one endpoint.
type Client struct {
	Endpoint wire.Endpoint
	// Header holds the format's own headers, the key among them.
	Header map[string]string
	// Rooted is set where paths start at the server's root, so that a final /v1 of the URL is left out.
	Rooted bool
}

// Bearer returns a client that sends the key, if there is one, as a bearer token.
func Bearer(endpoint wire.Endpoint) Client {
	client := Client{Endpoint: endpoint}
	if endpoint.Key != "" {
		client.Header = map[string]string{"Authorization": "Bearer " + endpoint.Key}
	}
	return client
}

// Fetch returns the JSON at a path. With a body it posts.
func (c Client) Fetch(ctx context.Context, path string, body []byte) (document gjson.Result, err error) {
	err = c.exchange(ctx, path, body, func(response *http.Response, _ *watchdog) error {
		text, err := io.ReadAll(io.LimitReader(response.Body, maxResponse))
		if err != nil {
			return err
		}
		if !ValidJSON(string(text)) {
			return c.Fail(wire.Refused, "the answer is not JSON; check the address")
		}
		document = gjson.ParseBytes(text)
		return nil
	})
	return document, err
}

// exchange sends a request and lets read have a successful response. Its
// error is the context's or a *wire.Error.
func (c Client) exchange(ctx context.Context, path string, body []byte, read func(*http.Response, *watchdog) error) error {
	watched, dog := watch(ctx, cmp.Or(c.Endpoint.Stall, wire.DefaultStall))
	defer dog.close()
	request, err := c.newRequest(watched, path, body)
	if err != nil {
		return err
	}
	response, err := shared().Do(request)
	if err == nil {
		defer response.Body.Close()
		response.Body = dog.guard(response.Body)
		if response.StatusCode/100 == 2 {
			err = read(response, dog)
		} else {
			text, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBody))
			err = c.Failure(response.StatusCode, response.Header, string(text))
		}
	}
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if failure, ok := errors.AsType[*wire.Error](err); ok {
		return failure
	}
	if watched.Err() != nil {
		return c.Fail(wire.Outage, fmt.Sprintf("the reply stalled for %v", dog.limit))
	}
	return c.connectionFailure(request.URL, err, dog.connected.Load())
}

func (c Client) newRequest(ctx context.Context, path string, body []byte) (*http.Request, error) {
	address, err := url.Parse(c.Endpoint.URL)
	if err != nil || address.Host == "" || (address.Scheme != "http" && address.Scheme != "https") {
		return nil, c.Fail(wire.Refused, "the address is not a URL that starts with http:// or https://")
	}
	address.Path = strings.TrimRight(address.Path, "/")
	// People paste the whole address of a request where its base is meant.
	for _, whole := range []string{"/chat/completions", "/responses", "/messages", "/api/chat"} {
		address.Path = strings.TrimSuffix(address.Path, whole)
	}
	if c.Rooted {
		address.Path = strings.TrimSuffix(address.Path, "/v1")
	}
	path, query, _ := strings.Cut(path, "?")
	address.Path += path
	address.RawQuery = strings.Trim(address.RawQuery+"&"+query, "&")

	method := http.MethodGet
	if body != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(ctx, method, address.String(), bytes.NewReader(body))
	if err != nil {
		return nil, c.Fail(wire.Refused, "the address is not a valid URL")
	}
	if strings.ContainsFunc(c.Endpoint.Key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return nil, c.Fail(wire.Auth, "the key holds a line break or another character that no key has; copy it again")
	}
	request.Header.Set("User-Agent", "freegent")
	request.Header.Set("Content-Type", "application/json")
	for _, headers := range []map[string]string{c.Header, c.Endpoint.Headers} {
		for name, value := range headers {
			request.Header.Set(name, value)
		}
	}
	return request, nil
}

func (c Client) connectionFailure(address *url.URL, err error, connected bool) error {
	// The outer errors repeat the URL, which may hold a password.
	if outer, ok := errors.AsType[*url.Error](err); ok {
		err = outer.Err
	}
	if outer, ok := errors.AsType[*net.OpError](err); ok && outer.Op != "proxyconnect" {
		err = outer.Err
	}
	if !connected {
		return c.Fail(wire.Unreachable, fmt.Sprintf("cannot reach %s://%s: %v", address.Scheme, address.Host, err))
	}
	return c.Fail(wire.Outage, fmt.Sprintf("the connection broke: %v", err))
}
