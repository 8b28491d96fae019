package web

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"freegent/workspace/tools"
)

// longLine is past what the read tool shows of one line.
const longLine = 8000

type reply struct {
	code    int
	status  string
	header  http.Header
	address *url.URL
	body    []byte
	// cut says why the body is not whole.
	cut              string
	head, redirected bool
}

// present turns a reply into what the model reads.
func (f Fetcher) present(r *reply) tools.Result {
	declared := cmp.Or(r.header.Get("Content-Type"), strings.Split(http.DetectContentType(r.body), ";")[0])
	kind, _, _ := strings.Cut(strings.ToLower(declared), ";")
	summary := fmt.Sprintf("%s, %s, %s", r.status, kind, tools.ByteSize(int64(len(r.body))))
	if len(r.body) == 0 {
		summary = r.status
	}
	if r.redirected {
		summary += ", from " + r.address.Redacted()
	}
	summary = strings.TrimSpace(summary + "\n" + r.cut)
	result := tools.Result{Shown: summary, Failed: r.code >= 400}

	// Masking comes before decoding and converting too, since either may change how a secret is spelt.
	raw := string(r.body)
	if r.cut != "" {
		raw = raw[:f.Runner.Secrets.Settled(raw)]
	}
	var text string
	switch masked := f.Runner.Secrets.Mask(raw); {
	case len(r.body) == 0:
	case tools.IsImage(r.body) && !strings.HasPrefix(kind, "text/") && masked == raw:
		if image, err := tools.NewImage(f.Runner.Secrets.Mask(path.Base("/"+r.address.Path)), r.body); err != nil {
			text = "The image can't be shown: " + err.Error()
		} else {
			result.Images = []tools.Image{image}
		}
	default:
		text = f.readable(masked, declared, kind, r.address)
	}
	result.Text = f.Runner.Page(strings.TrimSpace(summary + "\n" + r.notableHeaders() + "\n" + text))
	return result
}

func (f Fetcher) readable(body, declared, kind string, address *url.URL) string {
	isHTML := strings.Contains(kind, "html")
	// The library's default is HTML's. For everything else it is UTF-8.
	if _, parameters, _ := mime.ParseMediaType(declared); !isHTML && parameters["charset"] == "" {
		declared = "text/plain; charset=utf-8"
	}
	var decoded []byte
	reader, err := charset.NewReader(strings.NewReader(body), declared)
	if err == nil {
		decoded, err = io.ReadAll(reader)
	}
	if err != nil || kind == "application/pdf" || bytes.IndexByte(decoded, 0) >= 0 {
		return "This is not text. To work on it, download it with a command."
	}
	text := f.Runner.Secrets.Mask(strings.TrimPrefix(string(decoded), "\ufeff"))
	if isHTML {
		return pageText(text, address)
	}
	if len(text) > longLine && strings.Count(text, "\n") <= 1 {
		return foldJSON(text)
	}
	return text
}

// foldJSON breaks JSON into lines, so that the read and grep tools can page it.
// There is no indentation, which deep nesting would multiply.
func foldJSON(text string) string {
	var folded bytes.Buffer
	if json.Indent(&folded, []byte(text), "", "") != nil {
		return text
	}
	return folded.String()
}

// notableHeaders gives those that say what to do next, and for HEAD all but cookies.
func (r *reply) notableHeaders() string {
	var lines strings.Builder
	for _, name := range slices.Sorted(maps.Keys(r.header)) {
		value := strings.Join(r.header[name], ", ")
		notable := slices.Contains([]string{"Location", "Retry-After", "Www-Authenticate", "Allow"}, name) || name == "Link" && strings.Contains(value, `rel="next"`)
		if notable || r.head && name != "Set-Cookie" {
			fmt.Fprintf(&lines, "%s: %s\n", name, value)
		}
	}
	return lines.String()
}
