package gateway

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
)

// The WebSocket library takes the end of the connection, in the middle of a
// message, for the end of that message. So it is never shown an io.EOF.
func unexpected(count int, err error) (int, error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return count, err
}

// endlessWriter does that for a server.
type endlessWriter struct{ http.ResponseWriter }

func (w endlessWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(w.ResponseWriter).Hijack()
	return endlessConn{conn}, buffers, err
}

type endlessConn struct{ net.Conn }

func (c endlessConn) Read(data []byte) (int, error) { return unexpected(c.Conn.Read(data)) }

// endlessTransport does that for a client.
type endlessTransport struct{ http.RoundTripper }

func (t endlessTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if upgraded, ok := response.Body.(io.ReadWriteCloser); ok {
		response.Body = endlessBody{upgraded}
	}
	return response, nil
}

type endlessBody struct{ io.ReadWriteCloser }

func (b endlessBody) Read(data []byte) (int, error) { return unexpected(b.ReadWriteCloser.Read(data)) }
