package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"freegent/workspace"
)

// goodbyeTime is how long a server gets for each step of leaving by itself.
const goodbyeTime = 300 * time.Millisecond

var variable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{(\w+)(:-[^}]*)?\}`) })

func (s *server) dial() (link, error) {
	config, err := s.hub.expand(s.config)
	switch {
	case err != nil:
		return nil, err
	case (config.Command == "") == (config.URL == ""):
		return nil, errors.New("needs either a command or a url")
	case config.URL != "":
		return newRemote(config)
	}
	return startProcess(config, s.hub.options)
}

// expand fills in ${NAME} and ${NAME:-default}.
func (h *Hub) expand(config Server) (Server, error) {
	var missing error
	learn := func(name, value string) string {
		if h.options.Secrets != nil {
			h.options.Secrets.AddVariable(name, value)
		}
		return value
	}
	fill := func(text string) string {
		return variable().ReplaceAllStringFunc(text, func(reference string) string {
			name, fallback, optional := strings.Cut(reference[2:len(reference)-1], ":-")
			if value := workspace.Getenv(h.options.Env, name); value != "" {
				return learn(name, value)
			} else if !optional {
				missing = fmt.Errorf("needs the variable %s, which is not set", name)
			}
			return fallback
		})
	}
	fillAll := func(table map[string]string) map[string]string {
		filled := map[string]string{}
		for name, value := range table {
			filled[name] = learn(name, fill(value))
		}
		return filled
	}
	filled := Server{Name: config.Name, Command: config.Command, Env: fillAll(config.Env), URL: learn("url", fill(config.URL)), Headers: fillAll(config.Headers)}
	for _, arg := range config.Args {
		filled.Args = append(filled.Args, fill(arg))
	}
	return filled, missing
}

// remote is a link over Streamable HTTP.
type remote struct {
	address *url.URL
	headers map[string]string
	next    *http.Transport
	life    context.Context
	end     context.CancelFunc
}

func newRemote(config Server) (link, error) {
	address, err := url.Parse(config.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "" {
		return nil, errors.New("its url must start with http:// or https:// and a host")
	}
	r := &remote{address: address, headers: config.Headers, next: http.DefaultTransport.(*http.Transport).Clone()}
	r.life, r.end = context.WithCancel(context.Background())
	return r, nil
}

func (r *remote) transport() sdk.Transport {
	return &sdk.StreamableClientTransport{Endpoint: r.address.String(), HTTPClient: &http.Client{Transport: r}, MaxEventSize: maxMessage}
}

// RoundTrip adds the headers, and follows no redirect to a server that the user did not name.
func (r *remote) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Host != r.address.Host || request.URL.Scheme != r.address.Scheme {
		return nil, fmt.Errorf("redirected to %s://%s: if that is right, put it in the url", request.URL.Scheme, request.URL.Host)
	}
	ctx, cancel := context.WithCancel(request.Context())
	unlink := context.AfterFunc(r.life, cancel)
	request = request.Clone(ctx)
	for name, value := range r.headers {
		request.Header.Set(name, value)
	}
	release := func() { unlink(); cancel() }
	response, err := r.next.RoundTrip(request)
	if err != nil {
		release()
		return nil, err
	}
	response.Body = releasingBody{response.Body, release}
	return response, nil
}

func (r *remote) close() error {
	r.end()
	r.next.CloseIdleConnections()
	return nil
}

type releasingBody struct {
	io.ReadCloser
	release func()
}

func (b releasingBody) Close() error {
	defer b.release()
	return b.ReadCloser.Close()
}
