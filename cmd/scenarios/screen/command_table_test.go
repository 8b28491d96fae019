package screen_test

import (
	"strings"

	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

// commandScenarios has an entry for each slash command and alias.
var commandScenarios = map[string]func(*scene){
	"help":     opens("/help", "Help"),
	"settings": opens("/settings", "Settings"),
	"project":  opens("/project", "Project"),
	"tasks":    opens("/tasks", "Tasks"),
	"agent":    opens("/agent", "Agent"),
	"stop":     stops("/stop"),
	"abort":    stops("/abort"),
	"break": func(s *scene) {
		gate := s.beginTurn()
		s.Submit("/break")
		s.wantBreak(gate)
	},
	"retry": func(s *scene) { s.wantRetry(func() { s.Submit("/retry") }) },
	"clear": func(s *scene) { s.wantFreshSession(func() { s.Submit("/clear") }) },

	"rewind": func(s *scene) {
		s.writeTurn("a.txt")
		s.writeTurn("b.txt")
		s.Submit("/rewind")
		s.WaitForNo("Made b.txt")
		s.WaitFor("Made a.txt")
		s.WaitForLine("removed", "b.txt")
		s.WantNoFile("b.txt")
		s.WantFile("a.txt", "text of a.txt\n")
		s.Press("Ctrl+P")
		s.wantDraft("make b.txt|")
	},
	"redo": func(s *scene) {
		s.writeTurn("a.txt")
		s.Submit("/rewind")
		s.WaitForNo("Made a.txt")
		s.run("/redo", "Made a.txt")
		s.WaitForLine("restored", "a.txt")
		s.WantFile("a.txt", "text of a.txt\n")
	},
	"history": func(s *scene) {
		s.writeTurn("a.txt")
		s.say("later")
		s.run("/history", title("History"), "changed no files")
		s.Press("Down")
		s.WaitFor("+ text of a.txt")
		s.Press("Enter", "Down", "Enter") // files only
		harness.Eventually(s.t, "the file to go", func() bool { return !s.Exists("a.txt") })
		s.WaitForNo(title("History"))
		s.WaitFor("Re: later")
	},
	"diff": func(s *scene) {
		s.writeTurn("a.txt")
		s.Submit("/diff")
		s.WaitUntil("the diff a second time", func() bool { return strings.Count(s.Text(), "+ text of a.txt") == 2 })
	},
	"compact": func(s *scene) {
		s.Model.Add(mock.Text(rows(1, 3000)))
		s.Ask("count", "row 3000.")
		s.say("again")
		s.Model.Add(mock.Text("They counted."))
		s.run("/compact", "ompacted")
		s.say("next")
		if request := s.Request(4); !request.Contains("They counted.") || request.Contains("row 1500.") {
			s.t.Errorf("the history was not replaced by its summary: %d tokens", request.Tokens())
		}
	},
	"resume": func(s *scene) {
		s.twoSessions()
		s.run("/resume", "1. newer talk (2 messages", "2. older talk")
		s.run("/resume 3", "no session 3")
		s.run("/resume 2", "Re: older talk")
	},
	"sessions": func(s *scene) {
		s.twoSessions()
		s.run("/sessions", "newer talk", "older talk")
		s.Type("old")
		s.WaitForNo("newer talk")
		s.Press("Esc") // spent on the filter
		s.WaitFor("newer talk")
		s.Press("Home", "Down", "Enter")
		s.WaitFor("Re: older talk")
	},
	"export": func(s *scene) {
		s.say("hello")
		s.run("/export chat.md", "Exported")
		exported := s.Read("chat.md")
		if !strings.Contains(exported, "Re: hello") {
			s.t.Errorf("exported %q", exported)
		}
		s.say("more")
		s.run("/export chat.md", "never overwrites")
		s.WantFile("chat.md", exported)
	},

	"model": func(s *scene) {
		opens("/model", "Model")(s)
		s.Model.SetModels(mock.DefaultModel, "second-model")
		s.Submit("/model custom|second-model")
		s.WaitForLine("second-model", "INPUT_REQUIRED")
		s.say("hello")
		if model := s.Request(1).Model; model != "second-model" {
			s.t.Errorf("asked %s", model)
		}
		s.WantNoFile(harness.ConfigFile)
	},
	"role": func(s *scene) {
		opens("/role", "Role")(s)
		s.run("/role nobody", `no role "nobody"`)
		s.run("/role reviewer", " reviewer · ")
		s.say("hello")
		if tools := strings.Join(s.Request(1).Tools, " "); strings.Contains(tools, "write") {
			s.t.Errorf("a reviewer has %s", tools)
		}
	},
	"effort": func(s *scene) {
		s.run("/effort most", "low, medium")
		s.run("/effort high", "effort: high")
		s.WaitForLine("high", "INPUT_REQUIRED")
	},
	"set": func(s *scene) {
		opens("/set", "Settings")(s)
		s.run("/set fg_thinking_level low", "thinking_level = low")
		s.WantFile(harness.ConfigFile, "thinking_level = \"low\"\n")
		s.run("/set thinking_level", "(default)")
		s.run("/set mous false", "mouse")
	},

	"queue": func(s *scene) {
		s.run("/queue", "mode: followup")
		s.run("/queue collect", "mode: collect")
		s.run("/queue 1", "no queued message 1")
	},
	"steer": func(s *scene) {
		gate := s.beginTurn()
		s.run("/steer use tabs", "before the next request")
		gate.Release()
		s.wantMessages(2, "begin", "use tabs")
	},
	"cancel": func(s *scene) {
		gate := s.beginTurn()
		s.run("/cancel", "Keep it")
		s.Press("1")
		s.wantStopped(gate)
		s.WaitFor("CANCELED")
	},
	"btw": func(s *scene) {
		gate := s.beginTurn()
		s.Model.Add(mock.Text("It is Tuesday."))
		s.run("/btw what day is it?", "It is Tuesday.", "WORKING")
		gate.Release()
		if request := s.Request(3); request.Contains("what day") || request.Contains("Tuesday") {
			s.t.Errorf("the side question stayed: %+v", request.Messages)
		}
	},
	"status": func(s *scene) { s.run("/status", "awaiting-next-message", "Effort", "director") },
	"context": func(s *scene) {
		s.say("hello")
		s.run("/context", "Tool definitions", "System prompt")
	},
	"complete": func(s *scene) {
		s.say("hello")
		s.run("/complete", "COMPLETED")
		s.say("reopen")
		s.WaitFor("INPUT_REQUIRED")
	},
	"sub-task": func(s *scene) {
		s.say("hello")
		s.run("/sub-task write the docs", "Started the sub-task")
		s.wantMessages(2, "write the docs")
	},
	"run": func(s *scene) {
		s.Write("roles/ship.toml", "[[step]]\nrole = \"coder\"\nprompt = \"Ship it.\"\n")
		s.run("/run nothing", "no workflow", "ship")
		s.Submit("/run ship version two")
		if request := s.Request(1); !request.Contains("Ship it.") || !request.Contains("version two") {
			s.t.Errorf("got %+v", request.Messages)
		}
	},
	"question": func(s *scene) {
		s.run("/question", "No question is pending")
		s.beAsked(colour)
		s.Press("Esc")
		s.WaitForNo("Other…")
		s.WaitForLine("Which colour?", "/question")
		s.run("/question", "Other…")
		s.Press("2")
		s.WaitFor("Re: Which colour? → green")
	},
	"verbose": func(s *scene) {
		s.foldedCard()
		s.run("/verbose on", "folded text")
		s.Submit("/verbose off")
		s.WaitForNo("folded text")
	},
	"browser-setup": func(s *scene) { s.run("/browser-setup inspect", "not installed") },
	// The windows package has more on these.
	"new":    func(s *scene) { s.run("/new", "2 new") },
	"window": func(s *scene) { s.run("/window 2", "there is only this window") },
	"split":  func(s *scene) { s.run("/split", "2 new") },
	"merge":  func(s *scene) { s.run("/merge", "/new --isolated") },
	"detach": func(s *scene) {
		if s.Submit("/detach"); harness.ThroughGateway() {
			s.WantExit(0)
		} else {
			s.WaitFor("freegent attach")
		}
	},
	"close": func(s *scene) {
		s.Submit("/close")
		s.WantExit(0)
	},
	"copy": func(s *scene) {
		s.run("/copy", "no reply to copy")
		s.Model.Add(mock.Text("Use **this**."))
		s.Ask("which?", "Use this.")
		s.Submit("/copy")
		s.wantCopied("Use **this**.")
	},
	"exit": func(s *scene) { s.Quit() },
}
