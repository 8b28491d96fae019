package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"freegent/app/secrets"
	"freegent/workspace/tools"
)

// TestMain lets the test binary be the server that the tests start.
func TestMain(m *testing.M) {
	switch os.Getenv("ACT_AS") {
	case "":
		goleak.VerifyTestMain(m)
	case "server":
		fmt.Println("[INFO] starting up\n{\"level\":\"info\"}")
		_ = sampleServer().Run(context.Background(), &sdk.StdioTransport{})
	case "client":
		hub := Start(Options{Servers: []Server{script("stubborn", `trap '' TERM; exec sleep 999 >"$0"`, os.Getenv("PIPE"))}, Env: os.Environ()})
		hub.Wait(context.Background())
	}
}

func says(text string) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
}

func addTool(server *sdk.Server, name string, readOnly bool, run func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult) {
	server.AddTool(&sdk.Tool{
		Name: name, Description: "Does " + name, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: readOnly},
		InputSchema: json.RawMessage(`{"type":"object","properties":{"n":{"type":"integer"}}}`),
	}, func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return run(ctx, request), nil
	})
}

func echo(_ context.Context, request *sdk.CallToolRequest) *sdk.CallToolResult {
	return says(request.Params.Name + " " + string(request.Params.Arguments))
}

func sampleServer() *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "sample"}, nil)
	addTool(server, "echo", true, echo)
	addTool(server, "change", false, echo)
	addTool(server, "env", true, func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult {
		return says(strings.Join(os.Environ(), " "))
	})
	addTool(server, "crash", true, func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult {
		fmt.Fprintln(os.Stderr, "out of luck")
		os.Exit(3)
		return nil
	})
	addTool(server, "picture", true, func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult {
		var data bytes.Buffer
		_ = png.Encode(&data, image.NewGray(image.Rect(0, 0, 2, 2)))
		return &sdk.CallToolResult{StructuredContent: map[string]int{"count": 2}, Content: []sdk.Content{
			&sdk.ImageContent{MIMEType: "image/jpeg", Data: data.Bytes()}, &sdk.ImageContent{MIMEType: "image/png", Data: []byte("junk")},
		}}
	})
	addTool(server, "endless", true, func(ctx context.Context, request *sdk.CallToolRequest) *sdk.CallToolResult {
		_ = request.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: request.Params.GetProgressToken(), Progress: 1, Total: 4, Message: "working"})
		<-ctx.Done()
		return says("stopped")
	})
	addTool(server, "grow", true, func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult {
		addTool(server, "new.one", true, echo)
		return says("grown")
	})
	return server
}

func overInput() Server {
	self, _ := os.Executable()
	return Server{Name: "s", Command: self, Env: map[string]string{"ACT_AS": "server"}}
}

func overHTTP(t *testing.T, name string, handler http.Handler) Server {
	listener := httptest.NewServer(handler)
	t.Cleanup(listener.Close)
	return Server{Name: name, URL: listener.URL}
}

func handlerOf(server *sdk.Server) http.Handler {
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, nil)
}

func script(name, text string, args ...string) Server {
	return Server{Name: name, Command: "sh", Args: append([]string{"-c", text}, args...)}
}

// user drives a hub as the engine does.
type user struct {
	*testing.T
	hub     *Hub
	runner  tools.Runner
	access  Access
	changes chan struct{}
}

func start(t *testing.T, servers ...Server) *user {
	masker := secrets.NewMasker("")
	u := &user{T: t, runner: tools.Runner{Secrets: masker}, changes: make(chan struct{}, 1)}
	u.hub = Start(Options{
		Servers: servers, Folder: t.TempDir(), Secrets: masker,
		Env: []string{"PATH=" + os.Getenv("PATH"), "OPENAI_API_KEY=sk-provider-1234", "DB_TOKEN=tok-1234567890"},
		Changed: func() {
			select {
			case u.changes <- struct{}{}:
			default:
			}
		},
	})
	t.Cleanup(func() { u.hub.Close() })
	return u
}

func ready(t *testing.T, servers ...Server) *user {
	u := start(t, servers...)
	u.hub.Wait(t.Context())
	for _, status := range u.hub.Statuses() {
		if status.State != Ready {
			t.Fatalf("%+v", status)
		}
	}
	return u
}

func (u *user) names() string {
	var names []string
	for _, tool := range u.hub.Tools(u.access) {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func (u *user) awaitTool(name string) {
	for !strings.Contains(u.names(), name) {
		select {
		case <-u.changes:
		case <-time.After(time.Minute):
			u.Fatalf("no %s among %s: %+v", name, u.names(), u.hub.Statuses())
		}
	}
}

func (u *user) run(ctx context.Context, name string, call tools.Call) tools.Result {
	u.Helper()
	for _, tool := range u.hub.Tools(u.access) {
		if tool.Name == name {
			return u.runner.Run(ctx, tool, call)
		}
	}
	u.Fatalf("no %s among %s", name, u.names())
	return tools.Result{}
}

func (u *user) call(name, args string, phrases ...string) tools.Result {
	u.Helper()
	result := u.run(u.Context(), name, tools.Call{Args: json.RawMessage(args)})
	for _, phrase := range phrases {
		if !strings.Contains(result.Text, phrase) {
			u.Fatalf("%s gave no %q in: %s", name, phrase, result.Text)
		}
	}
	return result
}

func selfAs(role string, env ...string) *exec.Cmd {
	command := exec.Command(os.Args[0])
	command.Env = append(env, "ACT_AS="+role, "PATH="+os.Getenv("PATH"))
	return command
}
