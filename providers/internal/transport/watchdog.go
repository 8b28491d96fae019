package transport

import (
	"context"
	"io"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

const (
	// pingPatience is how many stall limits a server may fill with pings alone.
	pingPatience = 4
	// afterFinish is the stall limit once all that can be missing is the token counts.
	afterFinish = 3 * time.Second
	// drainTimeout is how long a finished reply waits for its response to end.
	drainTimeout = 50 * time.Millisecond
)

// watchdog cancels a request whose server has gone silent. Only time spent
// waiting for the server counts, not time spent on what it sent.
type watchdog struct {
	io.ReadCloser
	limit  time.Duration
	timer  *time.Timer
	cancel context.CancelFunc
	// waited is the time since the last event.
	waited    time.Duration
	connected atomic.Bool
}

func watch(ctx context.Context, limit time.Duration) (context.Context, *watchdog) {
	ctx, cancel := context.WithCancel(ctx)
	dog := &watchdog{limit: limit, cancel: cancel, timer: time.AfterFunc(limit, cancel)}
	trace := &httptrace.ClientTrace{
		GetConn: func(string) { dog.connected.Store(false) },
		GotConn: func(httptrace.GotConnInfo) { dog.connected.Store(true) },
	}
	return httptrace.WithClientTrace(ctx, trace), dog
}

func (w *watchdog) guard(body io.ReadCloser) io.ReadCloser {
	w.ReadCloser = body
	return w
}

func (w *watchdog) Read(buffer []byte) (int, error) {
	start := time.Now()
	w.timer.Reset(min(w.limit, pingPatience*w.limit-w.waited))
	n, err := w.ReadCloser.Read(buffer)
	w.timer.Stop()
	w.waited += time.Since(start)
	return n, err
}

func (w *watchdog) sawEvent(finished bool) {
	if w.waited = 0; finished {
		w.limit = min(w.limit, afterFinish)
	}
}

// drain reads to the end of the response, without which its connection is not used again.
func (w *watchdog) drain() {
	w.timer.Reset(drainTimeout)
	_, _ = io.Copy(io.Discard, w.ReadCloser)
}

func (w *watchdog) close() {
	w.timer.Stop()
	w.cancel()
}
