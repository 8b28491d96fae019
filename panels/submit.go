package panels

import (
	"fmt"
	"strings"
	"time"

	"freegent/app/client"
	"freegent/app/protocol"
	"freegent/panels/style"
)

// submit acts on the draft: a slash command, a command for the shell or a message.
func (s *screen) submit() {
	w := s.window
	draft := w.input.Text()
	slash, args, isSlash := protocol.ParseSlash(draft)
	command, private, isShell := parseShell(draft)

	switch {
	case strings.TrimSpace(draft) == "":
		w.input.take()
	case isSlash:
		w.input.take()
		s.slash(slash, args)
	case isShell && w.shell != nil:
		w.say("Your last command is still running. "+s.keys.label(actInterrupt)+" stops it", style.Warning)
		return
	case isShell && w.firstSession == "":
		w.say("This window is still opening", style.Warning) // and its folder is not known yet
		return
	case isShell:
		w.input.take()
		w.runShell(command, s.config.Options.Workspace, private)
	case w.status.Model == "":
		w.open(firstRun)
		return
	case !w.mayAnswer():
		return
	default:
		w.send(w.input.take())
	}
	// What was sent is no longer on its way to the draft.
	w.lastEdit, w.draftPredatesQuestion = time.Time{}, false
	if isSlash {
		w.focusQuestion()
	}
	w.log.ScrollToBottom()
}

// send delivers a message. One that is refused goes back to an empty input line.
func (w *window) send(text string) {
	deliver := w.ordered
	if w.answersByMessage() {
		deliver = w.now // the command that asked may be waiting for it
	}
	deliver(protocol.Command{Name: protocol.Send, Text: text}, func(reply protocol.Reply, err error) {
		if err != nil && w.input.Empty() {
			_ = w.input.SetText(text) // if it does not fit, it is still in the history
		}
		w.show(reply, err)
	})
}

// slash carries out a command, here or in the engine.
func (s *screen) slash(slash protocol.Slash, args string) {
	w, command := s.window, protocol.Command{Name: slash.Name, Text: args}
	var err error
	switch {
	case slash.Screen && slash.Idle && w.status.Busy():
		err = fmt.Errorf("/%s can't run during a turn: wait for it to end, or /stop it", slash.Name)
	case slash.Name == "exit":
		s.quit()
	case slash.Name == "new":
		err = s.newWindow(args)
	case slash.Name == "window":
		var target *window
		if target, err = s.numbered(args); err == nil {
			s.activate(target)
		}
	case slash.Name == "split":
		err = s.split(args)
	case slash.Name == "close":
		s.closeWindow()
	case slash.Name == "detach":
		err = s.detach()
	case slash.Name == "browser-setup":
		err = w.setUpBrowser(s.config.StateDir, args)
	case slash.Name == "question":
		w.reopenQuestion()
	case slash.Name == "copy" && w.log.LastReply() == "":
		w.say("There is no reply to copy yet", style.Warning)
	case slash.Name == "copy":
		s.copy(w.log.LastReply())
	case slash.Screen || slash.Panel && args == "":
		w.open(slash.Name)
	case slash.Name == "stop":
		w.stop()
	case slash.Name == "break":
		w.urgent(command, w.show)
	case slash.Name == "btw":
		w.urgent(command, w.showAside(args))
	default:
		w.run(command)
	}
	if err != nil {
		w.note(protocol.ItemError, err.Error())
	}
}

// showAside shows a side question once it is answered, so that the two stand
// together among whatever the turn has written meanwhile.
func (w *window) showAside(question string) replyHandler {
	w.say("Asking on the side…", style.Muted)
	return func(reply protocol.Reply, err error) {
		if w.flash = nil; question != "" {
			w.log.Add(protocol.Item{Kind: protocol.ItemUser, Author: "/btw", Text: question})
		}
		w.show(reply, err)
	}
}

func (s *screen) copy(text string) {
	w := s.window
	w.workers.Go(func() {
		copied := client.Copy(w.ctx, style.Clean(text))
		w.Post(func() {
			s.terminal.Send(copied.Sequence)
			w.say(copied.Notice, style.Bold)
		})
	})
}
