package screen_test

import (
	"strings"
	"syscall"
	"testing"

	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

// queueTwo begins a turn in a queue mode, and sends two messages during it.
func queueTwo(t *testing.T, mode, when string) (*scene, *mock.Gate) {
	s := newScene(t).open()
	s.run("/queue "+mode, "mode: "+mode)
	gate := s.beginTurn()
	s.Submit("first")
	s.Submit("second")
	s.WaitForLine("queued 1: first", when)
	s.WaitForLine("queued 2: second", when)
	return s, gate
}

func TestFollowupGivesEachMessageItsOwnTurn(t *testing.T) {
	s, gate := queueTwo(t, "followup", "after this turn")
	gate.Release()
	s.wantMessages(2, "begin")
	s.wantMessages(3, "begin", "first")
	s.wantMessages(4, "begin", "first", "second")
	s.WaitForNo("queued")
}

func TestSteerModeJoinsTheNextRequest(t *testing.T) {
	s, gate := queueTwo(t, "steer", "before the next request")
	gate.Release()
	if request := s.Request(2); !request.Contains("first") || !strings.HasSuffix(request.Last().Text, "second") {
		t.Errorf("got %+v", request.Messages)
	}
	s.WaitForNo("queued", "WORKING")
	s.wantRequests(2)
}

func TestCollectMergesMessagesIntoOneTurn(t *testing.T) {
	s, gate := queueTwo(t, "collect", "together")
	gate.Release()
	s.wantMessages(2, "begin")
	s.wantMessages(3, "begin", "first\n\nsecond")
	s.WaitForNo("queued", "WORKING")
	s.wantRequests(3)
}

func TestInterruptStopsTheTurnAndRuns(t *testing.T) {
	s := newScene(t).open()
	s.run("/queue interrupt", "mode: interrupt")
	gate := s.beginTurn()
	s.Submit("instead")
	s.wantStopped(gate)
	s.wantMessages(2, "begin", "instead")
}

func TestSteerSendsAQueuedMessageNow(t *testing.T) {
	s, gate := queueTwo(t, "followup", "after this turn")
	s.Submit("/steer 2")
	harness.Await(t, "the turn to stop", gate.Abandoned())
	s.wantMessages(2, "begin", "second")
	s.wantMessages(3, "begin", "second", "first")
}

func TestCancelDropsAQueuedMessage(t *testing.T) {
	s, gate := queueTwo(t, "followup", "after this turn")
	s.run("/cancel 3", "no queued message 3")
	s.run("/cancel 1", "queued 1: second")
	gate.Release()
	s.wantMessages(3, "begin", "second")
}

func TestQueuePutsASteeringMessageBackToWaiting(t *testing.T) {
	s, gate := queueTwo(t, "steer", "before the next request")
	s.Submit("/queue 1")
	s.WaitForLine("queued 1: first", "after this turn")
	gate.Release()
	s.wantMessages(2, "begin", "second")
	s.wantMessages(3, "begin", "second", "first")
}

func TestStoppingKeepsTheQueue(t *testing.T) {
	s, gate := queueTwo(t, "followup", "after this turn")
	s.Press("Alt+X")
	s.wantStopped(gate)
	s.WaitForLine("queued 2: second", "on hold")
	s.wantRequests(1)
	s.Submit("/queue 1")
	s.wantMessages(2, "begin", "first")
}

func TestANewMessageSetsAHeldQueueGoing(t *testing.T) {
	s, gate := queueTwo(t, "followup", "after this turn")
	s.Press("Alt+X")
	s.wantStopped(gate)
	s.Submit("new")
	s.wantMessages(4, "begin", "new", "first", "second")
}

func TestTheQueueSurvivesAKill(t *testing.T) {
	s, _ := queueTwo(t, "followup", "after this turn")
	s.Signal(syscall.SIGKILL)
	s.Wait()
	s.open("--resume").WaitFor("begin", "queued 1: first", "queued 2: second")
}

func TestStopWorksInInputOfSeveralLines(t *testing.T) {
	s := newScene(t).open()
	gate := s.beginTurn()
	s.Paste("/stop\n")
	s.Press("Enter")
	s.wantStopped(gate)
	s.wantRequests(1)
}

func TestQuittingDuringATurnAsksFirst(t *testing.T) {
	s := newScene(t).open()
	s.beginTurn()
	s.run("/exit", title("Quit"))
	s.Press("n")
	s.WaitForNo(title("Quit"))
	s.run("/exit", title("Quit"), "WORKING")
	s.Press("y")
	s.WantExit(0)
}
