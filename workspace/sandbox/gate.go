package sandbox

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"freegent/workspace/policy"
)

// maxQuestions keeps a command that tries many hosts from burying the user.
const maxQuestions = 20

// gate asks the user about the connections of running commands. An answer,
// even "once", holds until the next command starts: an install makes hundreds
// of connections, and retries those that fail.
type gate struct {
	policy *policy.Policy
	notes  *notes
	asking sync.WaitGroup

	mu     sync.Mutex
	closed bool
	// running are the commands that a connection may be from.
	running []string
	answers map[policy.Request]*answer
	// pending questions have kept commands waiting since then, on top of total.
	pending int
	since   time.Time
	total   time.Duration
}

type answer struct {
	given chan struct{}
	err   error
	// withdraw is nil once the answer has been given.
	withdraw context.CancelFunc
	waiters  int
	// stale is set when the command that asked may have ended.
	stale bool
}

func newGate(p *policy.Policy, notes *notes) *gate {
	return &gate{policy: p, notes: notes, answers: map[policy.Request]*answer{}}
}

// allow returns nil if a connection may be made. The question outlasts ctx, so
// that it stays put while a client times out and tries again.
func (g *gate) allow(ctx context.Context, kind policy.Kind, target string) error {
	request := policy.Request{Kind: kind, Target: target}
	if g.policy.Granted(request) {
		return nil
	}
	a, err := g.join(request)
	if err != nil {
		return err
	}
	defer func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if a.waiters--; a.waiters == 0 && a.stale && a.withdraw != nil {
			a.withdraw()
		}
	}()
	select {
	case <-a.given:
		return a.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (g *gate) join(request policy.Request) (*answer, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	a := g.answers[request]
	if a == nil {
		if g.closed || g.pending >= maxQuestions {
			return nil, errors.New("too many connections are waiting for the user's answer")
		}
		ctx, cancel := context.WithCancel(context.Background())
		a = &answer{given: make(chan struct{}), withdraw: cancel, stale: len(g.running) == 0}
		g.answers[request] = a
		if g.pending++; g.pending == 1 {
			g.since = time.Now()
		}
		asked := request
		asked.Command = strings.Join(g.running, "\n")
		g.asking.Go(func() {
			defer cancel()
			g.settle(request, a, g.policy.Allow(ctx, asked))
		})
	}
	a.waiters++
	return a, nil
}

func (g *gate) settle(request policy.Request, a *answer, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, denied := errors.AsType[*policy.Denied](err); denied {
		g.notes.add("Sandbox: " + err.Error() + ".")
	} else if err != nil && g.answers[request] == a {
		delete(g.answers, request)
	}
	if g.pending--; g.pending == 0 {
		g.total += time.Since(g.since)
	}
	a.err, a.withdraw = err, nil
	close(a.given)
}

// commandStarts takes the ports that the command has been granted.
func (g *gate) commandStarts(command string, ports []int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.running = slices.Insert(g.running, 0, command)
	for request, a := range g.answers {
		if a.withdraw == nil {
			delete(g.answers, request)
		}
	}
	for _, port := range ports {
		request := policy.Request{Kind: policy.Port, Target: strconv.Itoa(port)}
		if pending := g.answers[request]; pending != nil && pending.withdraw != nil {
			pending.withdraw()
		}
		yes := &answer{given: make(chan struct{})}
		close(yes.given)
		g.answers[request] = yes
	}
}

// commandEnded withdraws the questions that nobody is waiting on any longer.
func (g *gate) commandEnded(command string, othersAlive bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	at := slices.Index(g.running, command)
	g.running = slices.Delete(g.running, at, at+1)
	for _, a := range g.answers {
		if a.stale = true; a.withdraw != nil && (a.waiters == 0 || !othersAlive && len(g.running) == 0) {
			a.withdraw()
		}
	}
}

func (g *gate) waited() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.pending > 0 {
		return g.total + time.Since(g.since)
	}
	return g.total
}

func (g *gate) close() {
	g.mu.Lock()
	g.closed = true
	for _, a := range g.answers {
		if a.withdraw != nil {
			a.withdraw()
		}
	}
	g.mu.Unlock()
	g.asking.Wait()
}
