package transport

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/tidwall/gjson"

	"freegent/providers/wire"
)

const maxMessage = 400

// Fail returns an error whose message is one short line without the endpoint's secrets.
func (c Client) Fail(kind wire.Kind, message string) *wire.Error {
	secrets := []string{c.Endpoint.Key}
	for _, value := range c.Endpoint.Headers {
		secrets = append(secrets, strings.TrimPrefix(value, "Bearer "))
	}
	if address, err := url.Parse(c.Endpoint.URL); err == nil {
		password, _ := address.User.Password()
		secrets = append(secrets, password, address.Query().Get("key"), address.Query().Get("api_key"))
	}
	for _, secret := range secrets {
		message = hide(message, strings.TrimSpace(secret))
	}
	words := strings.FieldsFunc(message, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	if message = strings.Join(words, " "); len(message) > maxMessage {
		message = message[:maxMessage] + "…"
	}
	return &wire.Error{Kind: kind, Message: strings.ToValidUTF8(message, "")}
}

func hide(message, secret string) string {
	const mask = "[key]"
	if len(secret) >= 8 {
		return strings.NewReplacer(secret, mask, url.QueryEscape(secret), mask, strings.ReplaceAll(secret, "/", `\/`), mask).Replace(message)
	}
	// A short key, as local servers are given, may be part of an ordinary word.
	if word, err := regexp.Compile(`(^|\W)` + regexp.QuoteMeta(secret) + `($|\W)`); err == nil && secret != "" {
		return word.ReplaceAllString(message, "${1}"+mask+"${2}")
	}
	return message
}

// Failure tells what an error response means. Status is zero for an error inside a successful one.
func (c Client) Failure(status int, header http.Header, body string) *wire.Error {
	document := gjson.Result{}
	if ValidJSON(body) {
		document = gjson.Parse(body)
	}
	if document.IsArray() {
		document = document.Get("0")
	}
	message, code := messageOf(document, body), status
	if status == 0 {
		code = int(cmp.Or(document.Get("error.code").Num, document.Get("code").Num))
	} else {
		if location, err := url.Parse(header.Get("Location")); err == nil && status/100 == 3 {
			message = fmt.Sprintf("the server redirects to %s://%s%s; set that as the address if you trust it", location.Scheme, location.Host, location.Path)
		}
		message = fmt.Sprintf("HTTP %d: %s", status, cmp.Or(message, http.StatusText(status)))
	}
	lower := strings.ToLower(body + "\n" + message)
	failure := c.Fail(kindOf(code, lower), message)
	failure.Status, failure.RetryAfter = status, retryAfter(header, lower)
	if failure.Kind == wire.Overflow {
		failure.Window = windowIn(lower)
	}
	return failure
}

func messageOf(document gjson.Result, body string) string {
	for _, path := range []string{"error.message", "error", "message", "detail"} {
		if message := document.Get(path).Str; message != "" {
			// OpenRouter's own message says only that the provider failed.
			if cause := document.Get("error.metadata.raw").Str; cause != "" {
				message += ": " + cmp.Or(gjson.Get(cause, "error.message").Str, cause)
			}
			return message
		}
	}
	if body = strings.TrimSpace(body); strings.HasPrefix(body, "<") {
		_, title, _ := strings.Cut(body, "<title>")
		title, _, _ = strings.Cut(title, "</title>")
		return title
	}
	return body
}

// kindOf goes by the body, in lower case, before the status: an overflow comes
// as 400, 413, 500 or 503, and a 413 may be a limit on tokens per minute.
func kindOf(status int, body string) wire.Kind {
	switch {
	case status == http.StatusUnauthorized:
		return wire.Auth
	case mentions(body, "insufficient_quota", "credit balance", "insufficient balance", "insufficient credits", "billing_error",
		"billing_hard_limit", "usage limit", "spend limit", "key limit exceeded", "perday", "per day", "per-day"):
		return wire.Quota
	case status == http.StatusTooManyRequests,
		mentions(body, "rate_limit", "rate limit", "rate-limit", "tokens per min", "resource_exhausted", "too many requests"):
		return wire.RateLimit
	case mentions(body, "context_length_exceeded", "maximum context length", "exceed_context_size", "context size has been exceeded",
		"exceeds the available context", "exceeds the context", "exceed context limit", "context length exceeded", "context window exceed",
		"context length of only", "greater than the context length", "longer than the model's context", "maximum model length",
		"prompt is too long", "prompt too long", "input is too long", "maximum prompt length", "maximum number of tokens allowed",
		"reduce the length of the messages", "exceeded model token limit", "request_too_large"):
		return wire.Overflow
	case mentions(body, "api_key_invalid", "api key not valid", "valid api key", "invalid_api_key", "incorrect api key", "authentication_error"):
		return wire.Auth
	case mentions(body, "flagged", "content_policy", "invalid_prompt"):
		return wire.Refused
	case status == http.StatusForbidden:
		return wire.Auth
	case status == http.StatusPaymentRequired:
		return wire.Quota
	case status == http.StatusRequestEntityTooLarge:
		return wire.Overflow
	case status < 300, status >= 498 && status != http.StatusNotImplemented, status == http.StatusRequestTimeout, status == http.StatusConflict,
		// Groq blames the request for a call that its model garbled.
		mentions(body, "tool_use_failed", "output_parse_failed"):
		return wire.Outage
	}
	return wire.Refused
}

func mentions(text string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

var windowPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:"n_ctx": ?|context length is |context length of (?:only )?|context size \(|context length \(|` +
		`tokens allowed \(|prompt length is |model length of |token limit: |\d (?:tokens )?> )(\d+)|(\d+) maximum context`)
})

// windowIn returns the context window that an overflow names, or zero.
func windowIn(body string) int {
	match := windowPattern().FindStringSubmatch(body)
	if match == nil {
		return 0
	}
	window, err := strconv.Atoi(match[1] + match[2])
	if err != nil {
		return 0
	}
	return window
}
