package policy

import (
	"strings"
	"testing"
)

func TestOnlyBookkeepingGetsIntoAConfig(t *testing.T) {
	const (
		remote = "# mine\n[core]\n\tpager = less\n[remote \"origin\"]\n\turl = ../up\n"
		before = remote + "[branch \"old\"]\n\tremote = origin\n\tvscode-merge-base = origin/main\n"
		track  = "[branch \"new\"]\n\tremote = origin\n\tmerge = refs/heads/new\n"
	)
	renamed := strings.Replace(before, "old", "new", 1)
	for name, c := range map[string]struct{ after, want string }{
		"a tracked branch":        {before + track, before + track},
		"a renamed branch":        {renamed, renamed},
		"a deleted branch":        {remote, remote},
		"a program beside one":    {before + track + "[core]\n\tfsmonitor = ./run\n", before + track + "[core]\n"},
		"a setting after a head":  {before + "[core] editor = x\n\tmerge = y\n", before},
		"an address for a remote": {before + "\tremote = ./elsewhere\n", before},
		"another address":         {strings.Replace(before, "../up", "../other", 1), before},
		"a line moved by a head":  {strings.Replace(before, "\tpager", "[alias]\n\tpager", 1), before},
		"a removed setting":       {strings.Replace(before, "\tpager = less\n", "", 1), before},
		"a continued line":        {before + "\tmerge = x\\\n[branch \"a\"]\n", before},
		"a work tree elsewhere":   {before + "[core]\n\tworktree = ../../../..\n", before + "[core]\n"},
		"its own work tree":       {before + "[core]\n\tworktree = ../../../m\n", before + "[core]\n\tworktree = ../../../m\n"},
	} {
		change := ConfigChange{GitDir: "/project/.git/modules/m", Root: "/project", Before: before, After: c.after}
		if got := change.Vetted(); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}
