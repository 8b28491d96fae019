package screen_test

import (
	"slices"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/panels"
	mock "freegent/providers/mockmodel"
)

// A keyScenario opens the screen and shows that key carries out one action.
type keyScenario func(s *scene, key string)

// TestEveryKey runs each action's scenario with each of its default keys.
func TestEveryKey(t *testing.T) {
	t.Parallel()
	for action, keys := range panels.DefaultKeys() {
		scenario := keyScenarios[action]
		if scenario == nil {
			t.Errorf("the action %q has no scenario", action)
			continue
		}
		for _, key := range keys {
			t.Run(action+"/"+key, func(t *testing.T) { scenario(newScene(t), key) })
		}
	}
}

// edits pastes a draft, presses some keys and then the action's, and wants another draft.
func edits(draft, before, want string) keyScenario {
	return func(s *scene, key string) {
		s.open().Paste(draft)
		s.Press(append(strings.Fields(before), key)...)
		s.wantDraft(want)
	}
}

// pressOutside leaves the input line first if key would be typed into it.
func (s *scene) pressOutside(key string) {
	s.t.Helper()
	if len(key) == 1 {
		s.Press("Tab")
	}
	s.Press(key)
}

func toggles(panel, content string) keyScenario {
	return func(s *scene, key string) {
		s.Write("notes.txt", "")
		s.open().say("hello")
		s.pressOutside(key)
		s.WaitFor(title(panel), content)
		s.pressOutside(key)
		s.WaitForNo(title(panel))
	}
}

// scrolls presses some keys in a long log and then the action's, which must bring a row into sight.
func scrolls(before, want string) keyScenario {
	return func(s *scene, key string) {
		s.open().longReply()
		s.Press(strings.Fields(before)...)
		s.WaitForNo(want)
		s.pressOutside(key)
		s.WaitFor(want)
	}
}

// searches finds "row 5" in a long log: the latest match is row 59, and the earliest row 5.
func searches(s *scene, key string) {
	s.open().longReply()
	s.pressOutside(key)
	s.Submit("row 5")
	s.WaitFor("row 59.")
	s.WaitForNo("row 5.")
}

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
		s.Type(strings.Repeat("n", 10) + key)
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

// openInShell starts the screen as a job of an interactive shell.
func (s *scene) openInShell() {
	s.t.Helper()
	s.Setenv("PS1", "$ ")
	s.Write("~/start", "#!/bin/sh\nexec '"+strings.Join(s.Freegent(s.Flags...).Args, "' '")+"'\n")
	s.Terminal = harness.StartTerminal(s.t, s.Command("/bin/sh", "-i"), harness.Options{})
	s.Submit("~/start")
	s.WaitUntilReady()
}

func TestKeysCanBeRebound(t *testing.T) {
	s := newScene(t)
	s.Write(harness.ConfigFile, "[keys]\nmodel = \"ctrl+t\"\nnonsense = \"f9\"\n")
	s.open().WaitFor("Ctrl+T model", "keys.nonsense")
	s.Press("Alt+M")
	s.sync()
	s.wantDraft("|")
	s.Press("Ctrl+T")
	s.WaitFor(title("Model"))
}

func TestABareEscapeIsTheEscKey(t *testing.T) {
	s := newScene(t).open()
	s.run("/help", title("Help"))
	s.Type("\x1b")
	s.WaitForNo(title("Help"))
}
