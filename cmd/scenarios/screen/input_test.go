package screen_test

import (
	"strings"
	"syscall"
	"testing"

	"freegent/app/protocol"
	"freegent/cmd/internal/harness"
)

func TestAPasteIsOneDraftAndIsNotSent(t *testing.T) {
	s := newScene(t).open()
	s.Paste("one\n\ttwo 日本\nthree\n")
	s.wantDraft("one\n    two 日本\nthree\n|")
	s.Press("Ctrl+_")
	s.wantDraft("|")
	s.wantRequests(0)
}

func TestALargePasteReachesTheModelWhole(t *testing.T) {
	s := newScene(t).open()
	text := strings.Repeat("\tif a < b { return \"é日👩‍👩‍👧\" }\n", 2200) + "the end"
	s.Paste(text)
	s.Type("!")
	s.WaitFor("the end!")
	s.Press("Enter")
	if got := s.Request(1).Last().Text; got != text+"!" {
		t.Errorf("sent %d bytes, and the model got %d", len(text)+1, len(got))
	}
}

func TestAPastePastTheLimitIsRefused(t *testing.T) {
	s := newScene(t).open()
	s.Type("kept")
	s.Paste(strings.Repeat("x", protocol.MaxMessage))
	s.WaitFor("4 MiB")
	s.wantDraft("kept|")
}

func TestArrowsMoveTheCaretInADraftOfSeveralLines(t *testing.T) {
	s := newScene(t).open()
	s.Paste("one\ntwo")
	s.Press("Left", "Up")
	s.wantDraft("on|e\ntwo")
	s.Press("Down")
	s.wantDraft("one\ntw|o")
}

func TestTheDraftAndHistorySurviveAKill(t *testing.T) {
	s := newScene(t).open()
	s.say("sent")
	s.Paste("half a\nthought")
	harness.Eventually(t, "the draft to be stored", func() bool { return s.Holds("~/", "thought") })
	s.Signal(syscall.SIGKILL)
	s.Wait()
	s.open().wantDraft("half a\nthought|")
	s.Press("Ctrl+P")
	s.wantDraft("sent|")
}

func TestFilesAreCompleted(t *testing.T) {
	s := newScene(t)
	s.Write("src/parser.go", "")
	s.Write("my notes.txt", "")
	s.open().Type("see @prs")
	s.WaitFor("src/parser.go")
	s.Type("\t@note\t")
	s.wantDraft(`see @src/parser.go @"my notes.txt" |`)
}

func TestAFailingEditorLeavesTheDraft(t *testing.T) {
	s := newScene(t)
	s.Setenv("EDITOR", "no-such-editor")
	s.open().Type("draft")
	s.Press("Ctrl+G")
	s.WaitFor("no-such-editor", "$EDITOR")
	s.wantDraft("draft|")
}

func TestCtrlCInTheEditorDoesNotEndTheProgram(t *testing.T) {
	s := newScene(t)
	s.Write("~/editor", "#!/bin/sh\ntrap 'echo saved > \"$1\"; exit 0' INT; echo editing; read -r line\n")
	s.Setenv("EDITOR", "~/editor")
	s.open().Press("Ctrl+G")
	s.WaitFor("editing")
	s.Press("Ctrl+C")
	s.wantDraft("saved|")
	s.Press("Enter")
	s.WaitFor("Re: saved")
}

func TestOwnCommandsJoinTheChatUnlessDoubled(t *testing.T) {
	s := newScene(t).open()
	s.run("!echo shared-$((1+1)); exit 3", "shared-2", "exit 3 ·")
	s.run("!!echo private-$((1+1))", "private-2", "exit 0")
	s.say("hello")
	if request := s.Request(1); !request.Contains("shared-2") || request.Contains("private") {
		t.Errorf("got %+v", request.Messages)
	}
}

func TestAnOwnCommandShowsLiveAndCanBeStopped(t *testing.T) {
	s := newScene(t).open()
	s.run("!yes flood-$((1+1))", "flood-2", "running")
	s.Type("still typing")
	s.wantDraft("still typing|")
	s.Press("Ctrl+C")
	s.WaitFor("exit 130")
}

func TestPromptIsSentAsTheFirstMessage(t *testing.T) {
	newScene(t).open("--prompt", "hello there").WaitFor("Re: hello there")
}
