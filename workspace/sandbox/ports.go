package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"freegent/workspace/policy"
	"freegent/workspace/sandbox/helper"
	"freegent/workspace/sandbox/proxy"
)

const maxForwards = 64

var localAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:localhost|127\.0\.0\.1|\[::1\]):(\d{1,5})`)
})

func localPorts(text string) []int {
	if !strings.Contains(text, "localhost:") && !strings.Contains(text, "127.0.0.1:") && !strings.Contains(text, "[::1]:") {
		return nil
	}
	var ports []int
	for _, match := range localAddress().FindAllStringSubmatch(text, 16) {
		if port, err := strconv.ParseUint(match[1], 10, 16); err == nil && port > 0 {
			ports = append(ports, int(port))
		}
	}
	return ports
}

// openDoors listens inside on those of ports where the user has a service, so
// that connecting to one asks for it. Other ports are left to the commands.
// It does not hold the lock while it waits for the helper, which calls forward.
func (n *network) openDoors(ports []int) {
	for port, door := range n.doors {
		if !inUse(port) {
			door.Close()
			delete(n.doors, port)
			n.reserve(port, false)
		}
	}
	for _, port := range ports {
		if n.doors[port] != nil || port == n.proxyPort || n.forwardsTo(port) || !inUse(port) {
			continue
		}
		n.reserve(port, true)
		listener, err := n.helper.Listen(port)
		if err != nil {
			n.reserve(port, false) // A command's own server has the port.
			continue
		}
		n.doors[port] = proxy.NewRelay(listener, func(ctx context.Context) (net.Conn, error) {
			if err := n.gate.allow(ctx, policy.Port, strconv.Itoa(port)); err != nil {
				return nil, err
			}
			return helper.DialLoopback(port)
		})
	}
}

// inUse reports whether the user has a service on port, without touching it:
// binding fails only if something listens there.
func inUse(port int) bool {
	for family, address := range map[int]syscall.Sockaddr{
		syscall.AF_INET:  &syscall.SockaddrInet4{Port: port, Addr: [4]byte{127, 0, 0, 1}},
		syscall.AF_INET6: &syscall.SockaddrInet6{Port: port, Addr: [16]byte{15: 1}},
	} {
		fd, err := syscall.Socket(family, syscall.SOCK_STREAM, 0)
		if err != nil {
			continue
		}
		if err = syscall.SetsockoptInt(fd, syscall.SOL_SOCKET, syscall.SO_REUSEADDR, 1); err == nil {
			err = syscall.Bind(fd, address)
		}
		syscall.Close(fd)
		if errors.Is(err, syscall.EACCES) {
			return slices.Contains(helper.ListeningPorts(), port)
		} else if errors.Is(err, syscall.EADDRINUSE) {
			return true
		}
	}
	return false
}

// forward makes the servers that listen inside on ports reachable on the user's loopback.
func (n *network) forward(ports []int) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for port, relay := range n.forwards {
		if !slices.Contains(ports, port) {
			n.notes.remove(forwardNote(port, relay.Port()))
			relay.Close()
			delete(n.forwards, port)
		}
	}
	for _, port := range ports {
		if n.forwards[port] != nil || n.reserved[port] || len(n.forwards) >= maxForwards {
			continue
		}
		listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
		if err != nil {
			if listener, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
				continue
			}
		}
		relay := proxy.NewRelay(listener, func(context.Context) (net.Conn, error) { return n.helper.Dial(port) })
		n.forwards[port] = relay
		n.notes.add(forwardNote(port, relay.Port()))
	}
}

func forwardNote(port, hostPort int) string {
	if port == hostPort {
		return fmt.Sprintf("A server listens on localhost:%d, for commands and for the user.", port)
	}
	return fmt.Sprintf("A server listens on localhost:%d for commands. That port is not free on the user's machine, so the user reaches it at localhost:%d.", port, hostPort)
}
