package transport

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"freegent/providers/wire"
)

func TestTheBodyTellsTheKindBeforeTheStatus(t *testing.T) {
	for _, c := range []struct {
		status int
		body   string
		kind   wire.Kind
		window int
	}{
		{400, `{"error":{"message":"This model's maximum context length is 8192 tokens.","code":"context_length_exceeded"}}`, wire.Overflow, 8192},
		{400, `{"error":{"message":"prompt is too long: 210000 tokens > 200000 maximum"}}`, wire.Overflow, 200000},
		{400, "{\"error\":{\"message\":\"input length and `max_tokens` exceed context limit: 190000 + 32000 > 200000\"}}", wire.Overflow, 200000},
		{400, `[{"error":{"message":"The input token count (2000000) exceeds the maximum number of tokens allowed (1048576)."}}]`, wire.Overflow, 1048576},
		{400, `{"error":{"type":"exceed_context_size_error","n_prompt_tokens":3010,"n_ctx":2048}}`, wire.Overflow, 2048},
		{400, `{"object":"error","message":"Prompt contains 40000 tokens, too large for model with 32768 maximum context length"}`, wire.Overflow, 32768},
		{400, `{"error":"the model is loaded with context length of only 4096 tokens"}`, wire.Overflow, 4096},
		{503, `{"error":{"message":"the request exceeds the available context size"}}`, wire.Overflow, 0},
		{0, `{"error":{"code":"context_length_exceeded","message":"Too long."}}`, wire.Overflow, 0},
		{413, `<html><title>413 Request Entity Too Large</title></html>`, wire.Overflow, 0},
		{413, `{"error":{"message":"Request too large on tokens per minute (TPM): Limit 6000. See /settings/billing","code":"rate_limit_exceeded"}}`, wire.RateLimit, 0},
		{429, `{"message":"Too many tokens, please wait before trying again."}`, wire.RateLimit, 0},
		{429, `[{"error":{"message":"You exceeded your current quota","details":[{"quotaId":"RequestsPerMinute"}]}}]`, wire.RateLimit, 0},
		{429, `[{"error":{"message":"You exceeded your current quota","details":[{"quotaId":"RequestsPerDay"}]}}]`, wire.Quota, 0},
		{429, `{"error":{"message":"You exceeded your current quota","code":"insufficient_quota"}}`, wire.Quota, 0},
		{400, `{"error":{"message":"Your credit balance is too low"}}`, wire.Quota, 0},
		{400, `[{"error":{"message":"API key not valid. Please pass a valid API key."}}]`, wire.Auth, 0},
		{403, `Forbidden`, wire.Auth, 0},
		{403, `{"error":{"message":"Your input was flagged"}}`, wire.Refused, 0},
		{0, `{"error":{"code":429,"message":"Provider returned error"}}`, wire.RateLimit, 0},
		{0, `{"error":{"code":1234,"message":"network failure"}}`, wire.Outage, 0},
		{0, `{"type":"error","error":{"type":"overloaded_error"}}`, wire.Outage, 0},
		{400, `{"error":{"message":"Failed to call a function.","code":"tool_use_failed"}}`, wire.Outage, 0},
		{408, ``, wire.Outage, 0},
		{422, `{"detail":[{"msg":"field required"}]}`, wire.Refused, 0},
	} {
		got := Client{}.Failure(c.status, nil, c.body)
		if got.Kind != c.kind || got.Window != c.window || got.Status != c.status || got.Message == "" {
			t.Errorf("%d %s: got %#v", c.status, c.body, got)
		}
	}
}

func TestEveryWayOfAskingToWait(t *testing.T) {
	for _, c := range []struct {
		header, value, body string
		want                time.Duration
	}{
		{"Retry-After", "7", "try again in 1s", 7 * time.Second},
		{"Retry-After", "0.5", "", 500 * time.Millisecond},
		{"Retry-After", "Sat, 02 Jan 2027 10:01:30 GMT", "", 90 * time.Second},
		{"Retry-After", "Sat, 02 Jan 2027 09:00:00 GMT", "", 0},
		{"Retry-After", "604800", "", maxRetryAfter},
		{"Retry-After", "2 days", "", maxRetryAfter},
		{"Retry-After", "1e999", "", maxRetryAfter},
		{"Retry-After", "-5", "", 0},
		{"Retry-After", "NaN", "", 0},
		{"Retry-After", "soon", "", 0},
		{"Retry-After-Ms", "250", "", 250 * time.Millisecond},
		{"X-Ratelimit-Reset", "1798884020000", "", 20 * time.Second},
		{"", "", `[{"error":{"details":[{"retryDelay": "34s"}]}}]`, 34 * time.Second},
		{"", "", "Please try again in 1m2.5s.", 62500 * time.Millisecond},
		{"", "", "Please try again in 20ms. Visit the docs.", 20 * time.Millisecond},
		{"", "", "Please retry after 3 seconds", 3 * time.Second},
	} {
		header := http.Header{"Date": {"Sat, 02 Jan 2027 10:00:00 GMT"}, "X-Ratelimit-Remaining": {"0"}, c.header: {c.value}}
		if got := (Client{}).Failure(429, header, c.body).RetryAfter; got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestMessagesAreShortAndHoldNoSecret(t *testing.T) {
	client := Client{Endpoint: wire.Endpoint{Key: "test", Headers: map[string]string{"X-Token": "abc/def/ghi"}}}
	for body, want := range map[string]string{
		"the latest key, test, is wrong":            "HTTP 401: the latest key, [key], is wrong",
		`{"token":"abc\/def\/ghi"}`:                 `HTTP 401: {"token":"[key]"}`,
		"a\x1b[2J\r\nb":                             "HTTP 401: a [2J b",
		strings.Repeat("x", 385) + "abc/def/ghi...": "HTTP 401: " + strings.Repeat("x", 385) + "[key]…",
	} {
		if got := client.Failure(401, nil, body).Message; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
