package compaction

import (
	"sync"

	"freegent/app/session"
	"freegent/providers/wire"
)

// Meter measures one session's context. It looks only at the messages that are
// new since it was last asked. Any goroutine may call it.
type Meter struct {
	mu sync.Mutex
	// first and last are the sources of the messages that have been measured.
	first, last *session.Entry
	messages    int
	estimate    int
	// counted is a server's latest count of this context, and estimateThen our
	// own for the same request.
	counted, estimateThen int
	// scale is real tokens for each estimated one. It outlasts a compaction.
	scale float64
}

// Reading is the size of a context, with the system message and the tools.
type Reading struct {
	// Tokens is the latest count of a server, plus an estimate of what has come since.
	Tokens int
	// Accepted is the size of the latest request that was answered since the
	// last compaction, or zero.
	Accepted int

	estimate int
	scale    float64
}

// Tokenizers stay within these multiples of the estimate. A lower count is not
// of the whole request, as from a server that leaves out what it had cached. A
// higher one includes something of the server's own, which won't grow.
const leastScale, mostScale = 0.5, 3

// Read measures history as it would be sent after request's own messages.
func (m *Meter) Read(request wire.Request, history session.Context) Reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	sources := history.Sources
	if m.messages > len(sources) || m.messages > 0 && (sources[0] != m.first || sources[m.messages-1] != m.last) {
		m.messages, m.estimate, m.counted, m.estimateThen = 0, 0, 0, 0
	}
	fixed := fixedTokens(request)
	for ; m.messages < len(sources); m.messages++ {
		source, before := sources[m.messages], fixed+m.estimate
		// A reply that a compaction has kept was counted with a history that is gone.
		stale := sources[0].Kind == session.KindCompaction && source.ID < sources[0].ID
		if source.Kind == session.KindReply && source != m.last && !stale {
			m.counted, m.estimateThen = before, before
			if scale := float64(source.Reply.Usage.Input) / float64(before); scale >= leastScale {
				if m.counted = source.Reply.Usage.Input; scale <= mostScale {
					m.scale = scale
				}
			}
		}
		m.estimate += messagesTokens(history.Messages[m.messages])
		m.first, m.last = sources[0], source
	}
	reading := Reading{Accepted: m.counted, estimate: fixed + m.estimate, scale: max(m.scale, 1)}
	reading.Tokens = m.counted + int(float64(reading.estimate-m.estimateThen)*reading.scale)
	return reading
}

// Limit is how much of a window may be used before a compaction. The rest is
// for the reply.
func Limit(window int) int { return window - max(window*15/100, min(window/4, 4096)) }

// Full reports whether the context must be compacted before it is sent. With
// the window unknown, only an overflow can tell.
func (r Reading) Full(window int) bool { return window > 0 && r.Tokens > Limit(window) }

// WindowAfterOverflow is the window to compact for, once a server has refused
// the context that was read. window is the one that is known, or zero. The
// result is below what was refused, so each overflow leaves less.
func (r Reading) WindowAfterOverflow(window int) int {
	fits := r.Tokens
	switch {
	case r.Accepted == 0 && (window == 0 || fits < window):
		// Nothing has been seen to fit, so the true window may be far smaller.
		fits /= 3
	case r.Accepted > 0 && window == 0:
		fits = min(fits, max(2*r.Accepted, fits/3))
	}
	if window > 0 {
		return min(window, fits)
	}
	return fits
}
