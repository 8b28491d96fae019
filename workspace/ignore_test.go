package workspace

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

var ignoreRounds = flag.Int("ignore.rounds", 30, "sets of generated ignore files to compare with git")

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func randomIgnoreFile(random *rand.Rand) string {
	text := pick(random, "", "", "", "\ufeff")
	for range random.IntN(5) {
		var segments []string
		for range 1 + random.IntN(5)/2 {
			segments = append(segments, pick(random, "a", "b", "ab", "A", "*", "**", "***", "?", "??", "a*", "*b", "*.c", "*a*b",
				"**b", "[ab]", "[!a]", "[^a]b", "[a-c]*", "[]a]", "[c-a]", "[a-]", "[a/]", "[[:upper:]]", "[[:punct:]]*", "[[:nope:]]",
				"[[:a]", "[a", `\a`, `a\`, `a\ `, "a ", `\#a`, "#a", `\!a`, `\*`, "é", "[é]?", "", `[\]]`, "-"))
		}
		text += pick(random, "", "", "!") + pick(random, "", "", "", "/") + strings.Join(segments, "/") +
			pick(random, "", "", "", "/", "  ") + pick(random, "\n", "\n", "\r\n", "\n\n")
	}
	return text
}

func TestIgnoreAgreesWithGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	home, root := t.TempDir(), t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	git := func(input string, args ...string) []byte {
		command := exec.Command("git", args...)
		command.Dir, command.Stdin = root, strings.NewReader(input)
		command.Env = []string{"HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
		output, _ := command.Output() // check-ignore exits 1 when nothing is ignored
		return output
	}
	git("", "init")
	folders := []string{"", "a", "b", "a/a", "a/b", "a/b/a", "b/a"}
	paths := append([]string{}, folders[1:]...)
	for _, folder := range folders {
		for _, name := range []string{"ab", "bb", "C", "c", "a.c", "a ", "#a", "!a", "é", "]", "-", "[a", "x*"} {
			paths = append(paths, filepath.Join(folder, name))
			write(t, root, filepath.Join(folder, name), "")
		}
	}
	for round := range *ignoreRounds {
		random, files := rand.New(rand.NewPCG(1, uint64(round))), ""
		for _, path := range []string{home + "/.config/git/ignore", root + "/.git/info/exclude", root + "/.gitignore", root + "/a/.gitignore", root + "/a/b/.gitignore"} {
			text := randomIgnoreFile(random)
			write(t, "/", path, text)
			files += fmt.Sprintf("%s: %q\n", path, text)
		}
		ignored := map[string]bool{}
		for path := range bytes.SplitSeq(git(strings.Join(paths, "\x00"), "-c", "core.ignoreCase=false", "check-ignore", "-z", "--stdin"), []byte{0}) {
			ignored[string(path)] = true
		}
		walked := walk(t, root, "")
		for _, path := range paths {
			if ignored[path] == walked[path] {
				t.Fatalf("round %d: git ignores %q: %v\n%s", round, path, ignored[path], files)
			}
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add("a/**/[[:alpha:]-z]\\ ", "a/b/c ")
	f.Add(strings.Repeat("*a", 40)+"*b?", strings.Repeat("a", 200))
	f.Fuzz(func(t *testing.T, line, path string) {
		if p, ok := parsePattern(line); ok && p.matches(path, filepath.Base(path), false) && p.foldersOnly {
			t.Errorf("%q matched the file %q", line, path)
		}
	})
}

func write(t *testing.T, root, path, text string) {
	t.Helper()
	path = filepath.Join(root, path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
