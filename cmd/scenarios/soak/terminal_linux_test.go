package soak

import (
	"fmt"
	"os"
	"testing"

	"freegent/cmd/internal/harness"
)

// The real program, with its screen and its engine in one process.
func TestTheScreenOutlastsALongSession(t *testing.T) {
	p, w := newWork(t)
	screen, turns := p.Screen(), *steps/stepsPerTurn
	var halfway, now held
	for turn := 1; turn <= turns; turn++ {
		w.begin(turn)
		screen.Ask(fmt.Sprint("Check the totals, round ", turn), finalReply(turn))
		if turn%10 == 3 {
			screen.Submit("/rewind")
			screen.WaitFor("brings your message back")
			p.WantFile("by-command.txt", fmt.Sprintln(turn-1))
		}
		if p.Model.Forget(); turn%max(turns/10, 1) == 0 {
			descriptors, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", screen.Pid()))
			now = held{descriptors: len(descriptors), processes: len(harness.Descendants(screen.Pid()))}
			t.Logf("step %d: %.0f MB, %d descriptors, %d processes", turn*stepsPerTurn, harness.Memory(screen.Pid()), now.descriptors, now.processes)
			if wantUnderCap(t, screen.Pid(), *memoryCap); turn <= turns/2 {
				halfway = now
			}
		}
	}
	t.Logf("peak %.0f MB", harness.PeakMemory(screen.Pid()))
	if now.descriptors > halfway.descriptors+4 || now.processes > halfway.processes {
		t.Errorf("it holds %+v, and held %+v halfway", now, halfway)
	}
	screen.Quit()
}
