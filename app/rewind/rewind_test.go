package rewind

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"freegent/app/protocol"
)

const big = "head -c 5000 /dev/zero"

// Each case runs setup, then the turn's commands and then the user's. After a
// rewind the folder must be as setup and then kept would make it.
func TestRewind(t *testing.T) {
	for name, test := range map[string]struct{ setup, turn, byHand, kept, report string }{
		"content, deletion, rename and mode": {setup: "mkdir -p d/e; echo 1 > a; echo 2 > d/e/b; echo 3 > c; chmod 640 c", turn: "echo x >> a; rm -r d | mv c z; chmod 755 a"},
		"empty folders":                      {setup: "mkdir -m 700 old", turn: "rmdir old; mkdir -p new/er build", report: "restored  old/"},
		"types":                              {setup: "mkdir d; echo 1 > d/x; echo 2 > f; ln -s f l", turn: "rm -r d f l; echo 3 > d; mkdir f l; ln -s d f/y"},
		"closed to their owner":              {setup: "mkdir d e; echo 1 > d/x; echo 2 > f; echo 3 > e/y", turn: "echo 4 > e/y; chmod 000 f d; chmod 500 e"},
		"ignored files":                      {setup: "echo .env > .gitignore; echo KEY=1 > .env", turn: "rm .env"},
		"made, then ignored":                 {turn: "mkdir o; echo 1 > o/x; echo 1 > y | printf 'o/\\ny\\n' > .gitignore"},
		"ignored and emptied at once":        {setup: "mkdir o; echo 1 > o/x", turn: "echo o/ > .gitignore; rm o/x"},
		"no longer ignored":                  {setup: "echo o/ > .gitignore; mkdir o; echo 1 > o/x", turn: ": > .gitignore"},
		"same size, same tick":               {setup: "echo 1 > a; touch -t 200001010000 a", turn: "echo 2 > a; touch -t 200001010000 a"},
		"other name of a hard link":          {setup: "mkdir d e; echo 1 > d/a; ln d/a e/b", turn: "true | echo 2 >> e/b"},
		"passing hard link":                  {setup: "mkdir d e; echo 1 > d/a", turn: "true | ln d/a e/b; echo 2 >> e/b; rm e/b"},
		"grown too large":                    {setup: "echo 1 > a", turn: big + " > a"},
		"renamed with its dependencies":      {setup: "mkdir -p app/node_modules; echo 1 > app/node_modules/m; " + big + " > app/big", turn: "mv app web"},

		"dependencies stay":    {turn: "mkdir node_modules v; : > node_modules/m; : > v/pyvenv.cfg", kept: "mkdir node_modules v; : > node_modules/m; : > v/pyvenv.cfg", report: "left      node_modules: not captured"},
		"large file stays":     {setup: big + " > a", turn: "echo 1 > a; " + big + " > b", kept: "echo 1 > a; " + big + " > b", report: "left      a: not captured"},
		"ignored data renamed": {setup: "echo d/ > .gitignore; mkdir d; echo 1 > d/x", turn: "mv d e", kept: "mv d e", report: "e: is d under a new name"},
		"nested repository":    {setup: "mkdir -p n/.git; echo 1 > n/.git/HEAD; echo 1 > n/a", turn: "echo 2 > n/.git/HEAD; echo 2 > n/a", kept: "echo 2 > n/.git/HEAD"},
		"a FIFO":               {setup: "mkfifo p", turn: "echo 1 > a"},

		"other files":            {setup: "echo 1 > a; echo 1 > b", turn: "echo 2 > a; mkdir d; : > d/x", byHand: "echo 3 > b; : > d/mine", kept: "echo 3 > b; mkdir d; : > d/mine"},
		"other lines":            {setup: "seq 5 > a", turn: "seq 0 5 > a", byHand: "echo 6 >> a; chmod 600 a", kept: "echo 6 >> a; chmod 600 a"},
		"the same line":          {setup: "echo 1 > a", turn: "echo 2 > a; : > b", byHand: "echo 3 > a", kept: "echo 3 > a", report: "left      a: changed since"},
		"a file that it made":    {turn: "echo 1 > a", byHand: "echo 2 >> a", kept: "seq 2 > a", report: "left      a: changed since"},
		"a folder now a link":    {setup: "mkdir d e; echo 1 > d/x", turn: "rm d/x", byHand: "rmdir d; ln -s e d", kept: "rm -r d; ln -s e d", report: "d is no longer a folder"},
		"a file now hard-linked": {setup: "echo 1 > a", turn: "echo 2 > a", byHand: "ln a b", kept: "echo 2 > b"},
	} {
		for _, watched := range []bool{false, true} {
			t.Run(fmt.Sprint(name, "/watched=", watched), func(t *testing.T) {
				t.Parallel()
				f, expected := newFixture(t, watched), newFixture(t, false)
				expected.sh(test.setup + "\n" + test.kept)
				f.sh(test.setup)
				f.commands(append([]string{"true"}, strings.Split(test.turn, " | ")...)...)
				f.sh(test.byHand)
				before := f.state()
				wantText(t, f.rewind(Options{}), test.report)
				f.want(expected.state())
				f.redo()
				f.want(before)
			})
		}
	}
}

func TestFileToolsAreCoveredEverywhere(t *testing.T) {
	f := newFixture(t, false)
	f.stores.Home = f.root
	f.sh("mkdir node_modules; " + big + " > node_modules/big")
	before := f.state()
	f.turn(func() {
		f.call(func() { f.sh("echo 1 > node_modules/big") }, "node_modules/big")
		f.call(func() { f.sh("mkdir -p a/b; echo 1 > a/b/c") }, "a/b/c")
		f.call(func() {})
	})
	wantText(t, f.journal.Markdown(), "only the changes of file tools")
	wantText(t, f.rewind(Options{}), "not restored: the workspace is the home folder")
	f.want(before)
}

func TestAFileToolsWriteIsUndoneUnderEveryName(t *testing.T) {
	f := newFixture(t, false)
	f.sh("mkdir d; echo 1 > a; ln a d/b")
	before := f.state()
	f.turn(func() { f.call(func() { f.sh("echo 2 > a") }, "a") })
	f.rewind(Options{})
	f.want(before)
}

func TestPastTheLimitsCommandsStillRun(t *testing.T) {
	f := newFixture(t, false)
	f.close()
	f.stores.Limits.Files = 2
	f.open(f.stores.Sessions.New(f.root))
	f.sh("touch a b c")
	f.commands("touch d")
	wantText(t, f.rewind(Options{}), "more than 2 files")
	f.sh("test -f d")
}

func TestTrackedFoldersAreCovered(t *testing.T) {
	needGit(t)
	for _, version := range []string{"2", "4"} {
		f := newFixture(t, false)
		f.sh("git init -q; mkdir -p build lib dist x/dist; echo lib > .gitignore; for d in build lib dist x/dist; do echo 1 > $d/f; done;" +
			"git add -f build lib x; git update-index --index-version " + version)
		f.commands("for d in build lib dist; do echo 2 > $d/f; done; git commit -qm first")
		wantText(t, f.rewind(Options{}), "HEAD has moved")
		wantText(t, f.sh("cat build/f lib/f dist/f; git log --format=%s"), "1\n1\n2\nfirst")
	}
}

func answering(choices ...int) Options {
	return Options{Ask: func(context.Context, protocol.Question) (protocol.Answer, error) {
		chosen := choices[:1]
		choices = choices[1:]
		return protocol.Answer{Parts: []protocol.AnswerPart{{Chosen: chosen}}}, nil
	}}
}

func TestClashQuestion(t *testing.T) {
	f := newFixture(t, false)
	f.sh("echo 1 | tee a b")
	f.commands("echo 2 | tee a b")
	f.sh("echo 3 | tee a b")
	before := f.state()
	if _, err := f.Rewind(t.Context(), 1, answering(3)); !errors.Is(err, ErrCanceled) {
		t.Errorf("got %v", err)
	}
	for want, options := range map[string]Options{"3\n3\n": answering(0), "1\n1\n": answering(1), "3\n1\n": answering(2, 1)} {
		f.rewind(options)
		wantText(t, f.sh("cat a b"), want)
		f.redo()
		f.want(before)
	}
}

func TestOverlappingSessionsAreAskedAbout(t *testing.T) {
	f := newFixture(t, false)
	other := f.sibling()
	f.turn(func() {
		f.call(func() { f.sh("touch early") })
		other.commands("touch between")
		f.call(func() { other.commands("touch theirs") })
	})
	wantText(t, f.rewind(Options{}), "removed   early", "theirs: another session")
	f.sh("test -f between; test -f theirs")
}

func TestBackgroundJobsAreAskedAbout(t *testing.T) {
	f := newFixture(t, false)
	f.JobsRunning = func() bool { return true }
	f.turn(func() {
		f.call(func() { f.sh("touch written") }, "written")
		f.sh("touch log")
	})
	wantText(t, f.rewind(Options{}), "removed   written", "log: changed while a background job")
	if _, found, err := f.ForceRewind(t.Context()); !found || err != nil {
		t.Fatal(found, err)
	}
	f.want(state{})
	f.redo()
	f.sh("test -f log; test -f written")
}

func TestHistoryRestoresAnyBranch(t *testing.T) {
	f := newFixture(t, false)
	f.commands("echo 1 > a")
	f.commands("echo 2 > a; touch b")
	abandoned := f.state()
	f.rewind(Options{})
	f.commands("echo 3 > a")
	present, points := f.state(), f.Points()
	if len(points) != 3 || !points[1].Abandoned || points[2].Abandoned || points[2].Parent != points[0].ID || len(points[1].Files) != 2 {
		t.Fatalf("got %+v", points)
	}
	diff, err := f.PointDiff(points[1].ID)
	check(t, err)
	wantText(t, diff, "-1\n+2\n", "new file mode 100644")
	restore := func(to protocol.Restore, files state, turns int) {
		t.Helper()
		_, err := f.Restore(t.Context(), to, Options{})
		check(t, err)
		if f.want(files); len(turnStarts(f.journal.Branch())) != turns {
			t.Errorf("the chat does not have %d turns", turns)
		}
	}
	restore(protocol.Restore{Point: points[1].ID, After: true, Files: true, Chat: true}, abandoned, 2)
	restore(protocol.Restore{Point: points[0].ID, Files: true}, state{}, 2)
	restore(protocol.Restore{Point: points[2].ID, After: true, Files: true}, present, 2)
	restore(protocol.Restore{Point: points[0].ID, Chat: true}, present, 0)
	f.commands("touch c")
	f.rewind(Options{})
	f.want(present)
}

func TestMovedFolder(t *testing.T) {
	f := newFixture(t, false)
	f.sh("echo 1 > a")
	before := f.state()
	f.commands("rm a")
	f.Close()
	check(t, os.Rename(f.root, f.root+"2"))
	f.root += "2"
	check(t, f.stores.Sessions.Relocate(f.journal, f.root))
	f.restart()
	f.stores.RemoveUnused(t.Context())
	f.rewind(Options{})
	f.want(before)
}

func TestCopyAndMerge(t *testing.T) {
	needGit(t)
	f := newFixture(t, false)
	f.sh("git init -q; mkdir node_modules dist; echo dep > node_modules/m; echo node_modules/ > .gitignore; seq 5 > a; echo 1 > b;" +
		"git add .; git commit -qm first; echo 2 > b; : > dist/x; mkdir s; echo 1 > s/x; " + big + " > big")
	dir := filepath.Join(f.root, "..", "copy")
	check(t, os.Mkdir(dir, 0o700))
	base, err := f.Copy(t.Context(), dir)
	check(t, err)
	wantText(t, f.sh("cd ../copy; test ! -e dist; cat node_modules/m; git status -s; git log --format=%s"), "dep\n M b\n?? big\n?? s/\nfirst")
	f.sh("cd ../copy; mkdir -p .git/info; seq 0 5 > a; echo theirs > b; echo new > c; echo 2 > s/x; echo s/ > .git/info/exclude; git commit -qam second; " + big + " > big2")
	f.sh("echo 6 >> a; echo ours > b")
	_, err = f.stores.Prune(t.Context(), f.root, 0)
	check(t, err)
	before := f.state()
	f.turn(func() {
		merged, err := f.Merge(t.Context(), dir, base)
		check(t, err)
		wantText(t, merged.Files, "[{a 1 0} {c 1 0} {s/x 1 1}]")
		wantText(t, merged.Clashes, "b: changed since", "+theirs", "+ours", "big2")
	})
	wantText(t, f.sh("cat a b c; git log --format=%s"), "0\n1\n2\n3\n4\n5\n6\nours\nnew\nfirst")
	f.rewind(Options{})
	f.want(before)
}
