package transport

import (
	"io"
	"testing"
	"testing/synctest"
	"time"
)

// paced has size more bytes every 10 ms, and gives what has gathered.
type paced struct {
	start                     time.Time
	size, total, given, reads int
}

func (p *paced) Read(buffer []byte) (int, error) {
	const tick = 10 * time.Millisecond
	if p.given == p.total {
		return 0, io.EOF
	}
	time.Sleep(time.Until(p.start.Add(time.Duration(p.given/p.size+1) * tick)))
	n := min(len(buffer), min(p.total, int(time.Since(p.start)/tick)*p.size)-p.given)
	p.given, p.reads = p.given+n, p.reads+1
	return n, nil
}

func TestOnlyALongSlowReplyIsReadInBatches(t *testing.T) {
	for _, test := range []struct {
		size, events, mostReads int
		mostDelay               time.Duration
	}{
		{200, 90, 90, 0},
		{200, 1000, 290, 2 * trickleGap},
		{4000, 1000, 1000, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			source := &paced{start: time.Now(), size: test.size, total: test.size * test.events}
			n, _ := io.Copy(io.Discard, &trickle{Reader: source})
			delay := time.Since(source.start) - time.Duration(test.events)*10*time.Millisecond
			if int(n) != source.total || source.reads > test.mostReads || delay > test.mostDelay {
				t.Errorf("%+v: %d bytes in %d reads, %v late", test, n, source.reads, delay)
			}
		})
	}
}
