//go:build linux

package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

// scatter leaves four sleepers behind, each hiding in its own way.
func scatter(sleeper string) string {
	return strings.ReplaceAll(`SLEEP & setsid SLEEP & (setsid SLEEP >/dev/null 2>&1 &); (trap '' TERM HUP; exec env -i SLEEP) &`, "SLEEP", sleeper)
}

func TestNothingOutlivesFreegent(t *testing.T) {
	asEachUser(t, func(m *machine) {
		for _, way := range []struct{ flags, escalate string }{{"", ""}, {"--sandbox partial", ""}, {"--sandbox off", ""}, {"--yes", "to try"}} {
			for _, killed := range []bool{false, true} {
				sleep, gate := sleeper(), mockmodel.NewGate()
				m.Model.Add(mockmodel.Call("shell", mockmodel.Args{"command": scatter(sleep), "escalate": way.escalate}), mockmodel.Hold(gate).Text("Done."))
				process := harness.StartProcess(m.t, m.agent(way.flags))
				harness.Await(m.t, "the call to return", gate.Reached())
				harness.Eventually(m.t, "the sleepers to start", func() bool { return alive(sleep) == 4 })
				if killed {
					process.Signal(syscall.SIGKILL)
					harness.Eventually(m.t, "all to be gone with "+way.flags, func() bool {
						left, _ := os.ReadDir(filepath.Join(m.Root, "tmp"))
						return alive(sleep) == 0 && len(left) == 0
					})
					continue
				}
				gate.Release()
				process.Wait().WantExit(0)
				if count := alive(sleep); count > 0 {
					m.t.Errorf("%d processes outlived freegent with %q", count, way.flags)
				}
			}
		}
	})
}

func TestStoppingKillsTheWholeTreeAndNoOther(t *testing.T) {
	asEachUser(t, func(m *machine) {
		for _, mode := range append(confinedModes, "--sandbox off") {
			bystander, stopped, timedOut := sleeper(), sleeper(), sleeper()
			want := func(sleep string, count int) func() {
				return func() {
					if got := alive(sleep); got != count {
						m.t.Errorf("%s: %d processes are alive, want %d", mode, got, count)
					}
				}
			}
			m.play(mode,
				works(bystander+" &"),
				works(scatter(stopped)+"\necho up").with("background", true),
				call("job", mockmodel.Args{"id": "1", "stop": true}).andThen(want(stopped, 0)),
				fails(scatter(timedOut)+"\nwhile :; do echo; sleep 0.1; done | cat").with("timeout", 0.3).saying("timed out").andThen(want(timedOut, 0)),
				works("true").andThen(want(bystander, 1)),
			)
		}
	})
}

func TestCommandsHaveNoTerminalAndNoInput(t *testing.T) {
	m := newMachine(t)
	t.Parallel()
	for _, mode := range []string{"workspace", "partial", "off"} {
		m.script(
			works("cat; read -r line || echo no input").saying("no input"),
			fails("echo x > /dev/tty"),
			works("ls /proc/self/fd | wc -l").saying("4\n"),
			fails("echo out; echo err >&2; exit 3").saying("out\nerr\n[exit status 3]"),
		)
		screen := m.Screen("--sandbox", mode)
		screen.Ask("go", "All done.")
		screen.Quit()
	}
}

func TestAFloodOfOutputTakesLittleMemory(t *testing.T) {
	m := newMachine(t)
	t.Parallel()
	size := "100000000"
	if os.Getenv("FREEGENT_LONG_TESTS") != "" {
		size = "1073741824"
	}
	var quiet, flooded int
	peak := func(megabytes *int) func() {
		return func() {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", m.pid.Load()))
			_, kilobytes, _ := strings.Cut(string(status), "VmHWM:")
			*megabytes = atoi(kilobytes) >> 10
		}
	}
	m.play("",
		works("echo first").andThen(peak(&quiet)),
		works("echo first; yes 'a line of output' | head -c "+size+"; echo last").saying("first", "last", "left out"),
		works(`du -sm "$TMPDIR" | awk '{ exit $1 > 40 }'`).andThen(peak(&flooded)),
	)
	t.Logf("peak memory: %d MB quiet, %d MB with %s bytes of output", quiet, flooded, size)
	if quiet == 0 || flooded-quiet >= 20 {
		t.Error("the output took 20 MB or more")
	}
}

func TestGoAndPythonJustWork(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.need("python3")
		m.Write("script.py", `import multiprocessing, socket, tempfile
if __name__ == "__main__":
    with multiprocessing.get_context("fork").Pool(1) as pool, tempfile.TemporaryFile(), socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname())
        print("sum", pool.apply(sum, [[1, 2]]))
`)
		m.play("--sandbox partial", works("python3 script.py").saying("sum 3"))
		m.play("", works("python3 script.py && python3 -c 'import os; os.openpty()'").saying("sum 3"))

		m.UseGo()
		if m.uid != 0 {
			if os.Getenv("FREEGENT_LONG_TESTS") == "" {
				return // This user has no warm build cache.
			}
			m.Unsetenv("GOCACHE")
		}
		m.Write("go.mod", "module sample\n\ngo 1.22\n")
		m.Write("a_test.go", "package sample\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) { t.TempDir() }\n")
		m.play("", works("go test -vet=off ./...").saying("ok"))
	})
}

func TestACommandMeantForAnotherFolderIsNotRunInThisOne(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.play("",
		fails("touch wrong").with("workdir", "build").saying("cd build"),
		works("touch right").with("cwd", "."),
		works("sleep 60").with("run_in_background", true).saying("job 1 is running"),
	)
	m.WantNoFile("wrong")
}

func TestTheModelGetsOutputWithoutColours(t *testing.T) {
	t.Parallel()
	const command = `printf '\033[1;31mFAIL\033[m\033[K: a test\n'`
	newMachine(t).play("", works(command).saying("FAIL: a test"), works(command).with("background", true).saying("FAIL: a test"))
}

func TestAnErrorComesBeforeTheOutputSoFar(t *testing.T) {
	t.Parallel()
	newMachine(t).play("", fails("echo started; sleep 60").with("timeout", 0.2).saying("Error: timed out").without("Error: started"))
}
