package gateway

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"freegent/app/protocol"
)

func TestConfinedOptions(t *testing.T) {
	own := protocol.Options{Workspace: "/served", Environment: []string{"KEY=own"}, APIURL: "http://own", APIKey: "own", Model: "usual"}
	confined := Confined{Options: own}
	for want, asked := range map[string]protocol.Options{
		"--workspace": {Workspace: "/"}, "--config": {Config: "/tmp/loose.toml"}, "environment": {Environment: []string{"HOME=/tmp"}},
		"--api-url": {APIURL: "http://other"}, "--api-key": {APIKey: "k"}, "--yes": {Yes: true},
		"--sandbox": {Sandbox: "off"}, "read-only": {Sandbox: "partial"}, "Servers": {Servers: map[string]protocol.ServerLaunch{"own": {}}},
	} {
		_, err := confined.options(asked)
		wantError(t, err, protocol.ErrorUsage, want)
	}
	got, err := confined.options(protocol.Options{Provider: "other", Model: "m", Sandbox: readOnly, Role: "coder", Participant: "\x1b[2J"})
	own.KeepModel, own.Sandbox, own.Role, own.Participant, own.Confined = "other|m", readOnly, "coder", "remote", true
	if err != nil || !reflect.DeepEqual(got, own) {
		t.Errorf("got %+v, %v", got, err)
	}
	_, err = Confined{Options: protocol.Options{Sandbox: readOnly}}.options(protocol.Options{Sandbox: "workspace"})
	wantError(t, err, protocol.ErrorUsage, "--sandbox")
}

func TestConfinedCommands(t *testing.T) {
	engine := &toy{}
	conn, err := Confined{Engine: engine}.Connect(t.Context(), protocol.Options{})
	must(t, err)
	next(t, conn)
	allowed := func(line string) bool {
		name, text, _ := strings.Cut(line, " ")
		_, err := conn.Do(t.Context(), protocol.Command{Name: name, Text: text})
		return err == nil
	}
	for _, line := range []string{"send hello", "ABORT", "set", "set fg_theme dark", "model m", "export", "export notes/a.md", "rewind"} {
		if !allowed(line) {
			t.Errorf("%q was refused", line)
		}
	}
	for _, line := range []string{
		"set sandbox.mode off", "SET fg_check true", "set  check true", "set theme\tx", "set mcp.x.command sh", "set providers.openai.url http://x",
		"set models x", "set agents.x.workspace /", "set gateway.token x", "model m --save", "Model --save", "save-setup", "find-local-models",
		"export .git/commondir", "export .freegent/a.md", "export a/.hidden/b.md", "export Makefile", "invented-later", "answer",
	} {
		if allowed(line) {
			t.Errorf("%q was allowed", line)
		}
	}
	engine.feed.Update(func(s *protocol.Status) { s.Sandbox, s.Isolated = "read-only, partial", true })
	if next(t, conn); allowed("complete") || allowed("rewind") || allowed("export") {
		t.Error("a read-only session can change files")
	}
}

func TestConfinedAnswers(t *testing.T) {
	question := &protocol.Question{ID: "1", Parts: []protocol.QuestionPart{{
		Options: []string{"once", "always", "no"}, Loosens: []protocol.Loosening{protocol.LoosensSandbox, protocol.LoosensSettings},
		Verdicts: []protocol.Verdict{protocol.Once, protocol.Always, protocol.No},
	}}}
	for allow, want := range map[bool][]string{false: {"no"}, true: {"once", "no"}} {
		conn := &confinedConn{allowEscalation: allow}
		if got := conn.narrow(*question).Parts[0]; !slices.Equal(got.Options, want) || fmt.Sprint(got.Verdicts) != fmt.Sprint(want) {
			t.Errorf("offered %+v, want %q", got, want)
		}
		for index := -1; index < 4; index++ {
			answer, err := conn.widen(&protocol.Answer{QuestionID: "1", Parts: []protocol.AnswerPart{{Chosen: []int{index}}}}, question)
			if index < 0 || index >= len(want) {
				wantError(t, err, protocol.ErrorUsage, "does not fit")
			} else if got := question.Parts[0].Options[answer.Parts[0].Chosen[0]]; got != want[index] {
				t.Errorf("choosing %q answered %q", want[index], got)
			}
		}
		_, err := conn.widen(&protocol.Answer{QuestionID: "2"}, question)
		wantError(t, err, protocol.ErrorFailed, "settled")
	}
}
