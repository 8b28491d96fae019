package rewind

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"freegent/app/protocol"
)

// age lets the clock that stamps files tick, so that those made so far are older than the next command.
func (f *fixture) age() { time.Sleep(25 * time.Millisecond) }

func needBirthTimes(f *fixture) {
	if runtime.GOOS == "linux" && strings.TrimSpace(f.sh("stat -c %W .")) == "0" {
		f.t.Skip("this file system has no birth times")
	}
}

func TestWhatWasMovedInIsAskedAbout(t *testing.T) {
	const setup = "mkdir -p node_modules/p build o d; echo o/ > .gitignore; for f in node_modules/x node_modules/p/y build/out o/z ../notes a d/b; do echo $f > $f; done;" + big + " > big"
	for _, test := range []struct{ turn, left string }{
		{"mv node_modules/x build/out ../notes .", "notes, out, x"},
		{"mv node_modules/p d", "d/p/y"},
		{"mv build/out a", "a"},
		{"mv o/z . | echo more >> z | mv z y", "y"},
		{"mv big a", "a"},
		{"mv big small; truncate -s 9 small", "small"},
		{": > .gitignore; mv o/z z", "z"},

		{"mv a c; echo more >> c; mv d e; echo more >> e/b", ""},
		{"cp -p build/out .; ln node_modules/x x", ""},
		{"echo new > build/new; mv build/new .", ""},
		{": > .gitignore | mv o/z z; echo more >> z", ""},
		{big + " >> a", ""},
	} {
		for _, watched := range []bool{false, true} {
			t.Run(fmt.Sprint(test.turn, "/watched=", watched), func(t *testing.T) {
				t.Parallel()
				f := newFixture(t, watched)
				f.sh(setup)
				needBirthTimes(f)
				f.age()
				before := f.state()
				f.commands(append([]string{"true"}, strings.Split(test.turn, " | ")...)...)
				after := f.state()
				outcome := f.rewind(Options{})
				if outcome.Unrestored() != test.left {
					t.Fatalf("want %q left: %v", test.left, outcome)
				}
				if test.left == "" {
					f.want(before)
					return
				}
				for path := range strings.SplitSeq(test.left, ", ") {
					if wantText(t, outcome, path+": was moved here"); f.state()[path] != after[path] {
						t.Errorf("%s has changed", path)
					}
				}
				_, _, err := f.ForceRewind(t.Context())
				check(t, err)
				if f.sh("test ! -e x; test ! -e y; test ! -e z"); f.state()["a"] != before["a"] {
					t.Error("a was not restored")
				}
				f.redo()
				f.want(after)
			})
		}
	}
}

func TestPuttingAMovedFileBackAsksNothing(t *testing.T) {
	f := newFixture(t, false)
	f.sh("echo 1 > ../notes")
	f.age()
	f.commands("mv ../notes .")
	after := f.state()
	f.rewind(Options{Force: true})
	_, err := f.Restore(t.Context(), protocol.Restore{Point: f.Points()[0].ID, After: true, Files: true}, Options{})
	check(t, err)
	f.want(after)
}

func TestARestoreKeepsHardLinks(t *testing.T) {
	f := newFixture(t, false)
	f.sh("mkdir d; echo 1 > a; ln a d/b; ln a d/c; cp a other")
	f.commands("echo 2 > a; echo 2 > other")
	f.rewind(Options{})
	wantText(t, f.sh("test a -ef d/b; test a -ef d/c; test ! a -ef other; cat a other"), "1\n1\n")
}

func TestARestoreKeepsExtendedAttributes(t *testing.T) {
	f := newFixture(t, false)
	f.sh("echo 1 > a")
	path, value := filepath.Join(f.root, "a"), make([]byte, 3)
	if err := unix.Setxattr(path, "user.tag", []byte("red"), 0); err != nil {
		t.Skip("this file system has no extended attributes:", err)
	}
	check(t, os.Chmod(path, 0o444))
	before := f.state()
	f.commands("chmod 600 a; echo 2 > a")
	f.rewind(Options{})
	f.want(before)
	_, err := unix.Getxattr(path, "user.tag", value)
	check(t, err)
	wantText(t, string(value), "red")
}
