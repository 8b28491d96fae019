package browser

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"freegent/workspace"
)

// The limits of native messaging, towards the browser and from it.
const maxCommand, maxOutcome = 1 << 20, 64 << 20

type relay struct {
	key    string
	lastID atomic.Int64
	// waiting maps a command's id to the channel for its outcome.
	waiting sync.Map

	writing   sync.Mutex
	toBrowser io.Writer
}

// Relay joins clients to the extension whose origin the browser has named as
// caller, until the browser or ctx ends it. A read of fromBrowser may outlast it.
func (h Home) Relay(ctx context.Context, caller string, fromBrowser io.Reader, toBrowser io.Writer) error {
	if caller != h.origin() {
		return fmt.Errorf("%q is not the extension in %s", caller, h.Extension())
	}
	key, err := h.key()
	if err != nil {
		return err
	}
	listener, socket, err := h.listen()
	if err != nil {
		return fmt.Errorf("cannot open the relay's socket: %w", err)
	}
	r := &relay{key: key, toBrowser: toBrowser}
	ctx, end := context.WithCancelCause(ctx)
	go func() { end(r.receive(fromBrowser)) }()
	var clients sync.WaitGroup
	clients.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				end(err)
				return
			}
			clients.Go(func() { r.serve(ctx, conn) })
		}
	})
	<-ctx.Done()
	os.Remove(socket)
	listener.Close()
	clients.Wait()
	if err := context.Cause(ctx); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// listen moves the socket into place once it listens, or a client could take it for a dead one.
func (h Home) listen() (listener net.Listener, socket string, err error) {
	name := rand.Text()[:8]
	if err := os.MkdirAll(h.sockets(), 0o700); err != nil {
		return nil, "", err
	}
	err = workspace.WithSocketPath(h.path(name), func(path string) error {
		listener, err = net.Listen("unix", path)
		return err
	})
	if err != nil {
		return nil, "", err
	}
	socket = filepath.Join(h.sockets(), name)
	if err = errors.Join(os.Chmod(h.path(name), 0o600), os.Rename(h.path(name), socket)); err != nil {
		listener.Close()
	}
	return listener, socket, err
}

func (r *relay) receive(fromBrowser io.Reader) error {
	for {
		var answer outcome
		if err := readFrame(fromBrowser, &answer); err != nil {
			return err
		}
		if waiter, ok := r.waiting.LoadAndDelete(answer.ID); ok {
			waiter.(chan outcome) <- answer
		}
	}
}

func (r *relay) serve(ctx context.Context, conn net.Conn) {
	ctx, cancel := context.WithTimeout(ctx, commandLimit+time.Second)
	defer cancel()
	context.AfterFunc(ctx, func() { conn.Close() })
	var c command
	answer := outcome{Error: "the relay was given the wrong key: share the tab again"}
	if json.NewDecoder(io.LimitReader(conn, 2*maxCommand)).Decode(&c) != nil {
		return
	}
	if subtle.ConstantTimeCompare([]byte(c.Key), []byte(r.key)) == 1 {
		answer = r.forward(ctx, c)
	}
	_ = json.NewEncoder(conn).Encode(answer) // the client may have left
}

func (r *relay) forward(ctx context.Context, c command) outcome {
	c.Key, c.ID = "", r.lastID.Add(1)
	waiter := make(chan outcome, 1)
	r.waiting.Store(c.ID, waiter)
	defer r.waiting.Delete(c.ID)
	r.writing.Lock()
	err := writeFrame(r.toBrowser, c)
	r.writing.Unlock()
	if err != nil {
		return outcome{Error: err.Error()}
	}
	select {
	case answer := <-waiter:
		return answer
	case <-ctx.Done():
		return outcome{Error: "the browser has stopped sharing"}
	}
}

// A frame of native messaging is JSON after its length.
func writeFrame(w io.Writer, message any) error {
	data, err := json.Marshal(message)
	if err != nil {
		return err
	}
	if len(data) > maxCommand {
		return errors.New("the browser takes at most 1 MB at a time")
	}
	_, err = w.Write(append(binary.NativeEndian.AppendUint32(nil, uint32(len(data))), data...))
	return err
}

func readFrame(r io.Reader, message any) error {
	var length uint32
	if err := binary.Read(r, binary.NativeEndian, &length); err != nil {
		return err
	}
	if length > maxOutcome {
		return fmt.Errorf("a message of %d bytes is too long", length)
	}
	data := make([]byte, length)
	if _, err := io.ReadFull(r, data); err != nil {
		return err
	}
	return json.Unmarshal(data, message)
}
