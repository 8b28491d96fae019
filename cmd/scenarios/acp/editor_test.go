// Package acp_test drives `freegent acp` as an editor does, in plain JSON-RPC.
package acp_test

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
)

type object = map[string]any

type message struct {
	ID     json.RawMessage
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *struct {
		Code    int
		Message string
	}
}

type update struct {
	SessionUpdate, Title string
	Content              json.RawMessage
	raw                  string
}

type permission struct {
	ToolCall update
	Options  []struct{ OptionID, Name, Kind string }
}

// editor reads only while a test waits, so all that it records has a known order.
type editor struct {
	*harness.Process
	t       *testing.T
	input   io.WriteCloser
	read    int
	lastID  int
	session string

	updates []update
	asked   []permission
	// answers name the options to choose. Once they run out, requests stay open.
	answers []string
}

func startEditor(t *testing.T, p *harness.Project) *editor {
	t.Helper()
	command := p.Freegent(append([]string{"acp"}, p.Flags...)...)
	// An editor starts its agent anywhere.
	command.Dir = p.Home
	input, err := command.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	e := &editor{Process: harness.StartProcess(t, command), t: t, input: input}
	want(t, e.call("initialize", object{"protocolVersion": 1, "clientCapabilities": object{}}), `"protocolVersion":1`, `"loadSession":true`, `"image":true`)
	return e
}

func openEditor(t *testing.T, p *harness.Project, servers ...object) *editor {
	t.Helper()
	e := startEditor(t, p)
	var opened struct{ SessionID string }
	_ = json.Unmarshal([]byte(e.call("session/new", object{"cwd": p.Dir, "mcpServers": append([]object{}, servers...)})), &opened)
	if e.session = opened.SessionID; e.session == "" || len(e.updates) > 0 {
		t.Fatalf("no session, or updates ahead of it: %s", e.Stdout())
	}
	return e
}

func want(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %s in %s", part, text)
		}
	}
}

func (e *editor) write(fields object) {
	fields["jsonrpc"] = "2.0"
	if err := json.NewEncoder(e.input).Encode(fields); err != nil {
		e.t.Fatalf("%v: %s", err, e.Stderr())
	}
}

// next handles one message. Anything else on standard output fails the test.
func (e *editor) next() (m message) {
	e.t.Helper()
	var line string
	harness.Eventually(e.t, "a message", func() (whole bool) {
		line, _, whole = strings.Cut(e.Stdout()[e.read:], "\n")
		return whole
	})
	e.read += len(line) + 1
	if err := json.Unmarshal([]byte(line), &m); err != nil {
		e.t.Fatalf("%v in %q", err, line)
	}
	switch m.Method {
	case "session/update":
		params := struct{ Update update }{update{raw: line}}
		_ = json.Unmarshal(m.Params, &params)
		e.updates = append(e.updates, params.Update)
	case "session/request_permission":
		var asked permission
		_ = json.Unmarshal(m.Params, &asked)
		if e.asked = append(e.asked, asked); len(e.answers) > 0 {
			e.answer(m.ID, asked)
		}
	}
	return m
}

func (e *editor) answer(id json.RawMessage, asked permission) {
	outcome := object{"outcome": "cancelled"}
	for _, option := range asked.Options {
		if option.Name == e.answers[0] {
			outcome = object{"outcome": "selected", "optionId": option.OptionID}
		}
	}
	e.answers = e.answers[1:]
	e.write(object{"id": id, "result": object{"outcome": outcome}})
}

func (e *editor) until(holds func() bool) {
	e.t.Helper()
	for !holds() {
		e.next()
	}
}

func (e *editor) request(method string, params object) {
	if e.lastID++; params["sessionId"] == nil && e.session != "" {
		params["sessionId"] = e.session
	}
	e.write(object{"id": e.lastID, "method": method, "params": params})
}

// response returns the latest request's result, or its error as "CODE: message".
func (e *editor) response() string {
	e.t.Helper()
	for {
		switch m := e.next(); {
		case m.Method != "" || string(m.ID) != fmt.Sprint(e.lastID):
		case m.Error != nil:
			return fmt.Sprintf("%d: %s", m.Error.Code, m.Error.Message)
		default:
			return string(m.Result)
		}
	}
}

func (e *editor) call(method string, params object) string {
	e.t.Helper()
	e.request(method, params)
	return e.response()
}

func text(words string) object { return object{"type": "text", "text": words} }

func (e *editor) startPrompt(blocks ...object) {
	e.updates = nil
	e.request("session/prompt", object{"prompt": blocks})
}

// prompt returns what the agent said, once it has ended its turn.
func (e *editor) prompt(words string, more ...object) string {
	e.t.Helper()
	e.startPrompt(append([]object{text(words)}, more...)...)
	want(e.t, e.response(), "end_turn")
	return e.said("agent_message_chunk")
}

func (e *editor) cancel() {
	e.t.Helper()
	e.write(object{"method": "session/cancel", "params": object{"sessionId": e.session}})
	want(e.t, e.response(), `"stopReason":"cancelled"`)
}

func (e *editor) of(kind string) []update {
	return slices.DeleteFunc(slices.Clone(e.updates), func(u update) bool { return u.SessionUpdate != kind })
}

// raw returns the updates of a kind as they were sent.
func (e *editor) raw(kind string) string {
	var lines []string
	for _, u := range e.of(kind) {
		lines = append(lines, u.raw)
	}
	return strings.Join(lines, "\n")
}

func (e *editor) said(kind string) string {
	var said strings.Builder
	for _, u := range e.of(kind) {
		var content struct{ Text string }
		_ = json.Unmarshal(u.Content, &content)
		said.WriteString(content.Text)
	}
	return said.String()
}

func (e *editor) quit() {
	e.t.Helper()
	e.input.Close()
	if out := e.Wait().WantExit(0); out.Stderr != "" {
		e.t.Errorf("it complained: %s", out.Stderr)
	}
}
