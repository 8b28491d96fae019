package panels

import (
	"slices"
	"time"

	"freegent/app/protocol"
	"freegent/panels/composer"
	"freegent/panels/style"
)

// typingPause is how long after a key the user is taken to be still typing.
const typingPause = time.Second

// guards is what makes a second press differ from the first, so that no single
// stray key stops a turn or answers a question.
type guards struct {
	// stopOffered is set by Esc in a turn, until any other key.
	stopOffered bool
	// brokenTurn is when the turn started that Ctrl+C has asked to break.
	brokenTurn time.Time
	// draftPredatesQuestion is set while the draft was not written as an answer.
	draftPredatesQuestion bool
	lastEdit              time.Time
}

// escape is Esc with nothing left to close.
func (w *window) escape(offered bool) {
	switch {
	case !w.working() && w.shell == nil:
	case w.shell != nil && w.shell.setUp:
		w.shell.cancel()
	case offered:
		w.stop()
	default:
		w.stopOffered = true
		w.say("Press "+w.keys.label(actClose)+" again to stop", style.Warning)
	}
}

// interrupt is Ctrl+C. It reports false if all that is left to do is to quit.
func (w *window) interrupt() bool {
	_, recalling := w.input.Search()
	picking := w.panel != nil && !slices.Contains([]string{"agent", "settings", "help"}, w.panelName)
	switch {
	case w.panelName == firstRun && w.field() == nil:
		return false
	case recalling:
		w.input.Do(composer.Dismiss)
	case w.search != nil:
		w.endSearch()
	case picking:
		w.performInPane(actClose)
	case w.shell != nil:
		w.shell.cancel()
	case w.question != nil && !w.question.sent && !w.status.Busy():
		w.question.send(nil)
	case w.status.Busy() && !w.status.Breaking && !w.brokenTurn.Equal(w.status.TurnStarted):
		w.brokenTurn = w.status.TurnStarted
		w.urgent(protocol.Command{Name: "break"}, w.show)
		w.say("Breaking after this step. Press "+w.keys.label(actInterrupt)+" again to stop now", style.Warning)
	case w.working():
		w.stop()
	case w.input.Do(composer.Clear):
	case w.panel != nil:
		w.closePanel()
	default:
		return false
	}
	return true
}

// stop ends the turn, and the user's own command.
func (w *window) stop() {
	if w.shell != nil {
		w.shell.cancel()
		if !w.working() {
			return
		}
	}
	w.urgent(protocol.Command{Name: "stop"}, w.show)
}

// mayAnswer reports whether the draft may go out as the pending question's
// answer. One that was begun before the question came takes a second Enter.
func (w *window) mayAnswer() bool {
	if !w.draftPredatesQuestion || !w.answersByMessage() {
		return true
	}
	w.draftPredatesQuestion = false
	w.say("A question is waiting. "+w.keys.label(actSend)+" again sends this as the answer; "+
		w.keys.label(actNextArea)+" shows the choices", style.Warning)
	return false
}

// dropHeldDigit keeps a digit from approving once the user has gone on to something else.
func (w *window) dropHeldDigit() {
	if w.question != nil {
		w.question.release()
	}
}
