package sandbox

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"freegent/workspace/policy"
	"freegent/workspace/sandbox/helper"
	"freegent/workspace/sandbox/proxy"
)

// servicesAge is how stale the list of the user's services may get, as it is slow to make.
const servicesAge = 3 * time.Second

// network joins a confined helper's commands to the world.
type network struct {
	level  helper.Level
	policy *policy.Policy
	gate   *gate
	notes  *notes
	helper *helper.Helper

	// These are guarded by Sandbox.mu.
	proxy     *proxy.Proxy
	proxyPort int
	// doors lead from inside to the user's services.
	doors map[int]*proxy.Relay
	// named are the local ports that the environment points at.
	named []int
	// services are the user's, for levels that share their network.
	services []int
	listed   time.Time

	mu sync.Mutex
	// forwards lead from the user's loopback to servers inside.
	forwards map[int]*proxy.Relay
	// reserved are all the ports on which freegent itself listens inside.
	reserved map[int]bool
	running  int
	others   bool
}

func newNetwork(level helper.Level, p *policy.Policy, gate *gate, notes *notes) *network {
	return &network{level: level, policy: p, gate: gate, notes: notes, doors: map[int]*proxy.Relay{}, forwards: map[int]*proxy.Relay{}, reserved: map[int]bool{}}
}

// open readies the network for a command.
func (n *network) open(command Command, view *helper.View) error {
	if err := n.startProxy(); err != nil {
		return fmt.Errorf("cannot start the sandbox: %w", err)
	}
	granted := append(n.policy.GrantedPorts(), command.Permit.Ports...)
	n.mu.Lock()
	idle := n.running == 0 && !n.others
	n.running++
	n.mu.Unlock()
	if n.level == helper.Namespaces {
		n.openDoors(slices.Concat(granted, n.named, localPorts(command.Text)))
		return nil
	}
	// While commands are alive, their servers cannot be told from the user's.
	if idle && time.Since(n.listed) > servicesAge {
		n.services, n.listed = helper.ListeningPorts(), time.Now()
	}
	view.Open, view.Closed = append(granted, n.proxyPort), n.services
	return nil
}

func (n *network) commandEnded(others bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.running--
	n.others = others
}

func (n *network) startProxy() error {
	if n.proxy != nil {
		return nil
	}
	var listener net.Listener
	var err error
	if n.level == helper.Namespaces {
		listener, err = n.helper.Listen(0)
	} else {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return err
	}
	n.proxyPort = listener.Addr().(*net.TCPAddr).Port
	n.reserve(n.proxyPort, true)
	n.proxy = proxy.Serve(listener, proxy.Rules{Allow: n.allow, Getenv: n.policy.Getenv})
	for _, entry := range n.policy.Env() {
		if name, value, _ := strings.Cut(entry, "="); !strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			n.named = append(n.named, localPorts(value)...)
		}
	}
	return nil
}

// allow lets a client that ignores NO_PROXY reach the commands' own servers.
func (n *network) allow(ctx context.Context, kind policy.Kind, target string) error {
	if port, _ := strconv.Atoi(target); kind == policy.Port && n.forwardsTo(port) {
		return nil
	}
	return n.gate.allow(ctx, kind, target)
}

func (n *network) forwardsTo(hostPort int) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, relay := range n.forwards {
		if relay.Port() == hostPort {
			return true
		}
	}
	return false
}

func (n *network) reserve(port int, reserved bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.reserved[port] = reserved
}

// close follows the helper's end, after which nothing else calls forward.
func (n *network) close() {
	n.forward(nil)
	for _, door := range n.doors {
		door.Close()
	}
	if n.proxy != nil {
		n.proxy.Close()
	}
}

// Serves reports whether a port on the user's loopback leads to a server that a command started.
func (s *Sandbox) Serves(port int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.confined != nil && s.confined.network.forwardsTo(port)
}
