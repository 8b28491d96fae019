package web

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/dns/dnsmessage"

	"freegent/app/secrets"
	"freegent/workspace/policy"
	"freegent/workspace/tools"
)

// user says yes to all but one target.
type user struct {
	refuses string
	asked   []string
}

func (*user) Granted(policy.Request) bool { return false }
func (*user) ReadOnly() bool              { return false }
func (*user) Getenv(string) string        { return "" }

func (u *user) Allow(_ context.Context, request policy.Request) error {
	if u.asked = append(u.asked, request.Target); request.Target == u.refuses {
		return &policy.Denied{Request: request}
	}
	return nil
}

const value = "p&ss wörd-123"

func newFetcher(t *testing.T, u *user) Fetcher {
	masker, folder := secrets.NewMasker(""), t.TempDir()
	masker.AddStored(secrets.Stored{Name: "KEY", Value: value})
	return Fetcher{
		Policy: u, Runner: &tools.Runner{Secrets: masker, SpillFolder: func() (string, error) { return folder, nil }},
		OwnServer: func(int) bool { return false },
		Secret:    func(string, *url.URL) (string, error) { return value, nil },
	}
}

type args = map[string]any

func (f Fetcher) want(t *testing.T, arguments args, phrases ...string) tools.Result {
	t.Helper()
	raw, _ := json.Marshal(arguments)
	result := f.Runner.Run(t.Context(), f.Tool(), tools.Call{Args: raw})
	for _, phrase := range phrases {
		if !strings.Contains(result.Text, phrase) {
			t.Errorf("%s: no %q in:\n%.600s", raw, phrase, result.Text)
		}
	}
	return result
}

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

// resolveToLoopback gives every name the address 127.0.0.1, without a name server.
func resolveToLoopback(t *testing.T) (lookups *atomic.Int64) {
	lookups, before := new(atomic.Int64), net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = before })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		lookups.Add(1)
		client, server := net.Pipe()
		go func() {
			defer server.Close()
			var message dnsmessage.Message
			query := make([]byte, 1500)
			if n, _ := server.Read(query); n < 2 || message.Unpack(query[2:n]) != nil {
				return
			}
			message.Response, message.RecursionAvailable = true, true
			if q := message.Questions[0]; q.Type == dnsmessage.TypeA {
				message.Answers = []dnsmessage.Resource{{Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class}, Body: &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}}}}
			}
			answer, _ := message.Pack()
			_, _ = server.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...))
		}()
		return client, nil
	}}
	return lookups
}

func TestANameThatLeadsToLoopbackAsksAgain(t *testing.T) {
	lookups := resolveToLoopback(t)
	var reached atomic.Int64
	port := strings.TrimPrefix(serve(t, func(http.ResponseWriter, *http.Request) { reached.Add(1) }), "http://127.0.0.1:")
	address := args{"url": "http://docs.test:" + port}

	newFetcher(t, &user{refuses: "docs.test"}).want(t, address, "reach docs.test was refused")
	if lookups.Load() > 0 {
		t.Error("a refused name was looked up")
	}
	newFetcher(t, &user{refuses: port}).want(t, address, "local port "+port+" was refused")
	if reached.Load() > 0 {
		t.Error("a refused port was reached")
	}
	u := &user{}
	if newFetcher(t, u).want(t, address, "200 OK"); !slices.Equal(u.asked, []string{"docs.test", port}) || reached.Load() != 1 {
		t.Error(u.asked, reached.Load())
	}
}

func TestRequestsAndRedirects(t *testing.T) {
	report := func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, password, _ := r.BasicAuth()
		form, _ := url.ParseQuery(string(body))
		fmt.Fprintf(w, "%s <%s> <%s> <%s> %t", r.Method, r.Header.Get("Authorization"), r.Header.Get("Content-Type"), body, password == value || form.Get("k") == value)
	}
	other := serve(t, report)
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var code int
		if _, err := fmt.Sscanf(r.URL.Path, "/%d", &code); err != nil {
			report(w, r)
			return
		}
		w.Header().Set("Location", r.URL.Query().Get("to"))
		w.WriteHeader(code)
	})
	f, signed := newFetcher(t, &user{}), "Authorization: mine"
	f.want(t, args{"url": site + "/302?to=/x", "body": args{"a": 1}, "headers": signed}, "GET <mine> <> <>")
	f.want(t, args{"url": site + "/307?to=" + other, "body": args{"a": 1}, "headers": signed}, `POST <> <application/json> <{"a":1}>`)
	f.want(t, args{"url": site + "/302?to=file:///x"}, "not followed")
	f.want(t, args{"url": site + "/302?to=%23again"}, "gave up after 10")
	f.want(t, args{"url": site + "/302?to=" + url.QueryEscape(other+"/"+url.PathEscape(value))}, "would take a secret")
	f.want(t, args{"url": site + "/?q=two words", "method": "put", "body": "k={{secret:KEY}}"}, "PUT", "<k=[masked:KEY]> true")
	f.want(t, args{"url": strings.Replace(site, "//", "//me:{{ secret:KEY }}@", 1)}, "true", "[masked:KEY]")
	f.want(t, args{"url": site, "method": "HEAD"}, "Content-Type: text/plain")
	f.want(t, args{"url": "http://127.0.0.1:{{secret:KEY}}/"}, "part of the host")
	f.want(t, args{"url": "file:///x"}, "no http or https address")
	f.want(t, args{"url": site, "method": "CONNECT"}, "method must be")
	f.want(t, args{"url": site, "headers": args{"A": "b\r\nC: d"}}, "invalid header")
}

func TestWhatComesBackIsReadable(t *testing.T) {
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2)))
	for _, c := range []struct{ kind, body, want string }{
		{"text/html; charset=ISO-8859-1", "<p>caf\xe9", "café"},
		{"text/html", "<meta charset=shift_jis><p>\x93\xfa\x96\x7b", "日本"},
		{"text/plain", "\xff\xfeh\x00\xe9\x00", "\nhé"},
		{"application/json", strings.Repeat(" ", 2000) + `"é"`, `"é"`},
		{"application/json", "[" + strings.Repeat(`"item",`, 2000) + "1]", "[\n\"item\",\n"},
		{"text/html; charset=latin1", "<p>" + value, "[masked:KEY]"},
		{"text/html; charset=utf-8", "<p>p&amp;ss\n <span>wörd</span>-123", "[masked:KEY]"},
		{"application/zip", "PK\x03\x04\x00\x00", "not text"},
		{"image/png", picture.String(), "image/png"},
		{"image/png", picture.String() + value, "not text"},
	} {
		site := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.kind)
			fmt.Fprint(w, c.body)
		})
		if result := newFetcher(t, &user{}).want(t, args{"url": site}, c.want); (len(result.Images) == 1) != (c.want == "image/png") {
			t.Errorf("%s: %d images", c.kind, len(result.Images))
		}
	}
}

func TestSizeAndTimeAreBounded(t *testing.T) {
	site := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/endless":
			w.Header().Set("Content-Encoding", "gzip")
			for packed, err := gzip.NewWriter(w), error(nil); err == nil; err = packed.Flush() {
				fmt.Fprint(packed, strings.Repeat("on and on\n", 10_000))
			}
		case "/cut":
			w.Header().Set("Content-Length", "100")
			fmt.Fprint(w, "so far "+value[:9])
		default:
			<-r.Context().Done()
		}
	})
	f := newFetcher(t, &user{})
	f.want(t, args{"url": site + "/endless", "headers": "Accept-Encoding: gzip"}, "Only the first 10.0 MB", "on and on", "read from line")
	if result := f.want(t, args{"url": site + "/cut"}, "did not arrive"); !strings.HasSuffix(result.Text, "so far") {
		t.Errorf("part of a secret shows: %s", result.Text)
	}
	f.timeLimit = 50 * time.Millisecond
	f.want(t, args{"url": site}, "did not answer in time")
}
