package rewind

import (
	"testing"

	"freegent/cmd/internal/harness"
)

func TestPruneExplainsItsWaitOnlyOnATerminal(t *testing.T) {
	p := harness.New(t)
	harness.StartTerminal(t, p.Freegent("sessions", "prune"), harness.Options{}).WaitFor("Repacking", "and now take")
	if result := p.Run("sessions", "prune").WantExit(0); result.Stderr != "" {
		t.Errorf("got %s", result)
	}
}
