package client

import (
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// A command's result keeps this much of its output's start and end, which
// together is what a tool's result may hold.
const (
	headBytes = 10_000
	tailBytes = 20_000
)

// output collects what a command writes, in bounded memory.
type output struct {
	grew chan struct{}

	mu         sync.Mutex
	head, tail []byte
	total      int64
	// unreported is the end of what report has yet to pass on.
	unreported []byte
}

func newOutput() *output { return &output{grew: make(chan struct{}, 1)} }

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.total += int64(len(data))
	toHead := min(len(data), headBytes-len(o.head))
	o.head = append(o.head, data[:toHead]...)
	o.tail = appendKeepingEnd(o.tail, data[toHead:])
	o.unreported = appendKeepingEnd(o.unreported, data)
	wake(o.grew)
	return len(data), nil
}

func appendKeepingEnd(buffer, data []byte) []byte {
	buffer = append(buffer, data...)
	if excess := len(buffer) - tailBytes; excess > 0 {
		buffer = append(buffer[:0], buffer[excess:]...)
	}
	return buffer
}

// wake signals on a channel of capacity one without waiting.
func wake(signal chan<- struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// report passes new output on until done is closed.
func (o *output) report(onOutput func(string), done <-chan struct{}) {
	for finished := false; !finished; {
		select {
		case <-o.grew:
		case <-done:
			finished = true
		}
		if text := o.takeUnreported(); text != "" && onOutput != nil {
			onOutput(text)
		}
		select {
		case <-time.After(liveInterval):
		case <-done:
		}
	}
}

// takeUnreported holds back a character that has not arrived in full.
func (o *output) takeUnreported() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	end := len(o.unreported)
	for start := max(end-utf8.UTFMax+1, 0); start < end; start++ {
		if !utf8.FullRune(o.unreported[start:]) {
			end = start
		}
	}
	text := string(o.unreported[:end])
	o.unreported = append(o.unreported[:0], o.unreported[end:]...)
	return strings.ToValidUTF8(text, "\uFFFD")
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	gap := ""
	if left := o.total - int64(len(o.head)+len(o.tail)); left > 0 {
		gap = fmt.Sprintf("\n[… %d bytes left out …]\n", left)
	}
	return strings.ToValidUTF8(string(o.head)+gap+string(o.tail), "\uFFFD")
}
