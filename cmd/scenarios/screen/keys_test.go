package screen_test

import (
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/panels"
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
		// A last character tells the end from a state on the way.
		s.Type("§")
		s.wantDraft(strings.Replace(want, "|", "§|", 1))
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

// openInShell starts the screen as a job of an interactive shell.
func (s *scene) openInShell() {
	s.t.Helper()
	s.Setenv("PS1", "$ ")
	s.Write("~/start", "#!/bin/sh\necho $$ >~/pid\nexec '"+strings.Join(s.Freegent(s.Flags...).Args, "' '")+"'\n")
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

func TestKeysInKittysEncoding(t *testing.T) {
	s := newScene(t).open()
	s.Type("one two\x1b[119;5u") // Ctrl+W
	s.wantDraft("one |")
	s.Type("\x1b[104;67u") // Alt+H with Caps Lock on
	s.WaitFor(title("Help"))
	s.Type("\x1b[57414u") // the keypad's Enter
	s.WaitFor("Re: one")
}
