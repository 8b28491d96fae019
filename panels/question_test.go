package panels

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"freegent/app/protocol"
	"freegent/panels/terminal"
)

func approval(detail string) func(*protocol.Status) {
	return func(status *protocol.Status) {
		busy(status)
		status.Question = &protocol.Question{ID: "q1", Title: "Approval", Parts: []protocol.QuestionPart{
			{Text: "Run this outside the sandbox?", Detail: detail, Options: []string{"Once", "Always"}, Other: "No, because…"},
		}}
	}
}

func agentAsks(status *protocol.Status) {
	busy(status)
	status.Question = &protocol.Question{ID: "q2", Title: "The agent asks", ByMessage: true, Expires: time.Now().Add(time.Hour), Parts: []protocol.QuestionPart{
		{Text: "Which database?", Options: []string{"SQLite", "Postgres"}, Other: "Other…"},
		{Text: "Which extras?", Options: []string{"Docs", "Tests", "CI"}, Multi: true, Other: "Other…"},
		{Text: "Which name?", Other: "Other…"},
	}}
}

func TestWalkingThroughAQuestion(t *testing.T) {
	r := start(t, newFakeEngine())
	r.engine.update(agentAsks)
	r.see("Which database?", "1 of 3", " left")
	r.until("the bell", func() bool { return strings.Contains(r.output, "\a") })
	r.send("1", left, "2")
	r.see("Which extras?", "2 of 3")
	r.send("3", up, up, " ")
	r.see("[x] Docs", "[ ] Tests", "[x] CI")
	r.send(enter, enter, "q1 store", enter)
	want(t, fmt.Sprint(*r.command(protocol.SendAnswer, 1).Answer), "{q2 [{[1] } {[0 2] } {[] q1 store}]}")
}

func TestTypingADraftNeverAnswers(t *testing.T) {
	r := start(t, newFakeEngine())
	r.send("also fix issue ")
	r.see("> also fix issue")
	r.engine.update(approval("git push"))
	r.see("git push", "Tab answer the question", "!▸")
	r.send("12", enter)
	want(t, r.command(protocol.Send, 1).Text, "also fix issue 12")
	r.send(enter)
	r.see("1  Once", "mark one")
	want(t, len(r.engine.got(protocol.SendAnswer)), 0)
	r.send("2")
	want(t, r.command(protocol.SendAnswer, 1).Answer.Parts[0].Chosen[0], 1)
}

func TestADigitThatBeginsAMessageApprovesNothing(t *testing.T) {
	t.Run("too fresh to have been read", func(t *testing.T) { typeAtApproval(t, time.Now().Add(time.Hour)) })
	t.Run("long overlooked", func(t *testing.T) { typeAtApproval(t, time.Now().Add(-time.Hour)) })
}

func typeAtApproval(t *testing.T, seen time.Time) {
	question := newFakeEngine().status
	approval("git push")(&question)
	s := &screen{}
	s.window = newWindow(nil, &s.keys, &inputLine{})
	s.window.setStatus(question)
	s.window.question.seen = seen
	for _, text := range "2 more" {
		s.press(terminal.Key{Name: string(text), Text: string(text)})
	}
	want(t, s.window.input.Text(), "2 more")
	want(t, s.window.question.sent || s.window.question.held != "", false)
}

func TestADigitThatIsTakenBackMarksNothing(t *testing.T) {
	status := newFakeEngine().status
	approval("git push")(&status)
	s := &screen{}
	s.window = newWindow(nil, &s.keys, &inputLine{})
	s.window.setStatus(status)
	s.window.question.seen = time.Now().Add(-time.Hour)
	s.press(terminal.Key{Name: "2", Text: "2"})
	s.press(terminal.Key{Name: "backspace"})
	want(t, s.window.question.aimed || s.window.question.held != "", false)
}

func TestEnterGrantsNothingThatTheUserHasNotMarked(t *testing.T) {
	r := start(t, newFakeEngine())
	r.engine.update(approval("git push"))
	r.see("1  Once", "!▸")
	r.send(enter, enter, enter, down)
	r.see("▸ 1  Once")
	r.send(down, enter)
	want(t, r.command(protocol.SendAnswer, 1).Answer.Parts[0].Chosen[0], 1)
}

func TestAnOlderDraftAnswersOnlyOnASecondEnter(t *testing.T) {
	r := start(t, newFakeEngine())
	r.send("by the way")
	r.see("> by the way")
	r.engine.update(agentAsks)
	r.see("Which database?")
	r.send(enter)
	r.see("A question is waiting", "> by the way")
	want(t, len(r.engine.got(protocol.Send)), 0)
	r.send(enter)
	want(t, r.command(protocol.Send, 1).Text, "by the way")
}

func TestAllOfADetailCanBeSeen(t *testing.T) {
	r := start(t, newFakeEngine())
	r.engine.update(approval("echo \x1b[8mstart\n" + strings.Repeat("true\n", 30) + "echo " + strings.Repeat("x", 90) + " the end"))
	r.see("[8mstart", "not all of it is in sight", "Once", "!the end")
	r.send(pageDown, pageDown, pageDown)
	r.see("the end", "Once")
}

func TestAQuestionFoldsReopensAndClosesWhenSettledElsewhere(t *testing.T) {
	r := start(t, newFakeEngine())
	r.engine.update(approval("git push"))
	r.see("1  Once", "mark one")
	r.send(esc)
	r.see("/question to answer", "!Once")
	r.send("/question\r")
	r.see("1  Once", "mark one")
	r.engine.update(func(status *protocol.Status) { status.Question = nil })
	r.see("!Once")
	r.send("1")
	r.see("> 1")
}
