package gateway

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"freegent/app/protocol"
)

// dial is a client written from the docs. An empty value leaves a header out.
func (f *fixture) dial(header ...string) (*websocket.Conn, int) {
	options := &websocket.DialOptions{HTTPHeader: http.Header{"Authorization": {"Bearer " + testToken}}, Subprotocols: []string{"freegent.v1"}}
	for i := 0; i < len(header); i += 2 {
		if header[i] == "version" {
			options.Subprotocols = []string{header[i+1]}
		} else if options.HTTPHeader.Set(header[i], header[i+1]); header[i+1] == "" {
			options.HTTPHeader.Del(header[i])
		}
	}
	socket, response, err := websocket.Dial(f.Context(), f.remote().URL, options) //nolint:bodyclose // Dial closes it.
	if response == nil {
		f.Fatal(err)
	}
	if socket != nil {
		socket.SetReadLimit(maxPiece)
		f.Cleanup(func() { hangUp(socket) })
	}
	return socket, response.StatusCode
}

func (f *fixture) say(messages ...string) *websocket.Conn {
	socket, _ := f.dial()
	for _, message := range messages {
		_ = socket.Write(f.Context(), websocket.MessageText, []byte(message)) // The gateway may close first.
	}
	return socket
}

// drain returns all that a socket receives, and how it ends.
func (f *fixture) drain(socket *websocket.Conn) (string, error) {
	var all strings.Builder
	for {
		_, data, err := socket.Read(f.Context())
		if all.Write(data); err != nil {
			return all.String(), err
		}
	}
}

func TestRefusals(t *testing.T) {
	for name, c := range map[string]struct {
		header []string
		want   int
	}{
		"no credential":     {[]string{"Authorization", ""}, http.StatusUnauthorized},
		"wrong token":       {[]string{"Authorization", "Bearer open-sesamf"}, http.StatusUnauthorized},
		"empty password":    {[]string{"Authorization", "Basic Og=="}, http.StatusUnauthorized},
		"token as password": {[]string{"Authorization", Credentials{Password: testToken}.header()}, http.StatusUnauthorized},
		"a page":            {[]string{"Origin", "https://page.example"}, http.StatusForbidden},
		"a file":            {[]string{"Origin", "null"}, http.StatusForbidden},
		"another version":   {[]string{"version", "freegent.v2"}, http.StatusUpgradeRequired},
		"all is right":      {nil, http.StatusSwitchingProtocols},
	} {
		t.Run(name, func(t *testing.T) {
			if _, got := start(t).dial(c.header...); got != c.want {
				t.Errorf("got status %d, want %d", got, c.want)
			}
		})
	}
	f := start(t)
	if _, got := f.dial("Origin", strings.Replace(f.remote().URL, "ws", "http", 1)); got != http.StatusForbidden {
		t.Errorf("a page at the gateway's own address got status %d", got)
	}
}

func TestBadMessagesEndTheirClientAlone(t *testing.T) {
	f := start(t)
	other := f.connect()
	const open = `{"options":{},"resumable":true}`
	flood := []string{open}
	for id := range maxRunning + 1 {
		flood = append(flood, fmt.Sprintf(`{"id":%d,"command":{"name":"block"}}`, id+1))
	}
	for want, messages := range map[string][]string{
		"cannot read":       {"hello"},
		"either options":    {`{}`},
		"newer":             {`{"options":{"newer":true}}`},
		"no longer has":     {`{"resume":"guess"}`},
		"which is freegent": {open, `[`},
		"needs an id":       {open, `{"command":{"name":"echo"}}`},
		"at most 64":        flood,
	} {
		if got, err := f.drain(f.say(messages...)); !strings.Contains(got+err.Error(), want) {
			t.Errorf("got %s and %v, want %q", got, err, want)
		}
	}
	oversized := `{"id":1,"command":{"name":"big","text":"` + strings.Repeat("x", maxRequest) + `"}}`
	if _, err := f.drain(f.say(open, oversized)); websocket.CloseStatus(err) != websocket.StatusMessageTooBig || strings.Contains(f.history(), "big") {
		t.Errorf("an oversized message: %v", err)
	}
	eventually(t, "their release", func() bool { return f.clients() == 1 })
	do(t, other, "echo", "still here")
}

func TestPipelinedMessagesRunInOrderAndOnce(t *testing.T) {
	f := start(t)
	messages, want := []string{`{"options":{}}`}, []string{}
	for id := 1; id < maxRunning; id++ {
		message := fmt.Sprintf(`{"id":%d,"command":{"name":"send","text":"%[1]d"}}`, id)
		messages, want = append(messages, message, message), append(want, fmt.Sprint("send ", id))
	}
	f.say(messages...)
	eventually(t, "them all", func() bool { return strings.Count(f.history(), "send") >= len(want) })
	if got := f.history(); got != strings.Join(want, ",") {
		t.Errorf("ran %s", got)
	}
}

func TestAClientThatConfirmsNothingIsDropped(t *testing.T) {
	f := start(t)
	socket := f.say(`{"options":{},"resumable":true}`)
	eventually(t, "the client", func() bool { return len(f.relays()) == 1 })
	r := f.relays()[0]
	r.mu.Lock()
	r.backlog += maxBacklog + 1
	r.mu.Unlock()
	_ = write(t.Context(), socket, request{ID: 1, Command: &protocol.Command{Name: "echo"}}) // The gateway may close first.
	if _, err := f.drain(socket); websocket.CloseStatus(err) != websocket.StatusPolicyViolation {
		t.Errorf("it ended with %v", err)
	}
}

func TestAPlaceIsKeptOnlyForAWhile(t *testing.T) {
	f := start(t)
	f.server.linger = time.Millisecond
	socket := f.say(`{"options":{},"resumable":true}`)
	eventually(t, "the client", func() bool { return f.clients() == 1 })
	hangUp(socket)
	eventually(t, "its release", func() bool { return f.clients() == 0 })
}

func TestAStalledClientDoesNotHoldUpTheEnd(t *testing.T) {
	f := start(t)
	f.feed.Reset([]protocol.Item{{Text: strings.Repeat("x", 20<<20)}})
	f.say(`{"options":{}}`)
	eventually(t, "the client", func() bool { return f.clients() == 1 })
	if f.stop(); f.clients() != 0 {
		t.Error("the client was not released")
	}
}

func TestTheNetworkCannotUseUpTheSocketsClients(t *testing.T) {
	f := start(t)
	for i := range maxClients {
		must(t, f.server.doors[1].reserve(fmt.Sprint(i)))
	}
	_, err := try(t, f.remote(), protocol.Options{})
	wantError(t, err, protocol.ErrorFailed, "limit of 512")
	connectLocally(t, f.home, protocol.Options{Workspace: "/"})
}

func TestFailedLogInsAreSlowed(t *testing.T) {
	var l logins
	now, guesses := time.Now(), 0
	for end := now.Add(time.Hour); now.Before(end); now = now.Add(100 * time.Millisecond) {
		if l.attempt(fmt.Sprintf("[2001:db8::%x]:1", guesses), false, now) == 0 {
			guesses++
		}
	}
	if guesses > 130 || guesses < 100 {
		t.Errorf("%d guesses in an hour, want one each half minute", guesses)
	}
	if l.attempt("[2001:db8::1]:1", true, now.Add(-time.Second)) == 0 || l.attempt("192.0.2.1:1", true, now) != 0 {
		t.Error("a right guess must wait, and another source must not")
	}
	for i := range 3 * maxSources {
		l.attempt(fmt.Sprintf("10.0.%d.%d:1", i/256, i%256), false, now)
	}
	if len(l.sources) > maxSources+1 {
		t.Errorf("%d sources are kept", len(l.sources))
	}

	f := start(t)
	eventually(t, "status 429", func() bool {
		_, status := f.dial("Authorization", "Bearer wrong")
		return status == http.StatusTooManyRequests
	})
}

func TestTLSAndPinning(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "gateway.pem")
	certificate := func() (tls.Certificate, error) { return SelfSigned(path) }
	password := Credentials{Password: "pass: wörd"}
	f := startAt(t, newHome(t), Network{Address: "127.0.0.1:0", TLS: true, Certificate: certificate, Credentials: password})
	status := f.server.Status()
	if again, err := certificate(); err != nil || Fingerprint(again) != status.Fingerprint {
		t.Errorf("the certificate was not kept: %v", err)
	}
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(string(text), "\n", "\r\n")), 0o600))
	if saved, err := LoadCertificate(path, path); err != nil || Fingerprint(saved) != status.Fingerprint {
		t.Errorf("with a BOM and CRLF: %v", err)
	}
	for fingerprint, want := range map[string]string{"": "pass the --tls-fingerprint", strings.Repeat("0", 64): "does not match", "abc": "64 hexadecimal"} {
		_, err := try(t, Remote{status.URL, password, fingerprint}, protocol.Options{})
		wantError(t, err, protocol.ErrorUsage, want)
	}
	openssl := "sha256 Fingerprint=" + strings.ToUpper(status.Fingerprint[:2]+":"+status.Fingerprint[2:])
	for _, remote := range []Remote{{status.URL, password, status.Fingerprint}, {strings.Replace(status.URL, "wss", "https", 1), password, openssl}} {
		_, err := try(t, remote, protocol.Options{})
		must(t, err)
	}
	for address, want := range map[string]bool{"0.0.0.0": true, "::": true, "192.0.2.1": true, "127.0.0.1": false, "::1": false} {
		if ip := net.ParseIP(address); needsTLS(ip, Network{}) != want || needsTLS(ip, Network{Insecure: true}) {
			t.Errorf("TLS on %s", address)
		}
	}
}

func TestAHandshakeIsRetriedAndNotRedirected(t *testing.T) {
	f := start(t)
	var requests atomic.Int32
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) < 3 {
			http.Error(w, "starting", http.StatusBadGateway)
		} else {
			http.Redirect(w, r, f.remote().URL, http.StatusTemporaryRedirect)
		}
	}))
	defer front.Close()
	_, err := try(t, Remote{URL: front.URL, Credentials: Credentials{Token: testToken}}, protocol.Options{})
	if wantError(t, err, protocol.ErrorUsage, "307"); requests.Load() != 3 || f.clients() != 0 {
		t.Errorf("%d requests, %d clients", requests.Load(), f.clients())
	}
}

func FuzzRequest(f *testing.F) {
	f.Add(`{"id":1,"command":{"name":"send","text":"a"},"cancel":1,"confirm":{"received":9}}`)
	f.Add(`{"confirm":{"received":-1,"hold":true},"close":true}`)
	f.Fuzz(func(t *testing.T, message string) {
		var next request
		if err := decodeStrictly([]byte(message), &next); err != nil {
			if failure, ok := errors.AsType[*protocol.Error](err); !ok || failure.Kind != protocol.ErrorUsage {
				t.Fatal(err)
			}
			return
		}
		conn, _ := new(toy).Connect(t.Context(), protocol.Options{})
		r := newRelay(t.Context(), conn, "")
		must(t, r.queue(update{}))
		r.take(nil, next)
		r.end(nil)
		if r.commands.Wait(); r.confirmed != 0 {
			t.Error("a message that was never written counts as confirmed")
		}
	})
}
