//go:build linux

package main

import (
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"freegent/app/protocol"
	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
	"freegent/workspace/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	m.Run()
}

// These tests run one at a time, since a sample ends every process below this one.
func prepare(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("the benchmark needs git")
	}
	if harness.SandboxFlags() != nil {
		t.Skip("the benchmark needs the default sandbox, which this system does not allow")
	}
	must(t, adoptOrphans())
}

var small = workload{steps: 3, replyBytes: 2000, keys: 2, files: 30, settle: 30 * time.Millisecond, idle: 10 * time.Millisecond}

func TestEveryRowGetsAFigure(t *testing.T) {
	prepare(t)
	var out strings.Builder
	compare(t, &out, []agent{freegent}, measures, 1, small)
	for _, measure := range measures {
		for _, row := range measure.rows {
			if !regexp.MustCompile(`\| ` + row + ` \| [\d.]+ \|`).MatchString(out.String()) {
				t.Errorf("no figure for %q in\n%s", row, &out)
			}
		}
	}
}

func TestAnAgentThatSkipsTheWorkGetsNoFigure(t *testing.T) {
	prepare(t)
	idler := freegent
	idler.name, idler.shell = "idler", func(string) mockmodel.Reply { return freegent.shell("true") }
	var out strings.Builder
	compare(t, &out, []agent{freegent, idler}, choose(t, "rows", measures, "loop"), 1, small)
	if !strings.Contains(out.String(), "| n/a (1) | n/a |") || !strings.Contains(out.String(), "did not reach the model") {
		t.Errorf("got\n%s", &out)
	}
}

func TestWidthTimesEverySlashCommand(t *testing.T) {
	for _, slash := range protocol.Slashes {
		typed := func(a action) bool { return strings.HasPrefix(a.typed+" ", "/"+slash.Name+" ") && a.row != "-" }
		// These two end the screen, as every visit does.
		if !slices.ContainsFunc(script(), typed) && slash.Name != "exit" && slash.Name != "detach" {
			t.Errorf("/%s is not timed", slash.Name)
		}
	}
	prepare(t)
	var out strings.Builder
	sweep(t, &out, []size{{files: 30, sessions: 3, messages: 20}}, 1, small)
	if t.Log(&out); strings.Contains(out.String(), "n/a") {
		t.Error("a row has no figure")
	}
}
