package acp

import (
	"io"
	"sync/atomic"
)

// watchedReader tells the end of the input from the SDK giving up on it, which
// it does without a word at a line that is too long.
type watchedReader struct {
	io.Reader
	// ready holds the SDK back, which starts reading before it can be set up.
	ready chan struct{}
	ended atomic.Bool
}

func (r *watchedReader) Read(data []byte) (int, error) {
	<-r.ready
	n, err := r.Reader.Read(data)
	r.ended.Store(err != nil)
	return n, err
}
