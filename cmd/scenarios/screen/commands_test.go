package screen_test

import (
	"strings"
	"testing"

	"freegent/app/protocol"
	mock "freegent/providers/mockmodel"
)

func TestEveryCommand(t *testing.T) {
	t.Parallel()
	for _, slash := range protocol.Slashes {
		for _, name := range append([]string{slash.Name}, slash.Aliases...) {
			scenario := commandScenarios[name]
			if scenario == nil {
				t.Errorf("/%s has no scenario", name)
				continue
			}
			t.Run(name, func(t *testing.T) {
				s := newScene(t).open()
				scenario(s)
				for _, request := range s.Model.Requests() {
					if strings.HasPrefix(request.Last().Text, "/") {
						t.Errorf("the model saw %q", request.Last().Text)
					}
				}
			})
		}
	}
}

func opens(command, panel string) func(*scene) {
	return func(s *scene) {
		s.run(command, title(panel))
		s.Press("Esc")
		s.WaitForNo(title(panel))
	}
}

func stops(command string) func(*scene) {
	return func(s *scene) {
		gate := s.beginTurn()
		s.Submit(command)
		s.wantStopped(gate)
		s.say("go on")
	}
}

// wantBreak checks that the held step runs its tool, and is the last.
func (s *scene) wantBreak(gate *mock.Gate) {
	s.t.Helper()
	s.WaitFor("breaking after this step")
	gate.Release()
	s.WaitForLine("glob", "*.txt")
	s.WaitUntilIdle()
	s.wantRequests(1)
}

func (s *scene) wantRetry(retry func()) {
	s.t.Helper()
	s.writeTurn("a.txt")
	retry()
	s.WaitFor("Re: make a.txt")
	s.WaitForNo("Made a.txt")
	s.WantNoFile("a.txt")
	s.wantMessages(3, "make a.txt")
}

func (s *scene) wantFreshSession(clear func()) {
	s.t.Helper()
	s.say("old")
	clear()
	s.WaitForNo("Re: old")
	s.say("new")
	s.wantMessages(2, "new")
}

// foldedCard makes a card whose first line, "folded text", does not show by default.
func (s *scene) foldedCard() {
	s.t.Helper()
	s.Write("a.txt", "folded text\n"+rows(1, 8))
	s.run("!cat a.txt", "row 8.", "exit 0")
	s.WaitForNo("folded text")
}

// twoSessions leaves the screen in an empty third one.
func (s *scene) twoSessions() {
	s.t.Helper()
	for _, message := range []string{"older talk", "newer talk"} {
		s.say(message)
		s.Submit("/clear")
		s.WaitForNo(message)
	}
}

func (s *scene) wantCopied(text string) {
	s.t.Helper()
	s.WaitUntil("the clipboard to hold "+text, func() bool { return s.Clipboard() == text })
	s.WaitFor("OSC 52")
}

func TestIdleCommandsAreRefusedDuringATurn(t *testing.T) {
	s := newScene(t).open()
	s.say("hello")
	gate := s.beginTurn()
	for _, slash := range protocol.Slashes {
		if slash.Idle {
			s.Submit("/" + slash.Name)
			s.WaitForLine("/"+slash.Name, "wait", "/stop")
		}
	}
	gate.Release()
	s.wantMessages(3, "hello", "begin")
}

func TestSwitchingSessionsIsRefusedDuringATurn(t *testing.T) {
	s := newScene(t).open()
	s.twoSessions()
	s.beginTurn()
	s.Submit("/resume 2")
	s.WaitForLine("/resume", "wait", "/stop")
}

func TestWhatIsNoCommandGoesToTheModel(t *testing.T) {
	s := newScene(t).open()
	s.say("/usr/bin is odd", "/nonsense")
	s.Paste("/exit\n")
	s.Press("Enter")
	s.WaitFor("Re: /exit")
}

func TestTypingASlashListsTheCommands(t *testing.T) {
	s := newScene(t).open()
	s.Type("/")
	s.WaitFor("/rewind [N]", "Show keys and commands")
	s.Type("stt")
	s.WaitForLine("/status", "Show the state")
}
