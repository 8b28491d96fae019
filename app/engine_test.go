package app

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"freegent/app/agent"
	"freegent/app/protocol"
	"freegent/app/session"
	mock "freegent/providers/mockmodel"
	"freegent/workspace/tools"
)

func TestPanicCostsOnlyItsTurnOrCommand(t *testing.T) {
	v := newRig(t, mock.Call("faulty", mock.Args{}), mock.Text("Back.")).connect("")
	task := v.current()
	wantFault := func(result protocol.TurnResult) {
		t.Helper()
		if result.Error == nil || !strings.Contains(result.Error.Message, "a fault in freegent") {
			t.Errorf("the turn ended with %+v", result)
		}
	}

	box := task.bounds.sandbox
	task.bounds.sandbox = nil
	wantFault(v.ask("on the turn's goroutine"))
	task.bounds.sandbox = box

	task.bounds.all = append(task.bounds.all, tools.Tool{Name: "faulty", Schema: json.RawMessage(`{"type":"object"}`), Subject: func(json.RawMessage) string { panic("oops") }})
	wantFault(v.ask("on a call's goroutine"))

	past := task.history
	task.history = nil
	if _, err := v.Do(t.Context(), protocol.Command{Name: "rewind"}); !errors.As(err, new(*agent.Fault)) {
		t.Errorf("the command returned %v", err)
	}
	task.history = past

	if result := v.ask("again"); result.Final != "Back." {
		t.Errorf("the next turn ended with %+v", result)
	}
}

func TestSideQuestionIsPaidForAndNotKept(t *testing.T) {
	r := newRig(t, mock.Text("One.").Usage(1, 0, 0), mock.Text("Aside.").Usage(20, 0, 0), mock.Text("Two.").Usage(300, 0, 0))
	v := r.connect("")
	v.ask("first")
	v.do("btw", "why?")
	v.Close()

	v = r.connect(protocol.ResumeLatest)
	v.ask("second")
	if used := v.current().feed.Status().Usage.Input; used != 321 || r.model.Requests()[2].Contains("Aside.") {
		t.Errorf("counted %d tokens, and sent %v", used, r.model.Requests()[2].Messages)
	}
}

func TestPlanOutlivesACompaction(t *testing.T) {
	r := newRig(t, mock.Call("plan", mock.Args{"steps": []mock.Args{{"text": "mend the bound"}}}), mock.Text(strings.Repeat("Planned. ", 2000)), mock.Text("Next."), mock.Text("A summary."), mock.Text("On."))
	v := r.connect("")
	v.ask("plan")
	v.ask("more")
	v.do("compact", "")
	v.ask("go on")
	if opening := r.model.Requests()[4].Messages[0].Text; !strings.Contains(opening, "○ mend the bound") || len(v.current().feed.Status().Plan) != 1 {
		t.Errorf("the history begins with %q", opening)
	}
}

func TestStopSparesAnIsolatedWindow(t *testing.T) {
	inWindow, inProject := mock.NewGate(), mock.NewGate()
	r := newRig(t, mock.Hold(inWindow).Text("Finished."), mock.Hold(inProject))
	main := r.connect("")
	window := r.connect(main.do(protocol.NewIsolated, "").SessionID)
	window.do(protocol.Send, "there")
	<-inWindow.Reached()
	main.do(protocol.Send, "here")
	<-inProject.Reached()
	main.do("stop", "")
	inWindow.Release()
	if here, there := main.awaitTurn(), window.awaitTurn(); !here.Stopped || there.Final != "Finished." {
		t.Errorf("the turns ended with %+v and %+v", here, there)
	}
}

func TestHandBackOutlivesACrashBeforeItsMerge(t *testing.T) {
	r := newRig(t, mock.Call("write", mock.Args{"path": "notes", "content": "x"}), mock.Text("Written."))
	main := r.connect("")
	id := main.do(protocol.NewIsolated, "").SessionID
	window := r.connect(id)
	window.ask("write")
	// This is all that the turn has stored when it begins.
	if _, err := main.current().journal.Append(session.Entry{Kind: session.KindUser, Message: &session.Message{Text: "Back.", Merges: []string{id}, Report: true}}); err != nil {
		t.Fatal(err)
	}
	window.Close()
	main.Close()

	main = r.connect(protocol.ResumeLatest)
	main.do("queue", "1")
	if result := main.awaitTurn(); len(result.Files) != 1 || result.Files[0].Path != "notes" {
		t.Errorf("the turn ended with %+v", result)
	}
}
