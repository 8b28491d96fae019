package screen_test

import (
	"slices"
	"testing"

	mock "freegent/providers/mockmodel"
)

var (
	colour = mock.Args{"question": "Which colour?", "options": []string{"red", "green"}}
	sizes  = mock.Args{"question": "Which sizes?", "options": []string{"small", "medium", "large"}, "multi": true}
	name   = mock.Args{"question": "Which name?", "options": []string{"foo"}}
)

func askUser(questions ...mock.Args) mock.Args { return mock.Args{"questions": questions} }

func (s *scene) beAsked(questions ...mock.Args) {
	s.t.Helper()
	s.Model.Add(mock.Call("ask_user", askUser(questions...)))
	s.run("ask me", "Other…", "Skip")
}

func TestThePromptWalksThroughThreeQuestions(t *testing.T) {
	s := newScene(t).open()
	s.beAsked(colour, sizes, name)
	s.WaitForLine("1 of 3", "left")
	s.Press("Down", "Enter")
	s.WaitFor("2 of 3")
	s.Press("1", "3", "Enter")
	s.WaitFor("3 of 3")
	s.Press("2")
	s.Submit("bar 2")
	if got := s.Request(2).Last().Text; got != "Which colour? → green\nWhich sizes? → small; large\nWhich name? → bar 2" {
		t.Errorf("the model got %q", got)
	}
	s.WaitForNo("Skip")
	if s.Bells() != 1 {
		t.Errorf("the bell rang %d times", s.Bells())
	}
}

func TestSkipDeclinesAllQuestions(t *testing.T) {
	s := newScene(t).open()
	s.beAsked(colour, sizes)
	s.Press("4")
	s.WaitFor("Re: The user declined")
}

func TestAPlainMessageAnswersAQuestion(t *testing.T) {
	s := newScene(t).open()
	s.beAsked(colour)
	s.Submit("blue, 2 shades")
	s.WaitFor("Re: Which colour? → blue, 2 shades")
}

func TestKeysMeantForTheDraftDoNotAnswer(t *testing.T) {
	gate := mock.NewGate()
	s := newScene(t, mock.Hold(gate).Call("ask_user", askUser(colour))).open()
	s.Submit("ask me")
	s.Type("step ")
	s.wantDraft("step |")
	gate.Release()
	s.WaitFor("Other…")
	s.Submit("1")
	s.WaitFor("A question is waiting")
	s.wantDraft("step 1|")
	s.wantRequests(1)
}

func TestAPlainMessageNeverAnswersAnApproval(t *testing.T) {
	s := newScene(t, mock.Call("shell", mock.Args{"command": "touch made", "escalate": "to try it"}))
	if slices.Contains(s.Flags, "off") {
		t.Skip("this system has no sandbox to leave")
	}
	s.open().run("go", "to try it", "waiting for your answer")
	s.run("yes", "queued 1: yes", "waiting for your answer")
	s.WantNoFile("made")
}

func TestStoppingClosesTheQuestion(t *testing.T) {
	s := newScene(t).open()
	s.beAsked(colour)
	s.Press("Alt+X")
	s.WaitForNo("Other…", "WORKING")
	s.say("go on")
}
