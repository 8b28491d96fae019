package rewind

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"freegent/app/session"
	"freegent/snapshot"
)

// fixture is one session in a real folder, driven as the engine drives it.
type fixture struct {
	t       testing.TB
	root    string
	stores  *Stores
	journal *session.Session
	*History
}

func newFixture(t testing.TB, watched bool) *fixture {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	f := &fixture{t: t, root: filepath.Join(dir, "project")}
	check(t, os.Mkdir(f.root, 0o755))
	f.stores = &Stores{Folder: filepath.Join(dir, "snapshots"), Sessions: session.Store{Folder: filepath.Join(dir, "sessions")}, Limits: snapshot.DefaultLimits()}
	if f.stores.Limits.FileSize = 4096; watched {
		f.stores.Limits.WatchFrom = 0
	}
	f.open(f.stores.Sessions.New(f.root))
	t.Cleanup(func() {
		f.close()
		_ = exec.Command("chmod", "-R", "u+rwX", dir).Run()
	})
	return f
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f *fixture) open(journal *session.Session) {
	f.journal, f.History = journal, f.stores.Open(journal)
	_, err := f.Recover()
	check(f.t, err)
	check(f.t, journal.Recover(func(string, string) string { return "" }))
}

func (f *fixture) close() {
	f.Close()
	f.journal.Close()
}

func (f *fixture) restart() {
	f.close()
	journal, err := f.stores.Sessions.Open(f.journal.ID())
	check(f.t, err)
	f.open(journal)
}

// sibling is another session in the same folder, as another process would have it.
func (f *fixture) sibling() *fixture {
	other := &fixture{t: f.t, root: f.root, stores: &Stores{Folder: f.stores.Folder, Sessions: f.stores.Sessions, Limits: f.stores.Limits}}
	other.open(other.stores.Sessions.New(f.root))
	f.t.Cleanup(other.close)
	return other
}

func (f *fixture) turn(steps func()) {
	f.t.Helper()
	_, err := f.journal.Append(session.Entry{Kind: session.KindUser, Message: &session.Message{Text: "go"}})
	check(f.t, err)
	f.BeginTurn()
	steps()
	_, err = f.journal.Append(session.Entry{Kind: session.KindTurnEnd, TurnEnd: &session.TurnEnd{Files: f.EndTurn()}})
	check(f.t, err)
}

func (f *fixture) call(change func(), paths ...string) {
	f.t.Helper()
	for i, path := range paths {
		paths[i] = filepath.Join(f.root, path)
	}
	check(f.t, f.Bracket(context.Background(), paths, func() error { change(); return nil }))
}

// commands is a turn that runs each script as a tool call.
func (f *fixture) commands(scripts ...string) {
	f.t.Helper()
	f.turn(func() {
		for _, script := range scripts {
			f.call(func() { f.sh(script) })
		}
	})
}

func (f *fixture) sh(script string) string {
	f.t.Helper()
	command := exec.Command("sh", "-ec", "umask 022; "+script)
	command.Dir = f.root
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a", "EMAIL=a@example.com"}
	output, err := command.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (f *fixture) rewind(options Options) Outcome {
	f.t.Helper()
	outcome, err := f.Rewind(context.Background(), 1, options)
	check(f.t, err)
	return outcome
}

func (f *fixture) redo() {
	f.t.Helper()
	_, err := f.Redo(context.Background(), Options{})
	check(f.t, err)
}

// state is the plain model of a folder: each path's mode, and its content or target.
type state map[string]string

func (f *fixture) state() state {
	found := state{}
	check(f.t, filepath.WalkDir(f.root, func(path string, entry fs.DirEntry, err error) error {
		if path == f.root || err != nil {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if entry.Type().IsRegular() {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		found[path[len(f.root)+1:]] = info.Mode().String() + " " + content
		return nil
	}))
	return found
}

// differences lists the paths at which two states differ.
func (s state) differences(other state) (paths []string) {
	all := maps.Clone(s)
	maps.Copy(all, other)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(path string) bool { return s[path] == other[path] })
}

func (f *fixture) want(want state) {
	f.t.Helper()
	got := f.state()
	for _, path := range want.differences(got) {
		f.t.Errorf("%q is %.80q, want %.80q", path, got[path], want[path])
	}
}

func wantText(t testing.TB, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("no %q in:\n%v", part, got)
		}
	}
}

func needGit(t testing.TB) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
}
