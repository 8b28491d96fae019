package app

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"freegent/app/config"
	"freegent/app/protocol"
	"freegent/app/secrets"
	"freegent/workspace/mcp"
	"freegent/workspace/policy"
	"freegent/workspace/tools"
)

// serverPatience is how long after their start a turn still waits for MCP
// servers. The tools of a slower one join at a later step.
const serverPatience = 5 * time.Second

// servers are a family's MCP servers.
type servers struct {
	// changes counts the changes to what they offer.
	changes atomic.Int64
	hub     atomic.Pointer[mcp.Hub]

	// variables holds, as keys, the name and value of each that a server was given.
	variables sync.Map

	mu       sync.Mutex
	settings map[string]config.MCPServer
	started  time.Time
}

// serverSecrets also notes each variable for the sub-tasks in copies, which have maskers of their own.
type serverSecrets struct {
	*secrets.Masker
	variables *sync.Map
}

func (s serverSecrets) AddVariable(name, value string) {
	s.variables.Store([2]string{name, value}, true)
	s.Masker.AddVariable(name, value)
}

// follow starts the servers of the settings, unless those are running, and returns their hub or nil.
func (s *servers) follow(top *task) (*mcp.Hub, time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := top.wantedServers()
	if top.engine.Specialist == nil && len(wanted)+len(s.settings) > 0 && !reflect.DeepEqual(wanted, s.settings) {
		if old := s.hub.Swap(nil); old != nil {
			old.Close()
		}
		options := mcp.Options{Folder: top.project.root, Env: top.options.Environment, Secrets: serverSecrets{top.project.masker, &s.variables}, Version: protocol.Release}
		options.Changed = func() { s.changed(top) }
		for _, name := range slices.Sorted(maps.Keys(wanted)) {
			server := wanted[name]
			options.Servers = append(options.Servers, mcp.Server{Name: name, Command: server.Command, Args: server.Args, Env: server.Env, URL: server.URL, Headers: server.Headers})
		}
		s.settings, s.started = wanted, time.Now()
		s.hub.Store(mcp.Start(options))
		s.changed(top)
	}
	return s.hub.Load(), s.started
}

func (t *task) wantedServers() map[string]config.MCPServer {
	wanted := map[string]config.MCPServer{}
	for name, server := range t.options.Servers {
		wanted[name] = config.MCPServer(server)
	}
	maps.Copy(wanted, t.config.Settings().MCP)
	return wanted
}

func (s *servers) changed(top *task) {
	s.changes.Add(1)
	statuses := s.statuses()
	top.feed.Update(func(status *protocol.Status) { status.MCP = statuses })
	for _, server := range statuses {
		if server.Failed && top.life.Err() == nil {
			top.mentionOnce(fmt.Sprintf("The MCP server %s failed: %s", server.Name, server.State))
		}
	}
}

func (s *servers) await(ctx context.Context, t *task) {
	if hub, started := s.follow(t.family.top); hub != nil {
		t.setActivity("waiting for MCP servers")
		ctx, cancel := context.WithDeadline(ctx, started.Add(serverPatience))
		defer cancel()
		hub.Wait(ctx)
	}
}

func (s *servers) statuses() (statuses []protocol.MCPServer) {
	hub := s.hub.Load()
	if hub == nil {
		return nil
	}
	for _, status := range hub.Statuses() {
		state := map[mcp.State]string{mcp.Starting: "starting", mcp.Ready: protocol.Count(status.Tools, "tool"), mcp.Failed: status.Problem}[status.State]
		statuses = append(statuses, protocol.MCPServer{Name: status.Name, State: state, Failed: status.State == mcp.Failed})
	}
	return statuses
}

func (s *servers) close() {
	if hub := s.hub.Swap(nil); hub != nil {
		hub.Close()
	}
}

func (t *task) serverTools(k *kit) []tools.Tool {
	hub, _ := t.family.servers.follow(t.family.top)
	if hub == nil {
		return nil
	}
	offered := hub.Tools(mcp.Access{Allows: k.allows, ReadOnly: t.bounds.policy.ReadOnly(), Approve: t.approveServerTool})
	for key := range t.family.servers.variables.Range {
		variable := key.([2]string)
		t.project.masker.AddVariable(variable[0], variable[1])
	}
	return offered
}

func (t *task) approveServerTool(ctx context.Context, tool string, args json.RawMessage) error {
	var detail bytes.Buffer
	if json.Indent(&detail, args, "", "  ") != nil {
		detail.Write(args)
	}
	return t.bounds.policy.Allow(ctx, policy.Request{Kind: policy.Tool, Target: tool, Command: detail.String()})
}
