package transport

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// maxRetryAfter bounds a wait, so that one absurd answer does not shut a model out for good.
const maxRetryAfter = 24 * time.Hour

// retryAfter returns how long the server asks us to wait, from its headers or its body in lower case.
func retryAfter(header http.Header, body string) time.Duration {
	// A date is measured against the server's clock, since ours may be wrong.
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	asked := strings.TrimSpace(header.Get("Retry-After"))
	seconds := cmp.Or(number(header.Get("Retry-After-Ms"))/1000, number(asked))
	if date, err := http.ParseTime(asked); err == nil {
		seconds = cmp.Or(seconds, max(date.Sub(now).Seconds(), 0))
	} else {
		seconds = cmp.Or(seconds, spelledSeconds(strings.ToLower(asked)))
	}
	if match := hintPattern().FindStringSubmatch(body); match != nil {
		seconds = cmp.Or(seconds, spelledSeconds(match[1]))
	}
	// OpenRouter gives a time, in milliseconds since 1970.
	if reset := number(header.Get("X-Ratelimit-Reset")); header.Get("X-Ratelimit-Remaining") == "0" {
		seconds = cmp.Or(seconds, max(reset/1000-float64(now.Unix()), 0))
	}
	return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
}

// number returns a positive number, or zero.
func number(text string) float64 {
	if n, _ := strconv.ParseFloat(text, 64); n > 0 {
		return n
	}
	return 0
}

const amount = `(\d+(?:\.\d+)?) ?(ms|milli[a-z]*|[smhd][a-z]*)`

var (
	amountPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(amount) })
	hintPattern   = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:retrydelay\\?": ?\\?"|(?:try again|retry) (?:in|after) )((?:` + amount + ` ?)+)`)
	})
)

// spelledSeconds reads such forms as "1m2.5s", "20 seconds" and "2 days".
func spelledSeconds(text string) float64 {
	seconds := 0.0
	for _, match := range amountPattern().FindAllStringSubmatch(text, -1) {
		unit := map[byte]float64{'s': 1, 'm': 60, 'h': 3600, 'd': 86400}[match[2][0]]
		if match[2] == "ms" || strings.HasPrefix(match[2], "milli") {
			unit = 0.001
		}
		seconds += number(match[1]) * unit
	}
	return seconds
}
