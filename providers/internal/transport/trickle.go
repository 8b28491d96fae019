package transport

import (
	"io"
	"time"
)

const (
	// A reply is read as it comes for trickleAfter, and then, while it comes in
	// pieces under trickleBytes, once every trickleGap: a frame of the screen.
	trickleAfter = time.Second
	trickleBytes = 2 << 10
	trickleGap   = 50 * time.Millisecond
)

// trickle lets the tokens of a slow reply gather in the socket. Waking for each
// costs far more, in the scheduler and the kernel, than all that is done with it.
type trickle struct {
	io.Reader
	// began is when the first bytes came, and next when to read again.
	began, next time.Time
}

func (t *trickle) Read(buffer []byte) (int, error) {
	time.Sleep(time.Until(t.next))
	n, err := t.Reader.Read(buffer)
	if now := time.Now(); t.began.IsZero() {
		t.began = now
	} else if n < trickleBytes && now.Sub(t.began) > trickleAfter {
		t.next = now.Add(trickleGap)
	}
	return n, err
}
