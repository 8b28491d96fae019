//go:build linux

package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

// An action is typed, and timed from its last key until the screen has a text, or with "!" has lost it.
// Of texts parted by "|", any will do.
type action struct {
	// typed is a line, and key names the keys that follow it: Enter unless given.
	typed, key, shows string
	// row is typed unless given. "-" is not timed.
	row string
	// closes says that Esc follows, until what the action shows has gone.
	closes bool
	// model is its script. The turn's end is awaited, unless it lasts.
	model []mockmodel.Reply
	lasts bool
}

func says(text string) []mockmodel.Reply { return []mockmodel.Reply{mockmodel.Text(text)} }

func panel(typed, shows string) action { return action{typed: typed, shows: shows, closes: true} }

// script is in an order in which each text is new to the screen.
func script() []action {
	working := []mockmodel.Reply{mockmodel.Call("shell", mockmodel.Args{"command": "echo slee''ping; sleep 60"})}
	changes := []mockmodel.Reply{
		mockmodel.Call("shell", mockmodel.Args{"command": "sed -i 's/^package /package  /' $(find src0 -name '*.go' | head -20)"}),
		mockmodel.Text("Twenty files differ."),
	}
	reads := []mockmodel.Reply{mockmodel.Call("read", mockmodel.Args{"path": needleFile}), mockmodel.Text("I saw it.")}
	asks := []mockmodel.Reply{
		mockmodel.Call("ask_user", mockmodel.Args{"questions": []mockmodel.Args{{"question": "Which?", "options": []string{"this", "that"}}}}),
		mockmodel.Text("It is settled."),
	}
	return []action{
		panel("/help", "─ Help"), panel("/model", "All models"), panel("/role", "researcher"), panel("/agent", "─ Agent"),
		panel("/settings", "queue_mode"), panel("/project", "src0"), panel("/tasks", "Turn 1 "), panel("/sessions", "Turn 1 "),
		panel("/history", "1 file +|abandoned  "),
		{row: "A turn that reads a file", typed: "look", shows: "I saw it.", model: reads},
		{row: "PgUp", key: "PgUp", shows: "!I saw it."},
		{row: "-", key: "PgDn", shows: "I saw it."},
		{row: "Ctrl+O", key: "Ctrl+O", shows: needle},
		{row: "-", key: "Ctrl+O", shows: "!" + needle},
		{typed: "/verbose on", shows: needle},
		{row: "-", typed: "/verbose off", shows: "!" + needle},
		{row: "-", typed: "/rewind", shows: "!▸ read"},
		{row: "F2, the Task tab", key: "F2", shows: "Trace"},
		{row: "-", key: "F2"},
		{row: "F2, the Trace tab", key: "F2", shows: "↑100"},
		{row: "-", key: "F2", shows: "!Trace"},
		{row: "@file", key: "@ z z _ h a y", shows: needleFile},
		{row: "-", key: "Ctrl+C", shows: "!" + needleFile},
		{typed: "/status", shows: "awaiting-next-message"},
		{typed: "/context", shows: "Tool definitions"},
		{typed: "/effort off", shows: "effort: off"},
		{typed: "/set thinking_level", shows: "(default)"},
		{typed: "/queue followup", shows: "mode: followup"},
		{typed: "/role director", shows: "Role: director"},
		{typed: "/copy", shows: "clipboard"},
		{typed: "/export", shows: "Exported"},
		{typed: "/browser-setup inspect", shows: "not installed"},
		{typed: "/btw why?", shows: "Just because.", model: says("Just because.")},
		{typed: "!!echo my''self", shows: "myself"},
		{typed: "/diff session", shows: "+ ### Queue"},

		{row: "A turn that changes 20 files", typed: "change them", shows: "Twenty files differ.", model: changes},
		{typed: "/diff", shows: "+ package  "},
		{typed: "/rewind", shows: "restored  src0"},
		{typed: "/redo", shows: "Returned to the state"},
		{typed: "/retry", shows: "Nothing to do.", model: says("Nothing to do.")},
		{row: "tool ask_user", typed: "ask me", shows: "Other…", model: asks, lasts: true},
		{row: "-", key: "Esc", shows: "!Other…"},
		{typed: "/question", shows: "Other…"},
		{row: "-", key: "1", shows: "It is settled."},
		{row: "-", typed: "work", shows: "sleeping", model: working, lasts: true},
		{row: "A message during a turn", typed: "and then this", shows: "queued 1"},
		{typed: "/cancel 1", shows: "!queued 1"},
		{typed: "/steer be brief", shows: "before the next request"},
		{row: "-", typed: "/cancel 1", shows: "!queued 1"},
		{typed: "/break", shows: "breaking after"},
		{typed: "/stop", shows: "!WORKING"},
		{typed: "/run ship now", shows: "Shipped.", model: says("Shipped.")},
		{typed: "/compact", shows: "ompacted"},
		{typed: "/complete", shows: "COMPLETED"},
		{row: "/rewind 4", typed: "/rewind 4", shows: "!Shipped."},

		{typed: "/new", shows: "2 new"},
		{typed: "/window 1", shows: lastReply},
		{row: "-", typed: "/window 2", shows: "!" + lastReply},
		{typed: "/split", shows: lastReply},
		{typed: "/close", shows: "!2 new"},
		{typed: "/clear", shows: "!" + lastReply},
		{row: "-", typed: "delegate", shows: "Go ahead.", model: says("Go ahead.")},
		{typed: "/sub-task look around", shows: "Started the sub-task", model: says("I have looked.")},
		{typed: "/new --isolated", shows: "/merge into"},
		{row: "-", typed: "note it", shows: "Noted there.", model: []mockmodel.Reply{
			mockmodel.Call("write", mockmodel.Args{"path": fmt.Sprint("merged", time.Now().UnixNano()), "content": "1\n"}), mockmodel.Text("Noted there."),
		}},
		{typed: "/merge", shows: "Merged"},
		{row: "/close, isolated", typed: "/close", shows: "Go ahead."},
		{typed: "/resume", shows: "Short talk"},
		{row: "/resume N", typed: "/resume 2", shows: "!Short talk 0 ("},
	}
}

// screen opens the long session, goes through the script and leaves.
func (v *visit) screen(command string) {
	start := time.Now()
	v.terminal, _ = v.launch(command + " " + ourFlags + " --resume " + v.session)
	v.terminal.WaitFor(lastReply)
	v.record("Opening the long session", time.Since(start))
	v.erase(v.terminal)
	for _, a := range script() {
		if took := v.perform(a); a.row != "-" {
			v.record(cmp.Or(a.row, a.typed), took)
		}
	}
	v.terminal.WaitForQuiet(v.load.settle / 50)
	start = time.Now()
	v.terminal.Quit()
	v.record("/exit", time.Since(start))
}

func (v *visit) perform(a action) time.Duration {
	if a.model != nil {
		v.model.play(v, v.api, a.model...)
	}
	v.terminal.Type(a.typed)
	// A line that is typed but not yet drawn would count in the time.
	v.terminal.WaitFor(a.typed)
	v.terminal.WaitForQuiet(v.load.settle / 50)
	key := func() { v.terminal.Press(strings.Fields(cmp.Or(a.key, "Enter"))...) }
	text, gone := strings.CutPrefix(a.shows, "!")
	if text == "" {
		key()
		return 0
	}
	texts := strings.Split(text, "|")
	sent, shown := v.press(v.terminal, key, func(screen string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(screen, text) }) != gone
	})
	if a.closes {
		v.terminal.Press("Esc")
		v.terminal.WaitForNo(texts...)
	}
	if a.model != nil && !a.lasts {
		harness.Eventually(v, "the model to be asked", v.model.spent)
		v.terminal.WaitUntilIdle()
	}
	return shown.Sub(sent)
}
