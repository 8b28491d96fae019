package gateway

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

// headerAlone is a frame that announces five bytes, masked as a client's must be.
const headerAlone = "\x81\x85\x00\x00\x00\x00"

func TestACutInsideAMessageIsNoMessageToTheGateway(t *testing.T) {
	f := start(t)
	conn, err := net.Dial("tcp", strings.TrimPrefix(f.remote().URL, "ws://"))
	must(t, err)
	defer conn.Close()
	fmt.Fprintf(conn, "GET / HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"+
		"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Protocol: %s\r\nAuthorization: Bearer %s\r\n\r\n", subprotocol, testToken)
	_, err = conn.Read(make([]byte, 1))
	must(t, err)
	fmt.Fprint(conn, headerAlone)
	must(t, conn.(*net.TCPConn).CloseWrite())
	if answer, _ := io.ReadAll(conn); strings.Contains(string(answer), "error") {
		t.Errorf("it was taken for a message: %s", answer)
	}
}

func TestACutInsideAMessageIsNoMessageToTheClient(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			defer hangUp(socket)
			message, _ := socket.Writer(r.Context(), websocket.MessageBinary)
			_, _ = message.Write(make([]byte, 10))
			// The pong flushes the unfinished message.
			_, _, _ = socket.Read(r.Context())
		}
	}))
	defer server.Close()
	socket, _, err := websocket.Dial(t.Context(), server.URL, &websocket.DialOptions{HTTPClient: httpClient(&http.Transport{})}) //nolint:bodyclose // Dial closes it.
	must(t, err)
	defer hangUp(socket)
	go func() { _ = socket.Ping(t.Context()) }()
	_, message, err := socket.Reader(t.Context())
	must(t, err)
	must(t, socket.Write(t.Context(), websocket.MessageText, nil))
	if data, err := io.ReadAll(message); err == nil {
		t.Errorf("%d bytes were taken for a whole message", len(data))
	}
}
