//go:build live

package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
)

// A clone in a new folder is compiled afresh, which is too slow for make test.
func TestLiveInstallFromAClone(t *testing.T) {
	need(t, "git", "make")
	source, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	p := harness.New(t)
	install := exec.Command("sh", "-ec", `git clone -q "file://$0" clone; make -C clone install PREFIX="$PWD/.local"; rm -rf clone`, source)
	install.Dir = p.Home
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	mainJob(t, p, "~/.local/bin/freegent")
	commit, _ := exec.Command("git", "rev-parse", "--short=12", "HEAD").Output()
	if version := p.Sh("~/.local/bin/freegent --version"); !strings.HasSuffix(version, " "+string(commit)) {
		t.Errorf("%q does not name the commit %s", version, commit)
	}
}
