package rewind

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

var kills = flag.Int("rewind.kills", 12, "how often to kill the program at a random moment")

// busyCommand first takes a ticket that is named after the message, for awaitShell.
const busyCommand = `ln -s $$ "$HOME/%s" || exit; for f in src/*; do echo changed >> "$f"; echo new > "$f.new"; done`

// killWithin kills a process at a random moment of about the time that it
// usually takes, and reports whether it was still running. A run that it
// outlasts corrects that time.
func killWithin(process *harness.Process, usual *time.Duration, random *rand.Rand) bool {
	started := time.Now()
	select {
	case <-process.Exited():
		*usual = time.Since(started)
	case <-time.After(time.Duration(random.Float64() * float64(*usual))):
		_ = syscall.Kill(process.Pid(), syscall.SIGKILL)
		*usual += *usual / 20
	}
	return process.Wait().Exit < 0
}

func TestKillAtAnyMoment(t *testing.T) {
	if _, err := exec.LookPath("ps"); err != nil {
		t.Skip("ps is not installed")
	}
	p := newProject(t)
	for i := range 60 {
		p.Write(fmt.Sprintf("src/%d", i), fmt.Sprintln(i))
	}
	p.Model.Always(mockmodel.Func(func(request mockmodel.Request) mockmodel.Reply {
		switch last := request.Last(); {
		case strings.Contains(last.Text, "hello"):
			return mockmodel.Text("Hello.")
		case last.Role == "user":
			return mockmodel.Text("Let me begin.").Call("write", mockmodel.Args{"path": "made/by/tool", "content": "x"}).Pace(8, time.Millisecond)
		case strings.Contains(last.Text, "made/by/tool"):
			messages := request.Texts("user")
			return shell(fmt.Sprintf(busyCommand, messages[len(messages)-1]))
		}
		return mockmodel.Text("That is all done now.").Pace(4, time.Millisecond)
	}))
	original, random := p.Files("."), rand.New(rand.NewPCG(9, 9))
	wantFiles := func(when string, want map[string]string) {
		t.Helper()
		got := p.Files(".")
		if paths := slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))); !maps.Equal(got, want) {
			t.Fatalf("%s, these differ: %q", when, slices.DeleteFunc(paths, func(path string) bool { return got[path] == want[path] }))
		}
	}
	turnTime, rewindTime, killed := time.Minute, time.Minute, map[string]int{}
	for round := 0; killed["turn"]+killed["rewind"] < *kills; round++ {
		if round%3 == 0 { // the first checkpoint is a moment too
			_ = os.RemoveAll(p.Path("~/.local/share/freegent"))
		}
		p.Agent("-m", "hello").WantExit(0)
		message, requests := fmt.Sprintf("message %d.", round), len(p.Model.Requests())
		if killWithin(p.StartAgent("--resume", "-m", message), &turnTime, random) {
			killed["turn"]++
		}
		awaitShell(t, p, p.Path("~/"+message))
		stored := func() bool { return strings.Contains(p.Run("sessions", "export").WantExit(0).Stdout, message) }
		if !stored() {
			if slices.ContainsFunc(p.Model.Requests()[requests:], func(r mockmodel.Request) bool { return r.Contains(message) }) {
				t.Fatalf("%q was sent, and then lost", message)
			}
			wantFiles("without a message", original)
			continue
		}
		if round%2 == 0 {
			p.Agent("--resume", "-m", "hello again").WantExit(0)
			p.Run("sessions", "rewind").WantExit(0)
		}
		changed := p.Files(".")
		// Forced, since a starved machine can make the command's last writes look like later ones.
		if killWithin(harness.StartProcess(t, p.Freegent("sessions", "rewind", "--force")), &rewindTime, random) {
			killed["rewind"]++
		}
		// This opens the session and finishes the rewind, if it had begun, but is refused itself.
		p.Run("sessions", "rewind", "-n", "0").WantExit(2)
		if !stored() {
			wantFiles("after finishing a rewind", original)
			p.Run("sessions", "redo").WantExit(0)
		}
		wantFiles("after a redo, or a rewind that never began", changed)
		p.Run("sessions", "rewind", "--force").WantExit(0)
		wantFiles("after a rewind", original)
	}
	t.Log("kills:", killed)
}

// awaitShell deals with a command that starts or ends a moment after the program
// has died: it takes the command's ticket away, or else waits for its end.
func awaitShell(t *testing.T, p *harness.Project, ticket string) {
	if os.Symlink("0", ticket) == nil {
		return
	}
	pid, _ := os.Readlink(ticket)
	harness.Eventually(t, "the command's end", func() bool {
		state := p.Sh("ps -o stat= -p " + pid + " || true")
		return strings.TrimSpace(state) == "" || strings.Contains(state, "Z")
	})
}
