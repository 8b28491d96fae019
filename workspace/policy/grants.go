package policy

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// Kind is what a Request is for. Its value is the key of the setting that
// remembers the answer.
type Kind string

// The kinds of request.
const (
	// Host is a host to be reached through the proxy.
	Host Kind = "hosts"
	// Path is a file or folder to be written.
	Path Kind = "paths"
	// Port is a service on the user's loopback.
	Port Kind = "ports"
	// Command is a command to be run where commands have to ask.
	Command Kind = "commands"
	// Escalate is a command to be run outside the sandbox.
	Escalate Kind = "escalate"
	// Tool is one of an MCP server's, which no sandbox holds. The request's Command has its arguments.
	Tool Kind = "tools"
)

// Request is something that needs the user's yes.
type Request struct {
	Kind Kind
	// Target is the host, path, port or command.
	Target string
	// Command is the one that wants a host, path or port, if any.
	Command string
	// Reason says why a command asks.
	Reason string
}

// String completes "The agent wants to ...".
func (r Request) String() string {
	switch r.Kind {
	case Host:
		return "reach " + r.Target
	case Path:
		return "write to " + r.Target
	case Port:
		return "reach local port " + r.Target
	case Tool:
		return "call " + r.Target
	case Escalate:
		return "run outside the sandbox: " + r.Target
	}
	return "run: " + r.Target
}

// Decision answers a Request.
type Decision struct {
	Allowed bool
	// Remember keeps a yes for the rest of the session.
	Remember bool
	// Reason goes to the model with a no.
	Reason string
}

// Asker puts a request to the user. Several goroutines may call it at once.
type Asker func(ctx context.Context, request Request) (Decision, error)

// Grants are the requests that need not be made again.
type Grants struct {
	// Hosts may begin with "*." to cover subdomains.
	Hosts, Paths []string
	Ports        []int
	// Commands and Escalate match a command's whole text.
	Commands, Escalate []string
	Tools              []string
}

// granted are a session's grants, which its sub-tasks share.
type granted struct {
	sync.Mutex
	Grants
	askEach atomic.Bool
}

// Denied is the error of a request that the user refused.
type Denied struct {
	Request Request
	Reason  string
}

func (d *Denied) Error() string {
	text := "permission to " + d.Request.String() + " was refused"
	if d.Reason != "" {
		text += " (" + d.Reason + ")"
	}
	return text + ". Do not try to get around this: go on without it, or say what you need"
}

// Allow returns nil if the request is granted already or the user says yes.
func (p *Policy) Allow(ctx context.Context, request Request) error {
	if p.Granted(request) {
		return nil
	}
	if p.ask == nil {
		return &Denied{request, "there is nobody to ask"}
	}
	decision, err := p.ask(ctx, request)
	switch {
	case err != nil:
		return fmt.Errorf("asking to %s: %w", request, err)
	case !decision.Allowed:
		return &Denied{request, decision.Reason}
	case decision.Remember:
		p.grant(request)
	}
	return nil
}

// ShareAnswers makes p and parent remember each other's answers. Call it before p is used.
func (p *Policy) ShareAnswers(parent *Policy) { p.grants = parent.grants }

// Granted reports whether an earlier answer covers the request.
func (p *Policy) Granted(request Request) bool {
	p.grants.Lock()
	defer p.grants.Unlock()
	switch target := request.Target; request.Kind {
	case Host:
		return slices.ContainsFunc(p.grants.Hosts, func(pattern string) bool { return matchHost(pattern, target) })
	case Path:
		return WithinAny(target, p.grants.Paths)
	case Port:
		port, _ := strconv.Atoi(target)
		return slices.Contains(p.grants.Ports, port)
	case Command:
		return slices.Contains(p.grants.Commands, target)
	case Tool:
		return slices.Contains(p.grants.Tools, target)
	default:
		return slices.Contains(p.grants.Escalate, target)
	}
}

func (p *Policy) grant(request Request) {
	p.grants.Lock()
	defer p.grants.Unlock()
	switch target := request.Target; request.Kind {
	case Host:
		p.grants.Hosts = append(p.grants.Hosts, target)
	case Path:
		p.grants.Paths = append(p.grants.Paths, target)
	case Port:
		port, _ := strconv.Atoi(target)
		p.grants.Ports = append(p.grants.Ports, port)
	case Command:
		p.grants.Commands = append(p.grants.Commands, target)
	case Tool:
		p.grants.Tools = append(p.grants.Tools, target)
	default:
		p.grants.Escalate = append(p.grants.Escalate, target)
	}
}

func matchHost(pattern, host string) bool {
	pattern = strings.ToLower(pattern)
	if strings.HasPrefix(pattern, "*.") {
		return strings.HasSuffix(host, pattern[1:])
	}
	return pattern == host
}
