package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{\s*secret:\s*([^{}\s]*)\s*\}\}`) })

// HasPlaceholder reports whether text names a secret, as in {{secret:NAME}}.
func HasPlaceholder(text string) bool { return placeholder().MatchString(text) }

type request struct {
	method string
	// address has stand-ins for the placeholders of rawAddress, until fill.
	address    *url.URL
	rawAddress string
	header     http.Header
	body       string
	// secrets names those that have been filled in.
	secrets   []string
	asWritten string
}

func newRequest(args arguments) (*request, error) {
	r := &request{method: strings.ToUpper(strings.TrimSpace(args.Method)), rawAddress: strings.TrimSpace(args.URL), body: args.Body}
	if r.method == "" && r.body != "" {
		r.method = http.MethodPost
	}
	r.method = cmp.Or(r.method, http.MethodGet)
	if !slices.Contains(strings.Fields("GET HEAD POST PUT PATCH DELETE OPTIONS"), r.method) {
		return nil, fmt.Errorf("method must be GET, HEAD, POST, PUT, PATCH, DELETE or OPTIONS, not %q", args.Method)
	}
	if before, _, found := strings.Cut(r.rawAddress, "://"); !found || strings.ContainsAny(before, "/?") {
		r.rawAddress = likelyScheme(r.rawAddress) + "://" + r.rawAddress
	}
	var err error
	if r.address, err = parseWith(r.rawAddress, "1"); err != nil || !isWeb(r.address) {
		return nil, fmt.Errorf("%q is no http or https address", args.URL)
	}
	if other, err := parseWith(r.rawAddress, "2"); err != nil || other.Host != r.address.Host {
		return nil, errors.New("a secret cannot be part of the host")
	}
	if r.header, err = parseHeaders(args.Headers); err != nil {
		return nil, err
	}
	if r.body != "" && r.header.Get("Content-Type") == "" {
		r.header.Set("Content-Type", likelyType(r.body))
	}
	r.asWritten = "fetch " + r.method + " " + r.rawAddress
	return r, nil
}

func parseWith(address, standIn string) (*url.URL, error) {
	return url.Parse(placeholder().ReplaceAllLiteralString(address, standIn))
}

func isWeb(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Hostname() != ""
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

func likelyScheme(address string) string {
	if parsed, err := parseWith("//"+address, "1"); err == nil {
		if ip, _ := netip.ParseAddr(parsed.Hostname()); ip.IsLoopback() || parsed.Hostname() == "localhost" {
			return "http"
		}
	}
	return "https"
}

func likelyType(body string) string {
	if json.Valid([]byte(placeholder().ReplaceAllLiteralString(body, "1"))) {
		return "application/json"
	}
	return "application/x-www-form-urlencoded"
}

// parseHeaders takes a JSON object, or lines as they are written in HTTP.
func parseHeaders(text string) (http.Header, error) {
	header, fields := http.Header{}, map[string]any{}
	wrong := errors.New(`headers must be a JSON object, such as {"Accept": "application/json"}`)
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "{") {
		decoder := json.NewDecoder(strings.NewReader(text))
		if decoder.UseNumber(); decoder.Decode(&fields) != nil {
			return nil, wrong
		}
	} else {
		for line := range strings.Lines(text) {
			name, value, ok := strings.Cut(line, ":")
			if !ok {
				return nil, wrong
			}
			fields[name] = value
		}
	}
	for name, value := range fields {
		switch value.(type) {
		case string, json.Number, bool:
			header.Set(strings.TrimSpace(name), strings.TrimSpace(fmt.Sprint(value)))
		default:
			return nil, wrong
		}
	}
	// An answer that net/http did not unpack could be neither read nor masked.
	header.Del("Accept-Encoding")
	return header, nil
}

// fill puts in each secret, escaped as its place requires.
func (r *request) fill(secret func(name string, to *url.URL) (string, error)) (err error) {
	replace := func(text string, escape func(string) string) string {
		return placeholder().ReplaceAllStringFunc(text, func(found string) string {
			name := placeholder().FindStringSubmatch(found)[1]
			value, refusal := secret(name, r.address)
			err, r.secrets = cmp.Or(err, refusal), append(r.secrets, name)
			return escape(value)
		})
	}
	escapeBody := asItIs
	if kind := strings.ToLower(r.header.Get("Content-Type")); strings.Contains(kind, "json") {
		escapeBody = escapeJSON
	} else if strings.Contains(kind, "urlencoded") {
		escapeBody = escapeURL
	}
	r.body = replace(r.body, escapeBody)
	for _, values := range r.header {
		values[0] = replace(values[0], asItIs)
	}
	address := replace(r.rawAddress, escapeURL)
	if err != nil {
		return err
	}
	r.address, err = url.Parse(address)
	return err
}

func asItIs(value string) string { return value }

func escapeURL(value string) string { return strings.ReplaceAll(url.QueryEscape(value), "+", "%20") }

func escapeJSON(value string) string {
	quoted, _ := json.Marshal(value)
	return string(quoted[1 : len(quoted)-1])
}

// redirect changes the method as browsers do, and leaves credentials with their origin.
func (r *request) redirect(code int, target *url.URL) {
	keepsMethod := code == http.StatusTemporaryRedirect || code == http.StatusPermanentRedirect ||
		code != http.StatusSeeOther && r.method != http.MethodPost || r.method == http.MethodHead
	if !keepsMethod {
		r.method, r.body = http.MethodGet, ""
		r.header.Del("Content-Type")
	}
	if !sameOrigin(target, r.address) {
		r.header.Del("Authorization")
		r.header.Del("Cookie")
	}
	r.address = target
}

func (r *request) build(ctx context.Context, userAgent string) (*http.Request, error) {
	// A space is the one thing that Parse lets through and no server takes.
	address := strings.ReplaceAll(r.address.String(), " ", "%20")
	outgoing, err := http.NewRequestWithContext(ctx, r.method, address, strings.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	outgoing.Header = r.header.Clone()
	outgoing.Header.Set("User-Agent", cmp.Or(r.header.Get("User-Agent"), userAgent))
	outgoing.Header.Set("Accept", cmp.Or(r.header.Get("Accept"), "*/*"))
	return outgoing, nil
}
