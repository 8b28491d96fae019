package setup

import (
	"os"
	"path/filepath"
	"testing"

	"freegent/cmd/internal/harness"
	. "freegent/providers/mockmodel"
)

func TestCheckpointsArePrunedAtTheSizeThatIsSet(t *testing.T) {
	for _, how := range []string{"by a turn", "by sessions prune"} {
		t.Run(how, func(t *testing.T) {
			p := withLab(t, "", "")
			turn := func(command string) {
				p.Model.Add(Call("shell", Args{"command": command}), Text("Done."))
				p.Agent("--session-key", "k", "-m", "go").WantExit(0)
			}
			notes := func() []string {
				found, _ := filepath.Glob(p.Path("~/.local/share/freegent/snapshots/*/pruned"))
				return found
			}
			for range 12 {
				turn("echo more >> a")
			}
			p.Run("sessions", "prune").WantExit(0)
			p.Run("sessions", "rewind", "-n", "12").WantExit(0)
			p.Run("sessions", "redo").WantExit(0)

			p.Run("config", "set", "snapshot_store_mb", "0").WantExit(0)
			if how == "by a turn" {
				for _, note := range notes() {
					must(t, os.Remove(note)) // It is looked at once an hour.
				}
				// The store is looked at while the model thinks.
				p.Model.Add(Func(func(Request) Reply {
					harness.Eventually(t, "the pruning", func() bool { return len(notes()) > 0 })
					return Text("Done.")
				}))
				p.Agent("--session-key", "k", "-m", "go").WantExit(0)
			} else {
				p.Run("sessions", "prune").WantExit(0)
			}
			p.Run("sessions", "rewind", "-n", "12").WantExit(1).WantStderr("pruned")
		})
	}
}
