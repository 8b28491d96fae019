package harness

import (
	"os"
	"strings"
)

// ThroughGateway is set by $FREEGENT_TEST_GATEWAY, to run each screen's engine in a gateway.
func ThroughGateway() bool { return os.Getenv("FREEGENT_TEST_GATEWAY") != "" }

// Gateway is a running `freegent gateway`.
type Gateway struct {
	*Process
	// These are what it printed, where it did.
	Socket, URL, Token, Fingerprint string
}

// StartGateway runs `freegent gateway` with exactly these arguments, and waits until it listens.
func (p *Project) StartGateway(args ...string) *Gateway {
	p.t.Helper()
	g := &Gateway{Process: StartProcess(p.t, p.Freegent(append([]string{"gateway"}, args...)...))}
	Eventually(p.t, "the gateway to listen", func() bool {
		select {
		case <-g.Exited():
			p.t.Fatalf("the gateway ended: %s", g.Wait())
		default:
		}
		return g.Stdout() != ""
	})
	fields := map[string]*string{"socket": &g.Socket, "url": &g.URL, "token": &g.Token, "tls-fingerprint": &g.Fingerprint}
	for line := range strings.Lines(g.Stdout()) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), " "); fields[name] != nil {
			*fields[name] = strings.TrimSpace(value)
		}
	}
	return g
}

// Attach is Screen under `freegent attach`. The gateway that it may start ends with the test.
func (p *Project) Attach(args ...string) *Terminal {
	p.t.Helper()
	screen := p.StartAttach(Options{}, args...)
	screen.WaitUntilReady()
	return screen
}

// StartAttach is Attach in any terminal, without the wait.
func (p *Project) StartAttach(options Options, args ...string) *Terminal {
	p.t.Helper()
	if !p.stopsGateway {
		p.stopsGateway = true
		stop := p.Freegent("gateway", "stop")
		p.t.Cleanup(func() {
			if output, err := stop.CombinedOutput(); err != nil {
				p.t.Errorf("stopping the gateway: %v: %s", err, output)
			}
		})
	}
	return StartTerminal(p.t, p.Freegent(append(append([]string{"attach"}, p.Flags...), args...)...), options)
}
