package rewind

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"freegent/app/session"
	"freegent/snapshot"
)

var update = flag.Bool("update", false, "write the sample of the present format")

func (f *fixture) fsck() {
	f.t.Helper()
	if output := f.sh("git --git-dir=" + f.store.folder + " fsck --strict --no-dangling 2>&1 | grep -v '^notice' || true"); output != "" {
		f.t.Errorf("git fsck says:\n%s", output)
	}
}

const oddNames = `mkdir -p a a.b '%'; for n in $(seq 30); do seq $n 600 > a/$n; done; ln -s x .gitmodules; mkfifo p; chmod 600 a/1
touch 'git~1' 'x\.git' "$(printf '.g\342\200\214it')"; mkdir -p node_modules .git empty`

func TestGitAcceptsTheStoreAndOthersCannotReadIt(t *testing.T) {
	needGit(t)
	f := newFixture(t, false)
	f.sh(oddNames)
	f.commands("rm -r a; echo 1 > b")
	f.rewind(Options{})
	f.fsck()
	_, err := f.stores.Prune(t.Context(), f.root, 0)
	check(t, err)
	f.fsck()
	if open := f.sh("find ../snapshots -perm -040 -o -perm -004"); open != "" {
		t.Errorf("others can read:\n%s", open)
	}
}

func TestDamageRestoresNothingAndHeals(t *testing.T) {
	for _, damage := range []string{
		"printf XXXX | dd of=$(echo pack/*.pack) bs=1 seek=4000 conv=notrunc 2>/dev/null",
		"for f in pack/*.idx; do echo garbage > $f; done",
		"for f in ??/*; do : > $f; done",
	} {
		f := newFixture(t, false)
		f.sh("mkdir a; for n in $(seq 30); do seq $n 600 > a/$n; done")
		original := f.state()
		f.commands("cp -R a ../saved; rm -r a; echo 1 > b")
		f.sh("cd " + f.store.folder + "/objects; " + damage)
		f.restart()
		before, head := f.state(), f.journal.Head()
		_, err := f.Rewind(t.Context(), 1, Options{})
		wantText(t, err, "nothing was changed", "damaged")
		if f.want(before); f.journal.Head() != head {
			t.Error("the chat moved")
		}
		f.sh("rm b; mv ../saved a")
		f.commands("rm -r a")
		f.rewind(Options{})
		f.want(original)
	}
}

func TestGarbageCacheAndDeletedStoreAreRebuilt(t *testing.T) {
	f := newFixture(t, true)
	f.sh("for n in $(seq 30); do echo $n > $n; done")
	before := f.state()
	for _, harm := range []func(){
		func() { f.sh("echo garbage > " + f.store.folder + "/stat-cache"); f.restart() },
		func() { f.sh("rm -r ../snapshots") },
	} {
		f.commands("true")
		harm()
		f.commands("rm 1*")
		f.rewind(Options{})
		f.want(before)
	}
}

func TestPruneKeepsTheLastTenTurns(t *testing.T) {
	f := newFixture(t, false)
	other := f.sibling()
	other.commands("echo other > b")
	for n := range 13 {
		f.commands(fmt.Sprintf("echo %d > a", n))
	}
	other.turn(func() {
		other.call(func() {
			if _, err := f.stores.Prune(t.Context(), f.root, 0); !errors.Is(err, snapshot.ErrBusy) {
				t.Errorf("pruning during another process's call: %v", err)
			}
		})
	})
	_, err := f.stores.Prune(t.Context(), f.root, DefaultBudget)
	check(t, err)
	_, err = f.Rewind(t.Context(), 13, Options{})
	check(t, err)
	f.redo()
	_, err = f.stores.Prune(t.Context(), f.root, 0)
	check(t, err)
	_, err = f.Rewind(t.Context(), 10, Options{})
	check(t, err)
	wantText(t, f.sh("cat a"), "2\n")
	_, err = f.Rewind(t.Context(), 2, Options{})
	wantText(t, err, "pruned")
	other.commands("rm a b")
	other.rewind(Options{})
	wantText(t, f.sh("cat a b"), "2\nother\n")
}

// crashIn ends a turn's goroutine in the middle of a call.
func (f *fixture) crashIn(script string) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f.turn(func() { f.call(func() { f.sh(script); runtime.Goexit() }) })
	}()
	<-done
}

func TestCrashInACallIsUndoneButLaterEditsAreAskedAbout(t *testing.T) {
	f := newFixture(t, false)
	f.sh("echo 1 > a; echo 1 > b")
	f.crashIn("rm a; echo 2 > b")
	f.sh("touch -t 210001010000 " + f.beatFile())
	f.restart()
	wantText(t, f.rewind(Options{}), "restored  a", "restored  b")

	f.crashIn("rm a")
	f.sh("echo mine > c")
	f.close()
	// As if the crash had been long before that edit.
	f.sh(`rm -f ` + f.beatFile() + `; cd ../sessions/*; for j in *.jsonl; do sed 's/"time":"2[0-9]*/"time":"2004/' $j > t; mv t $j; done`)
	f.restart()
	wantText(t, f.rewind(Options{}), "restored  a", "c: changed after the command was interrupted")
}

// The sample is a session and its store. Every later release must rewind it.
func TestSampleOfVersion1(t *testing.T) {
	const sample, after = "testdata/v1", "echo 2 > a; mkdir -m 755 new"
	const before = "echo 1 > a; chmod 640 a; ln -s a l; mkdir -m 700 empty; for n in $(seq 9); do echo $n > .g$n; done"
	f, expected := newFixture(t, false), newFixture(t, false)
	expected.sh(before)
	if *update {
		f.sh(before)
		f.commands("rm -r a l empty .g*; " + after)
		f.close()
		dir, _ := filepath.Abs(sample)
		f.sh("rm -rf " + dir + "; mkdir -p " + dir + "/store; cp -R " + f.store.folder + "/objects " + f.store.folder + "/version " + f.store.folder + "/stat-cache " + dir + "/store;" +
			`sed 's|"workspace":"[^"]*"|"workspace":"/project"|' ../sessions/*/*.jsonl > ` + dir + "/sample.jsonl")
		return
	}
	f.close()
	f.sh(after)
	check(t, os.CopyFS(f.stores.folderOf("/project"), os.DirFS(sample+"/store")))
	check(t, os.CopyFS(f.stores.Sessions.Folder+"/any", os.DirFS(sample)))
	journal, err := session.Store{Folder: f.stores.Sessions.Folder}.Open("sample")
	check(t, err)
	check(t, f.stores.Sessions.Relocate(journal, f.root))
	f.open(journal)
	f.rewind(Options{})
	f.want(expected.state())
}

// BenchmarkIdleCommand is what a step pays for its two checkpoints and records.
func BenchmarkIdleCommand(b *testing.B) {
	f := newFixture(b, false)
	f.sh("git init -q || true; mkdir src; for n in $(seq 20); do echo $n > src/$n; done; sleep 0.1")
	f.turn(func() {
		for b.Loop() {
			f.call(func() {})
		}
	})
}
