package tasks_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

// TestMain lets the test binary be the MCP server that freegent starts.
func TestMain(m *testing.M) {
	extra, err := strconv.Atoi(os.Getenv("EXTRA_TOOLS"))
	if err != nil {
		os.Exit(m.Run())
	}
	for _, err := os.Stat("hold"); err == nil; _, err = os.Stat("hold") {
		time.Sleep(10 * time.Millisecond)
	}
	server := sdk.NewServer(&sdk.Implementation{Name: "sample"}, nil)
	add := func(name string, readOnly bool, run func() string) {
		tool := &sdk.Tool{Name: name, Description: "Does " + name, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: readOnly}, InputSchema: json.RawMessage(`{"type":"object"}`)}
		server.AddTool(tool, func(context.Context, *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: run()}}}, nil
		})
	}
	add("look", true, func() string { return "signed in with " + os.Getenv("TRACKER_TOKEN") })
	add("change", false, func() string { return fmt.Sprint("changed ", os.WriteFile("changed", nil, 0o600)) })
	add("crash", true, func() string { os.Exit(3); return "" })
	for number := range extra {
		add(fmt.Sprint("extra", number), true, func() string { return fmt.Sprint("number ", number) })
	}
	_ = server.Run(context.Background(), &sdk.StdioTransport{})
}

const token = "tk-7f3a9c1e5b8d2046"

func withServer(t *testing.T, p *harness.Project, extraTools int) *harness.Project {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	p.Setenv("TRACKER_TOKEN", token)
	p.Write(harness.ConfigFile, fmt.Sprintf("[mcp.s]\ncommand = %q\nenv = { EXTRA_TOOLS = \"%d\", TRACKER_TOKEN = \"${TRACKER_TOKEN}\" }\n", self, extraTools))
	return p
}

func serverCall(tool string) Reply { return Call("mcp__s__"+tool, Args{}) }

func TestServerToolThatChangesThingsNeedsYesWithoutAScreen(t *testing.T) {
	t.Parallel()
	p := withServer(t, harness.New(t, serverCall("look").Call("mcp__s__change", Args{}), Text("Refused."), serverCall("change"), Text("Done.")), 0)
	p.Agent("-m", "go").WantExit(0).WantStderr("mcp__s__change", "--yes")
	wantIn(t, p.Request(2).Texts("tool")[0], "signed in")
	p.WantNoFile("changed")
	p.Agent("--yes", "-m", "go").WantExit(0)
	p.WantFile("changed", "")
	p.Run("sessions", "rewind").WantExit(0)
	p.WantNoFile("changed")
}

func TestReadOnlySandboxOffersOnlyReadOnlyServerTools(t *testing.T) {
	t.Parallel()
	p := withServer(t, harness.New(t, Text("Done.")), 0)
	p.Agent("--sandbox", "read-only", "--yes", "-m", "go").WantExit(0)
	if offered := p.Request(1).Tools; !slices.Contains(offered, "mcp__s__look") || slices.Contains(offered, "mcp__s__change") {
		t.Errorf("offered %v", offered)
	}
}

func TestServersTokenIsMaskedInACopyToo(t *testing.T) {
	t.Parallel()
	p := withServer(t, byTask(t, map[string][]Reply{
		"go":   {delegate("look", "look"), Text("Done.")},
		"look": {serverCall("look"), Text("Looked.")},
	}), 0)
	p.Agent("-m", "go").WantExit(0)
	if !p.Holds(p.Home, "signed in with") || p.Holds(p.Home, token) || slices.ContainsFunc(p.Model.Requests(), func(r Request) bool { return r.Contains(token) }) {
		t.Error("the tool did not run, or its token was stored or sent to the model")
	}
}

func TestCrashedServerIsStartedAgain(t *testing.T) {
	t.Parallel()
	p := withServer(t, harness.New(t, serverCall("crash"), serverCall("look"), Text("Done.")), 0)
	p.Agent("-m", "go").WantExit(0).WantStderr("MCP server s")
	wantIn(t, p.Request(2).Last().Text, "stopped")
	if wantIn(t, p.Request(3).Last().Text, "signed in"); !p.Request(3).Extends(p.Request(1)) {
		t.Error("the crash changed the prompt")
	}
}

func TestSlowServerJoinsLater(t *testing.T) {
	t.Parallel()
	p := withServer(t, harness.New(t, Text("Without."), serverCall("look"), Text("With.")), 0)
	p.Write("hold", "")
	screen := p.Screen()
	screen.Ask("one", "Without.")
	if slices.Contains(p.Request(1).Tools, "mcp__s__look") {
		t.Error("the server was not held")
	}
	p.Sh("rm hold")
	screen.Press("Alt+A")
	screen.WaitFor("3 tools")
	screen.Press("Esc")
	screen.Ask("two", "With.")
	wantIn(t, p.Request(3).Last().Text, "signed in")
}

func TestServerWith200ToolsDoesNotFloodThePrompt(t *testing.T) {
	t.Parallel()
	p := withServer(t, harness.New(t, Call("mcp_find", Args{"query": "extra137"}), Call("mcp_call", Args{"name": "mcp__s__extra137"}), Text("Done.")), 200)
	p.Agent("-m", "go").WantExit(0)
	if first := string(p.Request(1).Body); strings.Contains(first, "mcp__s__") {
		t.Errorf("the first request has %d bytes", len(first))
	}
	wantIn(t, p.Request(2).Last().Text, "Does extra137")
	wantIn(t, p.Request(3).Last().Text, "number 137")
}

func TestServerToolCanBeApprovedForGood(t *testing.T) {
	t.Parallel()
	p := withServer(t, harness.New(t, serverCall("change"), Text("Refused."), serverCall("change"), Text("Done."), serverCall("change"), Text("Again.")), 0)
	screen := p.Screen()
	screen.Submit("one")
	screen.WaitFor("mcp__s__change", "Always in this project")
	screen.Press("Down", "Up", "5")
	screen.WaitFor("Refused.")
	p.WantNoFile("changed")
	screen.WaitUntilIdle()
	screen.Submit("two")
	screen.WaitFor("Always in this project")
	screen.Press("Down", "Up", "3")
	screen.WaitFor("Done.")
	p.Sh("rm changed")
	p.Agent("-m", "three").WantExit(0)
	p.WantFile("changed", "")
}
