package app

import (
	"context"
	"sync"
	"testing"

	"freegent/app/protocol"
	mock "freegent/providers/mockmodel"
)

func newLastingRig(t *testing.T, script ...mock.Reply) *rig {
	r := newRig(t, script...)
	r.engine.Lasting, r.options.Interactive = true, true
	return r
}

func (v *viewer) awaitQuestion() *protocol.Question {
	v.Helper()
	ctx, cancel := context.WithTimeout(v.Context(), patience)
	defer cancel()
	for {
		if question := v.current().feed.Status().Question; question != nil {
			return question
		} else if err := v.fetch(ctx); err != nil {
			v.Fatal(err)
		}
	}
}

func TestADetachedWindowComesBackAsItWasLeft(t *testing.T) {
	r := newLastingRig(t)
	plain := r.options
	plain.Sandbox, plain.APIURL, plain.Model = "", "", ""
	r.options.Sandbox = "read-only"
	main := r.connect("")
	id, isolated := main.current().journal.ID(), main.do(protocol.NewIsolated, "").SessionID
	script := r.options
	script.Interactive, script.Sandbox = false, "off"
	main.Close()

	comeBack := func(options protocol.Options, sandbox string) {
		t.Helper()
		r.options = options
		fresh := r.connect("")
		defer fresh.Close()
		if left := fresh.do(protocol.ListDetached, "").Sessions; len(left) != 2 || left[0].ID != id || left[1].ID != isolated {
			t.Fatalf("these wait: %+v", left)
		}
		fresh.do(protocol.OpenSession, id)
		if task := fresh.current(); string(task.bounds.policy.Mode()) != sandbox || task.options.APIURL != r.model.URL {
			t.Errorf("it is back in %s, with %+v", task.bounds.policy.Mode(), task.options)
		}
	}
	comeBack(plain, "read-only")

	r.options = script
	borrower := r.connect(id)
	if mode := borrower.current().bounds.policy.Mode(); mode != "off" {
		t.Errorf("the script has the sandbox %s", mode)
	}
	borrower.Close()
	comeBack(plain, "read-only")

	script.Resume, script.Sandbox = id, "misspelt"
	if _, err := r.engine.Connect(t.Context(), script); err == nil {
		t.Error("a wrong flag was taken")
	}
	plain.Yes = true
	comeBack(plain, "read-only")

	back := r.connect(isolated)
	back.do("clear", "")
	if mode := back.current().bounds.policy.Mode(); mode != "read-only" {
		t.Errorf("/clear gave the sandbox %s", mode)
	}
}

func TestAFlagReplacesTheOneThatAWindowWasLeftWith(t *testing.T) {
	r := newLastingRig(t, mock.Text("Done."))
	main := r.connect("")
	main.ask("begin")
	main.Close()
	r.options.Sandbox = "read-only"
	if mode := r.connect(protocol.ResumeLatest).current().bounds.policy.Mode(); mode != "read-only" {
		t.Errorf("it is back in %s", mode)
	}
	r.options.Resume, r.options.Yes = protocol.ResumeLatest, true
	if _, err := r.engine.Connect(t.Context(), r.options); err == nil {
		t.Error("--yes was ignored in a session that is in use")
	}
}

func TestASlowSessionHoldsUpNoOther(t *testing.T) {
	r := newLastingRig(t, mock.Text("Done."))
	defer r.engine.claim(r.connect("").current().journal.ID())()
	other := r.connect("")
	other.ask("go")
	other.do(protocol.ListDetached, "")
	other.do(protocol.Dismiss, "")
	other.Close()
}

func TestAnIsolatedWindowHasItsOwnQuestions(t *testing.T) {
	asking := mock.Call("ask_user", mock.Args{"questions": []mock.Args{{"question": "Which?", "options": []string{"a", "b"}}}})
	r := newLastingRig(t, asking, mock.Text("Here."), mock.Text("There."), asking, mock.Text("Settled."))
	main := r.connect("")
	window := r.connect(main.do(protocol.NewIsolated, "").SessionID)
	window.do(protocol.Send, "ask me")
	window.awaitQuestion()
	if result := main.ask("no answer to that"); result.Final != "Here." {
		t.Errorf("the project's turn ended with %+v", result)
	}
	if result := window.ask("a"); result.Final != "There." {
		t.Errorf("the window's turn ended with %+v", result)
	}

	main.do(protocol.Send, "ask me too")
	question := main.awaitQuestion()
	if shown := window.current().feed.Status().Question; shown != nil {
		t.Errorf("the window shows %+v", shown)
	}
	// Nobody else could answer it now.
	main.Close()
	window.awaitQuestion()
	if _, err := window.Do(t.Context(), protocol.Command{Name: protocol.SendAnswer, Answer: &protocol.Answer{QuestionID: question.ID}}); err != nil {
		t.Error(err)
	}
}

func TestClosingAWindowStopsItsTurnBesideAnIsolatedOne(t *testing.T) {
	gate := mock.NewGate()
	r := newLastingRig(t, mock.Hold(gate))
	main := r.connect("")
	r.connect(main.do(protocol.NewIsolated, "").SessionID)
	main.do(protocol.Send, "work")
	<-gate.Reached()
	if main.do(protocol.Dismiss, ""); main.current().turns.busy() {
		t.Error("the turn goes on with no window")
	}
}

func TestAKeptWindowAsksInItsParent(t *testing.T) {
	r := newLastingRig(t, mock.Call("write", mock.Args{"path": "notes", "content": "x"}), mock.Text("Written."),
		mock.Call("ask_user", mock.Args{"questions": []mock.Args{{"question": "Which?", "options": []string{"a", "b"}}}}))
	main := r.connect("")
	id := main.do(protocol.NewIsolated, "").SessionID
	window := r.connect(id)
	window.ask("write")
	var answering sync.WaitGroup
	answering.Go(func() {
		keep := &protocol.Answer{QuestionID: window.awaitQuestion().ID, Parts: []protocol.AnswerPart{{Chosen: []int{1}}}}
		if _, err := window.Do(t.Context(), protocol.Command{Name: protocol.SendAnswer, Answer: keep}); err != nil {
			t.Error(err)
		}
	})
	window.do(protocol.Dismiss, "")
	answering.Wait()
	window.do(protocol.Send, "ask me")
	window.Close()
	main.awaitQuestion()
}
