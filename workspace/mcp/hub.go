// Package mcp gives the agent the tools of Model Context Protocol servers.
//
// Servers start in the background, and nothing here waits for one unless it is
// asked to. A server that stops is started again by the next call of its tools.
package mcp

import (
	"context"
	"slices"
	"strings"
	"sync"
)

// Server says how to reach a server: by Command or by URL. In Args, Env, URL
// and Headers, ${NAME} stands for a variable of the user's environment.
type Server struct {
	Name    string
	Command string
	Args    []string
	Env     map[string]string
	URL     string
	Headers map[string]string
}

// Secrets keeps the tokens that servers are given out of what they say.
type Secrets interface {
	AddVariable(name, value string)
	Mask(text string) string
}

// Options describe a workspace's servers.
type Options struct {
	Servers []Server
	// Folder is where commands start.
	Folder string
	// Env is the user's environment. A command inherits only its harmless part.
	Env     []string
	Secrets Secrets
	// Version is this program's, which servers are told.
	Version string
	// Changed, if set, is called from any goroutine after a status or a list of tools changes.
	Changed func()
}

// State is where a server is in its life.
type State string

// The states.
const (
	Starting State = "starting"
	Ready    State = "ready"
	Failed   State = "failed"
)

// Status is what the user is shown of a server.
type Status struct {
	Name  string
	State State
	Tools int
	// Problem says why it failed.
	Problem string
}

// Hub holds the connections. It is safe for concurrent use.
type Hub struct {
	options Options
	servers []*server
	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup
}

// Start returns at once. The caller must Close the hub.
func Start(options Options) *Hub {
	h := &Hub{options: options}
	h.life, h.end = context.WithCancel(context.Background())
	for _, config := range options.Servers {
		h.servers = append(h.servers, &server{hub: h, config: config, progress: map[string]func(string){}})
	}
	slices.SortFunc(h.servers, func(a, b *server) int { return strings.Compare(a.config.Name, b.config.Name) })
	for _, s := range h.servers {
		s.mu.Lock()
		s.begin()
		s.mu.Unlock()
	}
	return h
}

// Wait returns when no server is still starting, or when ctx ends.
func (h *Hub) Wait(ctx context.Context) {
	for _, s := range h.servers {
		s.mu.Lock()
		settled := s.current.settled
		s.mu.Unlock()
		select {
		case <-settled:
		case <-ctx.Done():
			return
		}
	}
}

// Statuses lists the servers by name.
func (h *Hub) Statuses() []Status {
	var all []Status
	for _, s := range h.servers {
		all = append(all, s.status())
	}
	return all
}

// Close stops every server, with whatever it started.
func (h *Hub) Close() error {
	h.end()
	for _, s := range h.servers {
		s.mu.Lock()
		s.closed = true
		s.mu.Unlock()
	}
	h.running.Wait()
	return nil
}

func (h *Hub) changed() {
	if h.options.Changed != nil && h.life.Err() == nil {
		h.options.Changed()
	}
}
