// Package acp lets an editor drive the engine through the Agent Client Protocol.
// An editor's session is one connection, whose events are read only while a
// prompt runs: an editor shows nothing, and asks nothing, between prompts.
package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"freegent/app/protocol"
)

// The error codes of JSON-RPC and ACP.
const (
	codeInvalidParams = -32602
	codeInternal      = -32603
	codeAuthRequired  = -32000
)

// Serve speaks to an editor until it closes input or ctx ends. Each session
// starts from options. The caller closes the engine.
func Serve(ctx context.Context, engine protocol.Engine, options protocol.Options, input io.Reader, output io.Writer) error {
	options.Interactive = true
	a := &agent{engine: engine, options: options, sessions: map[sdk.SessionId]*session{}}
	reader := &watchedReader{Reader: input, ready: make(chan struct{})}
	a.editor = sdk.NewAgentSideConnection(a, output, reader)
	a.editor.SetLogger(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	close(reader.ready)
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-a.editor.Done():
	}
	if !reader.ended.Load() {
		return errors.New("cannot read on from the editor: one message can have at most 10 MiB")
	}
	return nil
}

// agent implements sdk.Agent and sdk.AgentLoader.
type agent struct {
	engine  protocol.Engine
	options protocol.Options
	editor  *sdk.AgentSideConnection

	mu       sync.Mutex
	sessions map[sdk.SessionId]*session
}

// forEditor puts the cause where editors show it. The SDK would bury it in the error's data.
func forEditor(err error) error {
	if err == nil {
		return nil
	}
	code := codeInternal
	if known, ok := errors.AsType[*protocol.Error](err); ok && known.Kind == protocol.ErrorUsage {
		code = codeInvalidParams
	}
	return sdk.NewRequestError(code, err.Error(), nil)
}

func (a *agent) Initialize(context.Context, sdk.InitializeRequest) (sdk.InitializeResponse, error) {
	return sdk.InitializeResponse{
		ProtocolVersion: sdk.ProtocolVersionNumber,
		AgentInfo:       &sdk.Implementation{Name: "freegent", Version: protocol.Release},
		AuthMethods:     []sdk.AuthMethod{},
		AgentCapabilities: sdk.AgentCapabilities{
			LoadSession:        true,
			PromptCapabilities: sdk.PromptCapabilities{Image: true, EmbeddedContext: true},
			McpCapabilities:    sdk.McpCapabilities{Http: true},
			SessionCapabilities: sdk.SessionCapabilities{
				List: &sdk.SessionListCapabilities{}, Resume: &sdk.SessionResumeCapabilities{}, Close: &sdk.SessionCloseCapabilities{},
			},
		},
	}, nil
}

func (a *agent) NewSession(ctx context.Context, request sdk.NewSessionRequest) (sdk.NewSessionResponse, error) {
	s, err := a.open(ctx, "", request.Cwd, request.McpServers, false)
	if err != nil {
		return sdk.NewSessionResponse{}, err
	}
	defer s.busy.Unlock()
	return sdk.NewSessionResponse{SessionId: s.id, Modes: s.modes(), ConfigOptions: s.configOptions()}, nil
}

func (a *agent) LoadSession(ctx context.Context, request sdk.LoadSessionRequest) (sdk.LoadSessionResponse, error) {
	resumed, err := a.reopen(ctx, request.SessionId, request.Cwd, request.McpServers, true)
	return sdk.LoadSessionResponse{Modes: resumed.Modes, ConfigOptions: resumed.ConfigOptions}, err
}

func (a *agent) ResumeSession(ctx context.Context, request sdk.ResumeSessionRequest) (sdk.ResumeSessionResponse, error) {
	return a.reopen(ctx, request.SessionId, request.Cwd, request.McpServers, false)
}

func (a *agent) reopen(ctx context.Context, id sdk.SessionId, folder string, servers []sdk.McpServer, replay bool) (none sdk.ResumeSessionResponse, _ error) {
	if id == "" {
		return none, forEditor(protocol.Usagef("the request has no sessionId"))
	}
	a.close(id)
	s, err := a.open(ctx, id, folder, servers, replay)
	if err != nil {
		return none, err
	}
	defer s.busy.Unlock()
	return sdk.ResumeSessionResponse{Modes: s.modes(), ConfigOptions: s.configOptions()}, nil
}

func (a *agent) optionsIn(folder string) (protocol.Options, error) {
	options := a.options
	if options.Workspace = folder; !filepath.IsAbs(folder) {
		return options, protocol.Usagef("cwd must be an absolute path, not %q", folder)
	}
	return options, nil
}

// open returns the session with busy held.
func (a *agent) open(ctx context.Context, id sdk.SessionId, folder string, servers []sdk.McpServer, replay bool) (_ *session, err error) {
	options, err := a.optionsIn(folder)
	if err != nil {
		return nil, forEditor(err)
	}
	options.Resume, options.Servers = string(id), launches(servers)
	conn, err := a.engine.Connect(ctx, options)
	if err != nil {
		return nil, forEditor(err)
	}
	defer func() {
		if err != nil {
			conn.Close()
		}
	}()
	events, err := conn.Next(ctx)
	if err != nil {
		return nil, forEditor(err)
	}
	status := events[0].Status
	switch {
	case id != "" && status.SessionID != string(id):
		return nil, forEditor(fmt.Errorf("session %s is open in another freegent process: close it there first", id))
	case status.Model == "":
		return nil, sdk.NewRequestError(codeAuthRequired, "No model is set up: run `freegent configure` in a terminal, or set a key such as OPENAI_API_KEY for the editor.", nil)
	}

	a.mu.Lock()
	s := newSession(a.editor, conn, status, folder)
	s.busy.Lock()
	a.sessions[s.id] = s
	a.mu.Unlock()
	s.begin(ctx, events, replay)
	// The SDK ends ctx once it has sent the response, before which an editor knows no such session.
	context.AfterFunc(ctx, func() { s.send(commandsUpdate()) })
	return s, nil
}

// launches passes over the transports that Initialize did not offer.
func launches(servers []sdk.McpServer) map[string]protocol.ServerLaunch {
	all := map[string]protocol.ServerLaunch{}
	for _, server := range servers {
		pairs := map[string]string{}
		if program := server.Stdio; program != nil {
			for _, variable := range program.Env {
				pairs[variable.Name] = variable.Value
			}
			all[program.Name] = protocol.ServerLaunch{Command: program.Command, Args: program.Args, Env: pairs}
		} else if remote := server.Http; remote != nil {
			for _, header := range remote.Headers {
				pairs[header.Name] = header.Value
			}
			all[remote.Name] = protocol.ServerLaunch{URL: remote.Url, Headers: pairs}
		}
	}
	return all
}

func (a *agent) find(id sdk.SessionId) (*session, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if s := a.sessions[id]; s != nil {
		return s, nil
	}
	return nil, forEditor(protocol.Usagef("session %q is not open: start or load it first", id))
}

func (a *agent) close(id sdk.SessionId) {
	a.mu.Lock()
	s := a.sessions[id]
	delete(a.sessions, id)
	a.mu.Unlock()
	if s != nil {
		s.conn.Close()
	}
}

func (a *agent) CloseSession(_ context.Context, request sdk.CloseSessionRequest) (sdk.CloseSessionResponse, error) {
	a.close(request.SessionId)
	return sdk.CloseSessionResponse{}, nil
}

func (a *agent) ListSessions(ctx context.Context, request sdk.ListSessionsRequest) (sdk.ListSessionsResponse, error) {
	response := sdk.ListSessionsResponse{Sessions: []sdk.SessionInfo{}}
	options, err := a.optionsIn(*cmp.Or(request.Cwd, &a.options.Workspace))
	if err != nil {
		return response, forEditor(err)
	}
	// A session without a message is never stored.
	conn, err := a.engine.Connect(ctx, options)
	if err != nil {
		return response, forEditor(err)
	}
	defer conn.Close()
	reply, err := conn.Do(ctx, protocol.Command{Name: protocol.ListSessions})
	for _, info := range reply.Sessions {
		response.Sessions = append(response.Sessions, sdk.SessionInfo{
			SessionId: sdk.SessionId(info.ID), Cwd: options.Workspace, Title: &info.Title, UpdatedAt: new(info.Updated.Format(time.RFC3339)),
		})
	}
	return response, forEditor(err)
}

// Cancel has nothing to do, as the SDK ends the context of the session's prompt.
func (a *agent) Cancel(context.Context, sdk.CancelNotification) error { return nil }

func (a *agent) Authenticate(context.Context, sdk.AuthenticateRequest) (sdk.AuthenticateResponse, error) {
	return sdk.AuthenticateResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodAuthenticate)
}

func (a *agent) Logout(context.Context, sdk.LogoutRequest) (sdk.LogoutResponse, error) {
	return sdk.LogoutResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodLogout)
}

func (a *agent) DeleteSession(context.Context, sdk.DeleteSessionRequest) (sdk.DeleteSessionResponse, error) {
	return sdk.DeleteSessionResponse{}, sdk.NewMethodNotFound(sdk.AgentMethodSessionDelete)
}
