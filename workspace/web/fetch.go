// Package web is the fetch tool: requests to the hosts that the user allows,
// and their answers as text to read.
package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"freegent/workspace/policy"
	"freegent/workspace/sandbox/proxy"
	"freegent/workspace/tools"
)

const (
	maxBody      = 10 << 20
	maxRedirects = 10
	timeLimit    = 60 * time.Second
)

// Policy decides which hosts and local ports may be reached.
type Policy interface {
	Granted(policy.Request) bool
	Allow(context.Context, policy.Request) error
	ReadOnly() bool
	Getenv(name string) string
}

// Fetcher makes one session's requests.
type Fetcher struct {
	Policy Policy
	// OwnServer reports whether a local port leads to one of the session's commands, and so needs no yes.
	OwnServer func(port int) bool
	// Runner has the masker, and keeps the rest of a long page.
	Runner *tools.Runner
	// Secret returns a value for {{secret:NAME}}, if it may go to that address.
	// The Runner masks the value from then on.
	Secret    func(name string, to *url.URL) (string, error)
	UserAgent string

	// timeLimit, if set, replaces the usual one.
	timeLimit time.Duration
}

type arguments struct {
	URL, Method, Headers, Body string
}

// Tool returns fetch. It is not ReadOnly, since a request may change things.
func (f Fetcher) Tool() tools.Tool {
	return tools.Tool{
		Name:        "fetch",
		Description: "Get a URL as readable text, or call an HTTP API.",
		Schema: json.RawMessage(`{"type":"object","properties":{"url":{"type":"string"},"method":{"type":"string"},` +
			`"headers":{"type":"string","description":"` + tools.HoldsJSON + `"},"body":{"type":"string"}},"required":["url"]}`),
		Subject: subject,
		Run:     tools.WithArguments(f.fetch),
	}
}

func subject(raw json.RawMessage) string {
	method, address := tools.SubjectOf("method")(raw), tools.SubjectOf("url")(raw)
	if method == "" || method == http.MethodGet {
		return address
	}
	return method + " " + address
}

func (f Fetcher) fetch(ctx context.Context, _ tools.Call, args arguments) (tools.Result, error) {
	request, err := newRequest(args)
	if err != nil {
		return tools.Result{}, err
	}
	if f.Policy.ReadOnly() && request.method != http.MethodGet && request.method != http.MethodHead {
		return tools.Result{}, fmt.Errorf("this session is read-only, so it may use GET and HEAD, not %s", request.method)
	}
	if err := request.fill(f.Secret); err != nil {
		return tools.Result{}, fmt.Errorf("nothing was sent: %w", err)
	}
	v := f.newVisit(request)
	for redirects := 0; ; redirects++ {
		reply, err := v.send(ctx, request)
		if err != nil {
			return tools.Result{}, err
		}
		reply.redirected = redirects > 0
		location := reply.header.Get("Location")
		if location == "" || reply.code/100 != 3 || reply.code == http.StatusNotModified {
			return f.present(reply), nil
		}
		if redirects == maxRedirects {
			return tools.Result{}, fmt.Errorf("gave up after %d redirects, the last to %s", maxRedirects, location)
		}
		if err := f.follow(request, reply.code, location); err != nil {
			text := fmt.Sprintf("%s, to %s\nThe redirect was not followed: %v.", reply.status, location, err)
			return tools.Result{Text: text, Shown: text}, nil
		}
	}
}

// follow turns the request into the one that a redirect asks for.
func (f Fetcher) follow(r *request, code int, location string) error {
	target, err := r.address.Parse(location)
	if err != nil || !isWeb(target) {
		return errors.New("that is no http or https address")
	}
	if !sameOrigin(target, r.address) && f.Runner.Secrets.Mask(location) != location {
		return errors.New("it would take a secret to another host")
	}
	for _, name := range r.secrets {
		if _, err := f.Secret(name, target); err != nil {
			return fmt.Errorf("%w. Fetch that address without the secret if you need it", err)
		}
	}
	r.redirect(code, target)
	return nil
}

// visit is one call's requests. A yes, even "once", holds for all of them.
type visit struct {
	Fetcher
	client *http.Client
	// purpose is what a question shows: the request as the model wrote it.
	purpose string
	allowed sync.Map
}

// unasked stops a request that needs a yes, so that the time limit does not run while the user thinks.
type unasked struct{ policy.Request }

func (u unasked) Error() string { return "needs permission to " + u.String() }

func (f Fetcher) newVisit(r *request) *visit {
	v := &visit{Fetcher: f, purpose: r.asWritten}
	allow := func(_ context.Context, kind policy.Kind, target string) error {
		request := policy.Request{Kind: kind, Target: target}
		if _, allowed := v.allowed.Load(request); allowed || f.Policy.Granted(request) {
			return nil
		}
		if port, _ := strconv.Atoi(target); kind == policy.Port && f.OwnServer(port) {
			return nil
		}
		return unasked{request}
	}
	v.client = &http.Client{
		Transport:     proxy.Transport(proxy.Rules{Allow: allow, Getenv: f.Policy.Getenv}),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       cmp.Or(f.timeLimit, timeLimit),
	}
	return v
}

func (v *visit) send(ctx context.Context, r *request) (*reply, error) {
	for {
		reply, err := v.attempt(ctx, r)
		question, ok := errors.AsType[unasked](err)
		if !ok {
			return reply, err
		}
		asked := question.Request
		asked.Command = v.purpose
		if err := v.Policy.Allow(ctx, asked); err != nil {
			return nil, err
		}
		v.allowed.Store(question.Request, true)
	}
}

func (v *visit) attempt(ctx context.Context, r *request) (*reply, error) {
	outgoing, err := r.build(ctx, v.UserAgent)
	if err != nil {
		return nil, err
	}
	response, err := v.client.Do(outgoing)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		if failure.Timeout() {
			return nil, fmt.Errorf("%s did not answer in time", r.address.Host)
		}
		return nil, fmt.Errorf("cannot fetch from %s: %w", r.address.Host, failure.Err)
	}
	defer response.Body.Close()
	answer := &reply{code: response.StatusCode, status: response.Status, header: response.Header, address: r.address, head: r.method == http.MethodHead}
	answer.body, err = io.ReadAll(io.LimitReader(response.Body, maxBody+1))
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		answer.cut = fmt.Sprintf("The rest did not arrive: %v.", err)
	case len(answer.body) > maxBody:
		answer.body, answer.cut = answer.body[:maxBody], "Only the first "+tools.ByteSize(maxBody)+" were fetched."
	}
	return answer, nil
}
