package deliver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"freegent/app/protocol"
)

const (
	requestTimeout = 30 * time.Second
	maxResponse    = 1 << 20
	// One part is tried at most maxTries times, and waits at most maxWait in all.
	maxTries  = 5
	maxWait   = time.Minute
	maxReason = 400
)

// response is an answer with any status.
type response struct {
	status int
	body   []byte
}

func (r response) ok() bool { return r.status/100 == 2 }

// decode leaves into alone if the body is no JSON, as from a proxy.
func (r response) decode(into any) { _ = json.Unmarshal(r.body, into) }

// refusal is a service's no.
type refusal struct {
	status int
	text   string
	// limited is set for a rate limit that may come with any status.
	limited bool
	// seconds is the wait that the body asks for.
	seconds float64
}

func (r *refusal) Error() string {
	return fmt.Sprintf("%s (HTTP %d)", cmp.Or(strings.TrimSpace(r.text), "the answer does not confirm the message"), r.status)
}

type request struct {
	// path follows the account's address.
	path, authorization string
	body                any
	// read returns the id of what was made, or why nothing was.
	read func(response) (string, *refusal)
}

// post repeats a request only after an answer which says that it was not taken.
// After any other failure the message may have arrived, and must not come twice.
func (r *Route) post(ctx context.Context, call request) (string, error) {
	var waited time.Duration
	for try := 1; ; try++ {
		answer, header, err := r.exchange(ctx, call)
		if err != nil {
			return "", cmp.Or(context.Cause(ctx), err)
		}
		if answer.status/100 == 3 {
			return "", &refusal{status: answer.status, text: "the address redirects, and a message is never sent on: set the channel's url to the final one"}
		}
		id, refused := call.read(answer)
		if refused == nil {
			return id, nil
		}
		refused.status = answer.status
		pause, asked := askedPause(header, refused.seconds)
		if !refused.limited && answer.status != http.StatusTooManyRequests && (answer.status != http.StatusServiceUnavailable || !asked) {
			return "", refused
		}
		if !asked {
			pause = time.Second << (try - 1)
		}
		if waited += pause; try == maxTries {
			return "", fmt.Errorf("still limited after %d tries: %w", try, refused)
		} else if waited > maxWait {
			return "", fmt.Errorf("asked to wait %v, which is too long: %w", pause, refused)
		}
		if r.Waiting != nil {
			r.Waiting(fmt.Sprintf("%s is limiting messages: sending again in %v", r.service.name, pause))
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
}

// askedPause prefers the body's figure, which is the more exact.
func askedPause(header http.Header, seconds float64) (_ time.Duration, asked bool) {
	if seconds <= 0 {
		var err error
		text := header.Get("Retry-After")
		if seconds, err = strconv.ParseFloat(text, 64); err != nil {
			date, err := http.ParseTime(text)
			if err != nil {
				return 0, false
			}
			seconds = max(0, time.Until(date).Seconds())
		}
	}
	const year = 365 * 24 * 3600
	return time.Duration(min(seconds, year)*1000) * time.Millisecond, seconds >= 0
}

func (r *Route) exchange(ctx context.Context, call request) (response, http.Header, error) {
	body, err := json.Marshal(call.body)
	if err != nil {
		return response{}, nil, err
	}
	address := r.account.URL
	if call.path != "" {
		address = strings.TrimRight(address, "/") + call.path
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return response{}, nil, err
	}
	post.Header.Set("Content-Type", "application/json; charset=utf-8")
	post.Header.Set("User-Agent", "freegent/"+protocol.Release)
	if r.service.name == discordName {
		// Discord may block a bot that does not introduce itself in this form.
		post.Header.Set("User-Agent", "DiscordBot (freegent, "+protocol.Release+")")
	}
	if call.authorization != "" && r.token != "" {
		post.Header.Set("Authorization", call.authorization+" "+r.token)
	}
	client := http.Client{Timeout: requestTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	answer, err := client.Do(post)
	if err != nil {
		return response{}, nil, err
	}
	defer answer.Body.Close()
	body, err = io.ReadAll(io.LimitReader(answer.Body, maxResponse))
	return response{answer.StatusCode, body}, answer.Header, err
}

// explain words a failure without the token, which Telegram has in the address
// and a server may repeat, and without a webhook's path, which is its secret.
func (r *Route) explain(err error) string {
	text := err.Error()
	if failure, ok := errors.AsType[*url.Error](err); ok {
		text = "no answer came: " + failure.Err.Error()
	}
	secrets := []string{r.token, url.PathEscape(r.token), url.QueryEscape(r.token)}
	if address, err := url.Parse(r.account.URL); err == nil && r.service.name == webhookName {
		password, _ := address.User.Password()
		secrets = append(secrets, address.EscapedPath(), address.Path, address.RawQuery, password)
	}
	for _, secret := range secrets {
		if len(secret) > 1 {
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return fmt.Sprintf("%.*s", maxReason, strings.Join(strings.Fields(text), " "))
}
