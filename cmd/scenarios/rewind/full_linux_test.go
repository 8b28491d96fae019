package rewind

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

// withSmallDisks runs the test again in a mount namespace of its own, where it
// may mount what it likes, and reports whether this is that run.
func withSmallDisks(t *testing.T) bool {
	if os.Getenv("FREEGENT_TEST_PRIVATE_MOUNTS") != "" {
		return true
	}
	t.Parallel()
	again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.v")
	again.Env = append(os.Environ(), "FREEGENT_TEST_PRIVATE_MOUNTS=1", "FREEGENT_TEST_BINARY="+harness.Binary(t))
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	switch output, err := again.CombinedOutput(); {
	case again.ProcessState == nil, strings.Contains(string(output), "--- SKIP"):
		t.Skipf("this system allows no private mounts: %v\n%s", err, output)
	case err != nil:
		t.Errorf("%s", output)
	}
	return false
}

// smallDisk mounts one at path, and returns what fills and frees it.
func smallDisk(t *testing.T, path string) (fill, free func()) {
	_ = os.MkdirAll(path, 0o700)
	if err := syscall.Mount("tmpfs", path, "tmpfs", 0, "size=1m,mode=0700"); err != nil {
		t.Skip(err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(path, syscall.MNT_DETACH) })
	return func() { _ = os.WriteFile(path+"/filler", make([]byte, 1<<20), 0o600) }, func() { os.Remove(path + "/filler") }
}

func TestFullDisk(t *testing.T) {
	if !withSmallDisks(t) {
		return
	}
	p := newProject(t, shell("rm a"), mockmodel.Text("Could not."), shell("echo short | tee a b"), mockmodel.Text("Done."), mockmodel.Text("Hello."))
	fillStore, freeStore := smallDisk(t, p.Path("~/.local/share/freegent/snapshots"))
	fillProject, freeProject := smallDisk(t, p.Dir)
	long := strings.Repeat("a long line\n", 2000)
	p.Write("a", long)
	p.Write("b", long)

	fillStore()
	p.Agent("-m", "remove a").WantExit(0)
	if result := p.Request(2).Last().Text; !strings.Contains(result, "not run") || !strings.Contains(result, "disk is full") {
		t.Errorf("the model was told %q", result)
	}
	p.WantFile("a", long)
	freeStore()

	p.Agent("-m", "shorten them").WantExit(0)
	fillStore()
	p.Run("sessions", "rewind").WantExit(1).WantStderr("disk is full", "nothing was changed")
	freeStore()

	fillProject()
	p.Run("sessions", "rewind").WantExit(1).WantStderr("disk is full", "each is whole")
	p.WantFile("a", "short\n")
	freeProject()
	p.Agent("-m", "a new session").WantExit(0)
	if files := p.Files("."); len(files) != 2 || files["a"] != long || files["b"] != long {
		t.Errorf("the next start left %d files, and did not finish the rewind", len(files))
	}
}
