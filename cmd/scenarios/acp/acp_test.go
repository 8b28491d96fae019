package acp_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

func TestATurnStreamsAndLoadsAgain(t *testing.T) {
	t.Parallel()
	gate := NewGate()
	p := harness.New(t,
		Reasoning("Let me think.").Text("Looking").Hold(gate).Text(" at it.").Call("read", Args{"path": "a.txt"}),
		Call("plan", Args{"steps": []Args{{"text": "edit", "status": "active"}}}).
			Call("edit", Args{"path": "a.txt", "old_string": "six", "new_string": "6"}).
			Call("write", Args{"path": "b.txt", "content": "new\n"}).
			Call("shell", Args{"command": "echo '```'; exit 3"}),
		Text("Done."), Text("Still here."))
	p.Write("a.txt", "1\n2\n3\n4\n5\nsix")
	e := openEditor(t, p)
	e.startPrompt(text("fix it"))
	e.until(func() bool { return e.said("agent_message_chunk") == "Looking" })
	gate.Release()
	want(t, e.response(), "end_turn")
	wantTurn := func(finished string) {
		t.Helper()
		if said, thought := e.said("agent_message_chunk"), e.said("agent_thought_chunk"); said != "Looking at it.Done." || thought != "Let me think." {
			t.Errorf("said %q and thought %q", said, thought)
		}
		want(t, e.raw("plan"), `"status":"in_progress"`)
		want(t, e.raw("tool_call"), `"kind":"read"`, `"kind":"edit"`, `"kind":"execute"`, `"title":"edit a.txt"`)
		want(t, e.raw(finished),
			`{"newText":"3\n4\n5\n6","oldText":"3\n4\n5\nsix","path":"`+p.Path("a.txt")+`","type":"diff"}`, `"line":6`,
			`{"newText":"new\n","path":"`+p.Path("b.txt")+`","type":"diff"}`, "````\\n```\\n(exit status 3)", `"status":"failed"`)
	}
	wantTurn("tool_call_update")

	first, session := e, e.session
	e = startEditor(t, p)
	load := object{"sessionId": session, "cwd": p.Dir, "mcpServers": []object{}}
	want(t, e.call("session/load", load), "open in another freegent process")
	first.quit()
	want(t, e.call("session/list", object{"cwd": p.Dir}), session, "fix it")
	want(t, e.call("session/load", load), `"currentModeId":"director"`)
	wantTurn("tool_call")
	want(t, e.said("user_message_chunk"), "fix it")
	e.session = session
	if said := e.prompt("and now?"); said != "Still here." || !p.Request(4).Extends(p.Request(3)) {
		t.Errorf("said %q, after %v", said, p.Request(4).Messages)
	}
	want(t, e.call("session/close", object{}), "{}")
	want(t, e.call("session/prompt", object{"prompt": []object{text("hi")}}), "not open")
}

func TestPermissions(t *testing.T) {
	t.Parallel()
	p := harness.New(t)
	e := openEditor(t, p)
	for answer, allowed := range map[string]bool{"Once": true, "No": false, "dismissed": false} {
		p.Model.Add(Call("shell", Args{"command": "touch " + answer, "escalate": "to test"}), Text("ok"))
		e.answers = []string{answer}
		if e.prompt("go"); p.Exists(answer) != allowed {
			t.Errorf("%s: the file exists: %v", answer, !allowed)
		}
		asked := e.asked[len(e.asked)-1]
		want(t, asked.ToolCall.Title+string(asked.ToolCall.Content), "to test", "touch "+answer)
		var kinds []string
		for _, option := range asked.Options {
			kinds = append(kinds, option.Kind)
		}
		if !slices.Equal(kinds, []string{"allow_once", "allow_always", "allow_always", "allow_always", "reject_once"}) {
			t.Errorf("the kinds are %v", kinds)
		}
	}
}

func TestTheAgentsQuestionsBecomeChoices(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Call("ask_user", Args{"questions": []Args{
		{"question": "Colours?", "options": []string{"red", "green", "blue"}, "multi": true}, {"question": "Name?"},
	}}), Text("ok"))
	e := openEditor(t, p)
	e.answers = []string{"blue", "red", "That is all", "Answer in my next message"}
	e.prompt("go")
	want(t, p.Request(2).Last().Text, "Colours? → blue; red", "Name? → The user wants to answer")
}

func TestCancellingAReplyACommandAndAQuestion(t *testing.T) {
	t.Parallel()
	gate := NewGate()
	p := harness.New(t, Hold(gate), Call("shell", Args{"command": "echo start$((1+1)); sleep 999"}),
		Call("shell", Args{"command": "touch never", "escalate": "to test"}), Text("Next."))
	e := openEditor(t, p)
	e.startPrompt(text("one"))
	harness.Await(t, "the request", gate.Reached())
	e.cancel()
	harness.Await(t, "the request's end", gate.Abandoned())

	e.startPrompt(text("two"))
	e.until(func() bool { return strings.Contains(e.raw("tool_call_update"), "start2") })
	e.cancel()
	want(t, e.raw("tool_call_update"), `"status":"failed"`)

	e.startPrompt(text("three"))
	e.until(func() bool { return len(e.asked) > 0 })
	e.cancel()
	if said := e.prompt("four"); said != "Next." || p.Exists("never") {
		t.Errorf("said %q", said)
	}
}

func TestANewPromptTakesOverFromARunningOne(t *testing.T) {
	t.Parallel()
	gate := NewGate()
	e := openEditor(t, harness.New(t, Hold(gate), Text("The second.")))
	e.startPrompt(text("one"))
	harness.Await(t, "the request", gate.Reached())
	want(t, e.prompt("two"), "The second.")
	harness.Await(t, "the first request's end", gate.Abandoned())
}

func TestTrustIsAskedForWithTheFirstPrompt(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Call("write", Args{"path": "a.txt", "content": "a"}), Text("ok"))
	p.Write(".freegent/config.toml", "check = \"touch checked\"\n")
	e := openEditor(t, p)
	e.answers = []string{"Yes, trust it"}
	e.prompt("go")
	if p.WantFile("checked", ""); e.asked[0].Options[0].Kind != "reject_once" || e.asked[0].Options[1].Kind != "allow_always" {
		t.Errorf("asked %+v", e.asked)
	}
}

func TestAPromptCarriesImagesAndResources(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Text("Seen."))
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 4, 4)))
	imageOf := func(data []byte) object {
		return object{"type": "image", "mimeType": "image/png", "data": base64.StdEncoding.EncodeToString(data)}
	}
	e := openEditor(t, p)
	want(t, e.call("session/prompt", object{"prompt": []object{imageOf([]byte("no picture"))}}), "-32602: cannot attach")
	e.prompt("compare ", object{"type": "resource_link", "name": "a b.go", "uri": "file://" + p.Dir + "/a%20b.go"}, text(" with "),
		object{"type": "resource", "resource": object{"uri": "file://" + p.Dir + "/c.md", "text": "unsaved ```"}}, imageOf(picture.Bytes()))
	if got := p.Request(1).Last(); got.Images != 1 || got.Text != "compare `a b.go` with `c.md`\n\nc.md, as the editor has it:\n````\nunsaved ```\n````" {
		t.Errorf("the model got %+v", got)
	}
}

func TestRolesOptionsAndSlashCommands(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Text("Reviewed."), Call("write", Args{"path": "a.txt", "content": "a\n"}), Text("Written."), Text("Second try."))
	e := openEditor(t, p)
	e.until(func() bool { return strings.Contains(e.raw("available_commands_update"), `"name":"rewind"`) })
	want(t, e.call("session/set_mode", object{"modeId": "nobody"}), "-32602")
	want(t, e.call("session/set_mode", object{"modeId": "reviewer"}), "{}")
	want(t, e.raw("current_mode_update"), `"currentModeId":"reviewer"`)
	want(t, e.call("session/set_config_option", object{"configId": "effort", "value": "high"}), `"currentValue":"high"`, `"currentValue":"reviewer"`)
	if e.prompt("look"); slices.Contains(p.Request(1).Tools, "write") {
		t.Error("the reviewer can write")
	}
	e.prompt("/role coder", object{"type": "resource_link", "name": "open.go", "uri": "file://" + p.Path("open.go")})
	want(t, e.raw("current_mode_update"), `"currentModeId":"coder"`)
	e.prompt("write")
	want(t, e.prompt("/diff"), "```diff", "+a")
	want(t, e.prompt("/retry"), "Second try.")
	p.WantNoFile("a.txt")
	want(t, e.call("session/prompt", object{"prompt": []object{text("/clear")}}), "own screen")
}

func TestTheEditorsServersJoin(t *testing.T) {
	t.Parallel()
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "whoami"}, func(_ context.Context, call *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "you are " + call.Extra.Header.Get("X-User")}}}, nil, nil
	})
	remote := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(remote.Close)
	p := harness.New(t, Call("mcp__notes__whoami", Args{}), Text("ok"))
	e := openEditor(t, p,
		object{"type": "http", "name": "notes", "url": remote.URL, "headers": []object{{"name": "X-User", "value": "ada"}}},
		object{"name": "broken", "command": "/bin/sh", "args": []string{"-c", `echo "$WORD" > started`}, "env": []object{{"name": "WORD", "value": "yes"}}})
	e.answers = []string{"Once"}
	want(t, e.prompt("go"), "The MCP server broken failed")
	want(t, p.Request(2).Last().Text, "you are ada")
	p.WantFile("started", "yes\n")
}

func TestFilesKeepTheEditorsPathBehindALink(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Call("write", Args{"path": "a.txt", "content": "a"}), Text("ok"))
	link := filepath.Join(p.Root, "link")
	if err := os.Symlink(p.Dir, link); err != nil {
		t.Fatal(err)
	}
	p.Dir = link
	e := openEditor(t, p)
	e.prompt("go")
	want(t, e.raw("tool_call_update"), link+"/a.txt")
}

func TestFailuresNameTheirCause(t *testing.T) {
	t.Parallel()
	p := harness.New(t, Status(401, "bad key"), Text("Back."))
	e := openEditor(t, p)
	want(t, e.call("session/prompt", object{"prompt": []object{text("hi")}}), "-32603", "bad key")
	want(t, e.prompt("again"), "Back.")
	want(t, e.call("session/new", object{"cwd": "relative", "mcpServers": []object{}}), "-32602", "absolute")
	want(t, e.call("session/load", object{"sessionId": "abc", "cwd": p.Dir, "mcpServers": []object{}}), "no session")
	_, _ = e.input.Write(bytes.Repeat([]byte("x"), 11<<20))
	e.Wait().WantExit(1).WantStderr("10 MiB")

	p.Flags = harness.SandboxFlags()
	want(t, startEditor(t, p).call("session/new", object{"cwd": p.Dir, "mcpServers": []object{}}), "-32000", "freegent configure")
}

func TestClosingTheEditorEndsTheTurn(t *testing.T) {
	t.Parallel()
	gate := NewGate()
	e := openEditor(t, harness.New(t, Hold(gate)))
	e.startPrompt(text("hi"))
	harness.Await(t, "the request", gate.Reached())
	e.quit()
	harness.Await(t, "the request's end", gate.Abandoned())
}
