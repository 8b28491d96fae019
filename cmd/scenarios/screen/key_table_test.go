package screen_test

import (
	"slices"
	"strings"

	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

// keyScenarios has an entry for each action of the key table.
var keyScenarios = map[string]keyScenario{
	"send": func(s *scene, key string) {
		s.open().Type("hello")
		s.WaitFor("Enter to send as " + harness.User)
		s.Press(key)
		s.WaitFor("Re: hello")
		s.wantDraft("|")
	},
	"close": func(s *scene, key string) {
		gate := s.open().beginTurn()
		s.run("/help", title("Help"))
		s.Press(key)
		s.WaitForNo(title("Help"))
		s.Press(key)
		s.WaitFor("again to stop", "WORKING")
		s.Press(key)
		s.wantStopped(gate)
	},
	"interrupt": func(s *scene, key string) {
		gate := s.open().beginTurn()
		s.Type("draft")
		s.Press(key)
		s.WaitFor("breaking after this step", "WORKING")
		s.Press(key)
		s.wantStopped(gate)
		s.wantDraft("draft|")
		s.Press(key)
		s.wantDraft("|")
		s.Press(key)
		s.WantExit(0)
	},
	"next-area": func(s *scene, key string) {
		s.open().Type("/rew")
		s.Press(key)
		s.wantDraft("/rewind |")
		s.Press(key)
		s.WaitFor("in the log")
		s.Press(key)
		s.wantDraft("/rewind |")
	},
	"previous-area": func(s *scene, key string) {
		s.open().run("/help", title("Help"))
		s.Press(key)
		s.WaitFor("in the log")
	},

	"model":    toggles("Model", "Search:"),
	"role":     toggles("Role", "reviewer"),
	"agent":    toggles("Agent", "from the cache"),
	"project":  toggles("Project", "notes.txt"),
	"tasks":    toggles("Tasks", "just now"),
	"settings": toggles("Settings", "default"),
	"help":     toggles("Help", "New line"),
	"side-tab": func(s *scene, key string) {
		s.open()
		for _, text := range []string{"No sub-tasks", "No plan yet", "No requests yet", ""} {
			s.Press(key)
			s.WaitFor(text)
		}
		s.WaitForNo("Trace")
	},
	"parent-task": func(s *scene, key string) {
		s.open().say("hello")
		s.run("/sub-task write the docs", "Started the sub-task")
		s.run("/tasks", title("Tasks"))
		s.WaitForLine("write the docs", "just now")
		s.Press("Down", "Enter")
		s.WaitForNo("Re: hello")
		s.Press(key)
		s.WaitFor("Re: hello")
	},
	"save-default": func(s *scene, key string) {
		s.Model.SetModels(mock.DefaultModel, "second-model")
		s.open().Press("Alt+M")
		s.Type("second")
		s.WaitFor("|second-model")
		s.Press(key)
		s.WaitForLine("second-model", "INPUT_REQUIRED")
		harness.Eventually(s.t, "the saved model", func() bool { return s.Holds("~/.config", "second-model") })
	},

	"stop": func(s *scene, key string) {
		gate := s.open().beginTurn()
		s.Press(key)
		s.wantStopped(gate)
	},
	"break": func(s *scene, key string) {
		gate := s.open().beginTurn()
		s.Press(key)
		s.wantBreak(gate)
	},
	"retry": func(s *scene, key string) { s.open().wantRetry(func() { s.Press(key) }) },
	"new-session": func(s *scene, key string) {
		s.open().wantFreshSession(func() { s.Press(key) })
	},
	"window": func(s *scene, key string) {
		number := int(key[len(key)-1] - '0')
		s.open().Press(slices.Repeat([]string{"Alt+N"}, number-1)...)
		s.Type("wanted")
		s.Press("Alt+N", "Alt+1", key)
		s.wantDraft("wanted|")
	},
	"complete-task": func(s *scene, key string) {
		s.open().say("hello")
		s.Press(key)
		s.WaitFor("COMPLETED")
	},

	"up":        scrolls("End", "more below"),
	"down":      scrolls("Up", "row 100."),
	"page-up":   scrolls("End", "row 70."),
	"page-down": scrolls("PgUp", "row 100."),
	"top":       scrolls("End", "row 1."),
	"bottom":    scrolls("Home", "row 100."),

	"fold": func(s *scene, key string) {
		s.open().foldedCard()
		s.Press(key)
		s.WaitFor("folded text")
		s.Press(key)
		s.WaitForNo("folded text")
	},
	"search": searches,
	"find-older": func(s *scene, key string) {
		searches(s, "/")
		s.Type(strings.Repeat(key, 10))
		s.WaitFor("row 5.")
	},
	"find-newer": func(s *scene, key string) {
		searches(s, "/")
		s.Type(strings.Repeat("n", 10))
		s.WaitFor("row 5.")
		s.Press(key)
		s.WaitFor("row 50.")
	},

	"earlier": func(s *scene, key string) {
		s.open().say("one", "two")
		s.Press(key, key)
		s.wantDraft("one|")
	},
	"later": func(s *scene, key string) {
		s.open().say("one")
		s.Type("draft")
		s.Press("Ctrl+P")
		s.wantDraft("one|")
		s.Press(key)
		s.wantDraft("draft|")
	},
	"search-history": func(s *scene, key string) {
		s.open().say("fix one", "other", "fix two")
		s.Press(key)
		s.Type("fix")
		s.wantDraft("fix two|")
		s.Press(key, "Enter")
		s.WaitForNo("search history")
		s.wantDraft("fix one|")
	},
	"editor": func(s *scene, key string) {
		s.Write("~/editor", "#!/bin/sh\necho \"editing $(cat \"$2\")\"; read -r line; echo \" $1 $line\" >> \"$2\"\n")
		s.Setenv("EDITOR", "~/editor --flag")
		s.open().Type("draft")
		s.Press(key)
		s.WaitFor("editing draft")
		s.WantRestored()
		s.Submit("typed")
		s.wantDraft("draft --flag typed|")
	},
	"newline":         edits("a", "", "a\n|"),
	"undo":            edits("one two", "Ctrl+W", "one two|"),
	"redo":            edits("one two", "Ctrl+W Ctrl+_", "one |"),
	"left":            edits("a日", "", "a|日"),
	"right":           edits("日a", "Home", "日|a"),
	"word-left":       edits("one two", "", "one |two"),
	"word-right":      edits("one two", "Home", "one| two"),
	"line-start":      edits("a\nb", "", "a\n|b"),
	"line-end":        edits("a\nb", "Ctrl+Home", "a|\nb"),
	"text-start":      edits("a\nb", "", "|a\nb"),
	"text-end":        edits("a\nb\nc", "Up", "a\nb\nc|"),
	"backspace":       edits("ae\u0301", "", "a|"),
	"delete":          edits("ab", "Home", "|b"),
	"kill-to-space":   edits("see a/b", "", "see |"),
	"kill-word-left":  edits("see a/b", "", "see a/|"),
	"kill-word-right": edits("one two", "Home", "| two"),
	"kill-to-start":   edits("abc", "Left", "|c"),
	"kill-to-end":     edits("abc", "Left", "ab|"),
	"yank":            edits("ab", "Ctrl+U Ctrl+Y", "abab|"),
	"transpose":       edits("teh", "", "the|"),

	"redraw": func(s *scene, key string) {
		s.open().say("hello")
		s.sync()
		before := len(s.Output())
		s.Press(key)
		s.WaitUntil("the log to be sent again", func() bool { return strings.Contains(s.Output()[before:], "hello") })
	},
	"suspend": func(s *scene, key string) {
		s.openInShell()
		s.Type("draft")
		s.Press(key)
		s.WaitUntil("the shell's screen", func() bool { return !s.Mode(harness.ModeAltScreen) && s.Shows("Stopped") })
		s.WantRestored()
		s.Submit("fg")
		s.wantDraft("draft|")
		s.Press("Ctrl+C", "Ctrl+C")
		s.WaitUntil("the shell's screen", func() bool { return !s.Mode(harness.ModeAltScreen) })
	},
	"quit": func(s *scene, key string) {
		s.open().pressOutside(key)
		s.WantExit(0)
	},
}
