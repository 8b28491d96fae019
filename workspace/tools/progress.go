package tools

import (
	"sync"
	"time"
)

// progress masks live output, which may come from any goroutine.
type progress struct {
	mu     sync.Mutex
	stream maskedStream
	send   func(string)
	// refresh, if set, comes before each chunk.
	refresh func()
}

func (p *progress) write(chunk string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.refresh != nil {
		p.refresh()
	}
	if p.send == nil {
		return
	}
	if text := p.stream.next(chunk); text != "" {
		p.send(text)
	}
}

func (p *progress) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if text := p.stream.rest(); text != "" {
		p.send(text)
	}
	p.send = nil
}

// refresher takes in the .env files that a running command writes. Thorough
// searches get a second, and from then on a tenth of the time.
func refresher(secrets Secrets, thorough bool) func() {
	began := time.Now()
	var spent time.Duration
	return func() {
		start := time.Now()
		secrets.Refresh(thorough && spent < time.Second+start.Sub(began)/10)
		spent += time.Since(start)
	}
}
