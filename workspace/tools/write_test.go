package tools

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestWriteCreatesAndReplaces(t *testing.T) {
	p := newProject(t, map[string]string{"old": "\ufeffa\r\nb\r\n", "empty": "", "binary": "a\x00b"})
	p.gives("write", args{"path": "a/b/new", "content": "1\n2"}, "Created a/b/new: 2 lines.")
	p.use("edit", change("a/b/new", "2", "3"))
	p.holds("a/b/new", "1\n3")
	p.use("edit", change("by-edit", "", "x"))
	p.holds("by-edit", "x")
	p.use("write", args{"path": "empty", "content": "x"})
	p.use("write", args{"path": "blank", "content": ""})
	p.holds("blank", "")

	p.refuses("write", args{"path": "old", "content": "x"}, "not read it")
	p.read("old")
	p.use("write", args{"path": "old", "content": "a\nx\ny\n"})
	p.holds("old", "\ufeffa\r\nx\r\ny\r\n")
	p.refuses("write", args{"path": "binary", "content": "x"}, "binary")
	p.refuses("write", args{"path": "old/x", "content": "x"}, "not a folder")
	p.refuses("write", args{"path": "folder/", "content": "x"}, "must name a file")
	p.files.Forget()
	p.refuses("write", args{"path": "old", "content": "x"}, "not read it")
}

func TestAChangeSinceTheReadIsNeverOverwritten(t *testing.T) {
	p := newProject(t, map[string]string{"f": "one"})
	p.read("f")
	info, _ := os.Stat(p.path("f"))
	p.put("f", "two")
	p.must(os.Chtimes(p.path("f"), info.ModTime(), info.ModTime()))
	p.refuses("write", args{"path": "f", "content": "x"}, "has changed since you read it")

	p.read("f")
	p.put("f", "two")
	p.use("edit", change("f", "two", "three"))

	p.call.Bracket = func(_ context.Context, paths []string, change func() error) error {
		p.must(os.WriteFile(paths[0], []byte("the user's"), 0o644))
		return change()
	}
	p.refuses("edit", change("f", "three", "x"), "has changed")
	p.refuses("write", args{"path": "new", "content": "x"}, "changed")
	p.holds("f", "the user's")
	p.holds("new", "the user's")
}

func TestNothingChangesWithoutItsCheckpoint(t *testing.T) {
	p := newProject(t, map[string]string{"f": "a"})
	p.must(os.Symlink("f", p.path("link")))
	p.read("link")
	var asked []string
	p.call.Bracket = func(_ context.Context, paths []string, _ func() error) error {
		asked = append(asked, paths...)
		return errors.New("no checkpoint")
	}
	p.refuses("edit", change("link", "a", "b"), "no checkpoint")
	p.refuses("write", args{"path": "folder/new", "content": "x"}, "no checkpoint")
	p.holds("f", "a")
	if _, err := os.Stat(p.path("folder")); err == nil || !slices.Equal(asked, []string{p.path("f"), p.path("folder/new")}) {
		t.Fatalf("bracketed %v; the folder: %v", asked, err)
	}
}

func TestModesAndLinksSurvive(t *testing.T) {
	p := newProject(t, map[string]string{"run.sh": "echo one", "shared": "long text", "tagged": "a"})
	p.must(os.Chmod(p.path("run.sh"), 0o755))
	p.must(os.Symlink("run.sh", p.path("link")))
	p.must(os.Link(p.path("shared"), p.path("twin")))
	tagged := unix.Setxattr(p.path("tagged"), "user.tag", []byte("x"), 0) == nil
	for _, name := range []string{"link", "shared", "tagged"} {
		p.read(name)
	}
	p.use("edit", change("link", "one", "two"))
	p.use("edit", change("shared", "long", "a much longer"))
	p.holds("twin", "a much longer text")
	p.use("write", args{"path": "shared", "content": "short"})
	p.holds("twin", "short")
	reader, err := os.Open(p.path("tagged"))
	p.must(err)
	defer reader.Close()
	p.use("edit", change("tagged", "a", "b"))
	if old, _ := io.ReadAll(reader); string(old) != "a" {
		t.Error("a file with attributes was rewritten in place")
	}

	p.holds("run.sh", "echo two")
	if info, _ := os.Stat(p.path("run.sh")); info.Mode() != 0o755 {
		t.Errorf("the mode is %v", info.Mode())
	}
	if target, _ := os.Readlink(p.path("link")); target != "run.sh" {
		t.Errorf("the link leads to %q", target)
	}
	if _, err := unix.Getxattr(p.path("tagged"), "user.tag", nil); tagged && err != nil {
		t.Errorf("the attribute is gone: %v", err)
	}
}

func TestALinkOutOfTheWorkspaceIsOutside(t *testing.T) {
	p := newProject(t, map[string]string{"../home/notes": "mine", "../home/.ssh/id": "private", "sub/notes": "mine"})
	p.must(os.Symlink(p.home, p.path("out")))
	p.must(os.Symlink("../home/missing", p.path("dangling")))
	p.read("out/notes")
	p.refuses("edit", change("out/notes", "mine", "x"))
	p.refuses("write", args{"path": "dangling", "content": "x"})
	p.refuses("read", args{"path": "out/.ssh/id"})
	mentions(t, p.use("grep", args{"pattern": "private"}).Text, "No matches")
	mentions(t, p.use("grep", args{"pattern": "private", "path": "out"}).Text, "No matches")
	omits(t, p.use("glob", args{"pattern": "**", "path": "out"}).Text+p.read("out"), ".ssh")

	p.read("sub/notes")
	p.call.Bracket = func(_ context.Context, _ []string, change func() error) error {
		p.must(os.Rename(p.path("sub"), p.path("was")))
		p.must(os.Symlink(p.home, p.path("sub")))
		err := change()
		p.must(os.Remove(p.path("sub")))
		p.must(os.Rename(p.path("was"), p.path("sub")))
		return err
	}
	p.refuses("edit", change("sub/notes", "mine", "x"), "changed while")
	p.refuses("write", args{"path": "sub/deep/new", "content": "x"})
	p.holds("../home/notes", "mine")
	if entries, _ := os.ReadDir(p.home); len(entries) != 2 {
		t.Fatalf("the home folder holds %v", entries)
	}
}

// A limit on the size of files fails a write part of the way, as a full disk
// does. It holds for a whole process, so the test runs in one of its own.
func TestAFullDiskLeavesFilesWhole(t *testing.T) {
	if os.Getenv("LIMIT_FILE_SIZE") == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "LIMIT_FILE_SIZE=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	p := newProject(t, map[string]string{"plain": "old", "linked": "old"})
	p.must(os.Link(p.path("linked"), p.path("twin")))
	var limit syscall.Rlimit
	p.must(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	p.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1000, Max: limit.Max}))
	defer func() { p.must(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) }()
	large := strings.Repeat("x", 5000)
	for _, name := range []string{"plain", "linked"} {
		p.read(name)
		p.refuses("edit", change(name, "old", large), "is unchanged", "no room")
		p.holds(name, "old")
	}
	p.refuses("write", args{"path": "new", "content": large}, "no room")
	p.gives("read", args{"path": "."}, "linked\nplain\ntwin")
}

func TestWriteDoesNotReplaceAFileThatItWasToAppendTo(t *testing.T) {
	p := newProject(t, map[string]string{"log": "first\n"})
	p.read("log")
	p.refuses("write", args{"path": "log", "content": "second\n", "append": true}, "can't append")
	p.refuses("write", args{"path": "log", "content": "second\n", "mode": "append"}, "can't append")
	p.gives("read", args{"path": "log"}, "1\tfirst")
}
