//go:build linux

package sandbox

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"freegent/cmd/internal/harness"
)

// answer presses the digit of an option once it shows.
func answer(screen *harness.Terminal, option string) {
	screen.WaitFor(option)
	for _, options := range [][]string{
		{"Once", "For this session", "Always in this project", "Always, everywhere", "No"},
		{"No, ignore it", "Yes, trust it"},
	} {
		if at := slices.Index(options, option); at >= 0 {
			screen.Type(strconv.Itoa(at + 1))
		}
	}
}

func TestAnswersLastAsLongAsTheySay(t *testing.T) {
	m := newMachine(t)
	t.Parallel()
	m.need("curl")
	m.internet(greet)
	get := func(host string) step { return works("curl -fsS http://" + host + ".test/{1,2}") }
	m.script(
		get("once"), get("session"), get("project"), get("everywhere"),
		get("session"), get("project"), get("everywhere"),
		get("once").failing().saying("refused"),
	)
	screen := m.Screen()
	screen.Submit("go")
	for _, asked := range [][2]string{{"once", "Once"}, {"session", "For this session"}, {"project", "Always in this project"}, {"everywhere", "Always, everywhere"}, {"once", "No"}} {
		screen.WaitFor("Allow connections to " + asked[0] + ".test?")
		answer(screen, asked[1])
	}
	screen.WaitFor("All done.")
	screen.WaitUntilIdle()
	screen.Quit()

	m.play("", get("session").failing(), get("project"), get("everywhere"))
	m.Write("../other/kept", "")
	m.Dir = m.Root + "/other"
	m.play("", get("project").failing(), get("everywhere"))
}

// withoutNamespaces runs cmd in a user namespace that may make no others, as on a system that refuses them.
func withoutNamespaces(cmd *exec.Cmd) *exec.Cmd {
	cmd.Args = append([]string{"sh", "-ec", `echo 0 > /proc/sys/user/max_user_namespaces; exec "$@"`, "sh", cmd.Path}, cmd.Args[1:]...)
	cmd.Path = "/bin/sh"
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	return cmd
}

func TestAWeakerSandboxIsNeverTakenSilently(t *testing.T) {
	m := newMachine(t)
	t.Parallel()
	run := func(flags string) harness.Result {
		return harness.StartProcess(t, withoutNamespaces(m.agent(flags))).Wait()
	}
	run("--yes").WantExit(2).WantStderr("refuses user namespaces", "--sandbox partial")
	if len(m.Model.Requests()) > 0 {
		t.Error("the model was asked")
	}
	m.script(works("touch a"), fails("touch ~/a"))
	run("--sandbox partial").WantExit(0)

	m.Write(harness.ConfigFile, "[sandbox]\nweaker = 'allow'\n")
	m.script(works("touch b"), fails("touch ~/b"))
	run("").WantExit(0)

	m.Write(harness.ConfigFile, "[sandbox]\nweaker = 'ask'\n")
	m.script(fails("touch c").saying("refused"))
	run("").WantExit(0).WantStderr("Denied: run: touch c")
}

func TestARepositorysConfigurationWaitsForTrust(t *testing.T) {
	m := newMachine(t)
	t.Parallel()
	turns := 0
	checked := func() bool {
		turns++
		_ = os.Remove(m.Path("checked"))
		result := m.play("--yes", writes("file"+strconv.Itoa(turns)))
		if strings.Contains(result.Stderr, "freegent trust") == m.Exists("checked") {
			t.Errorf("the check ran: %v, with this warning: %s", m.Exists("checked"), result.Stderr)
		}
		return m.Exists("checked")
	}
	m.Write(".freegent/config.toml", "check = 'touch checked'\n")
	if checked() {
		t.Error("the check ran without trust")
	}
	m.Run("trust").WantExit(0).WantStdout("Trusted", "touch checked")
	m.Run("trust").WantExit(0).WantStdout("Nothing")
	if !checked() {
		t.Error("the check did not run with trust")
	}
	m.Write(".freegent/config.toml", "check = 'touch checked changed'\n")
	if checked() {
		t.Error("the trust outlasted the content")
	}

	screen := m.StartScreen(harness.Options{})
	screen.WaitFor("touch checked changed")
	answer(screen, "Yes, trust it")
	screen.WaitForNo("Yes, trust it")
	m.script()
	screen.Ask("hello", "All done.")
	screen.Quit()
	if !checked() {
		t.Error("the yes on screen was not kept")
	}
}

func TestAnEditDuringACommandsQuestionOutlastsARewind(t *testing.T) {
	m := newMachine(t)
	t.Parallel()
	m.need("curl")
	m.internet(greet)
	m.Write("mine.txt", "old\n")
	m.script(works("touch before && curl -fsS http://packages.test/ && touch after"))
	screen := m.Screen()
	screen.Submit("go")
	screen.WaitFor("Allow connections to packages.test?")
	m.Write("mine.txt", "edited\n")
	answer(screen, "Once")
	screen.WaitFor("All done.")
	screen.WaitUntilIdle()
	screen.Quit()

	m.Run("sessions", "rewind").WantExit(1)
	m.WantFile("mine.txt", "edited\n")
	m.WantNoFile("before")
	m.WantNoFile("after")
}
