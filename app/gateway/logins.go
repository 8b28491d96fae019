package gateway

import (
	"maps"
	"net/netip"
	"sync"
	"time"
)

const (
	freeFailures = 3
	maxLoginWait = 30 * time.Second
	// forgiveAfter is the quiet time after which a source's failures are forgotten.
	forgiveAfter = 10 * time.Minute
	// Past maxSources, further ones are slowed together.
	maxSources = 4096
)

// logins slows those who guess. While a source waits, even its right guess is
// refused: a delayed answer alone would not slow one who guesses in parallel.
type logins struct {
	mu      sync.Mutex
	sources map[netip.Prefix]failures
	swept   time.Time
}

type failures struct {
	count int
	last  time.Time
}

// attempt records a log-in, or returns how long its source must still wait.
func (l *logins) attempt(address string, right bool, now time.Time) time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.swept) > time.Minute {
		l.swept = now
		maps.DeleteFunc(l.sources, func(_ netip.Prefix, f failures) bool { return now.Sub(f.last) > forgiveAfter })
	}
	source := sourceOf(address)
	if _, known := l.sources[source]; !known && len(l.sources) >= maxSources {
		source = netip.Prefix{}
	}
	f := l.sources[source]
	if f.count > freeFailures {
		pause := min(time.Second<<min(f.count-freeFailures-1, 10), maxLoginWait)
		if wait := f.last.Add(pause).Sub(now); wait > 0 {
			return wait
		}
	}
	// A success forgives nothing, since behind a proxy all share one source.
	if !right {
		if l.sources == nil {
			l.sources = map[netip.Prefix]failures{}
		}
		l.sources[source] = failures{f.count + 1, now}
	}
	return 0
}

// sourceOf takes an IPv6 network for one source, as one host often has all of it.
func sourceOf(address string) netip.Prefix {
	from, _ := netip.ParseAddrPort(address)
	host := from.Addr().Unmap()
	source, _ := host.Prefix(min(host.BitLen(), 64))
	return source
}
