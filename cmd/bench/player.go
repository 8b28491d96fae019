//go:build linux

package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

const (
	// marker is typed to see whether the screen takes keys. No program shows it by itself.
	marker     = "QXJ"
	finalReply = "That was everything."
)

// player is an agent with a home and a project of its own.
type player struct {
	agent
	title string
	home  *harness.Project
	model *model
	load  workload
}

func newPlayer(t harness.T, a agent, m *model, load workload) *player {
	p := &player{agent: a, home: harness.New(t), model: m, load: load}
	if p.program == "" {
		p.program, p.install = harness.Binary(t), harness.Binary(t)
	}
	// Some would send their requests for the model to the harness's proxy.
	p.home.Setenv("NO_PROXY", "127.0.0.1,localhost")
	p.home.Setenv("SHELL", "/bin/bash")
	p.home.Env = append(append(p.home.Env, "COLORTERM=truecolor", "DO_NOT_TRACK=1"), a.env...)
	makeRepository(t, p.home.Dir, 20)
	p.enter(p.home.Dir)
	version, _ := p.home.Command(p.program, "--version").Output()
	p.title = strings.TrimSpace(a.name + " " + regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(string(version)))
	return p
}

func (p *player) fill(text string) string {
	return strings.NewReplacer("$URL", p.model.url, "$DIR", p.home.Dir, "$LOG", p.home.LogFile).Replace(text)
}

func (p *player) enter(project string) {
	p.home.Dir = project
	p.home.Setenv("PWD", project)
	for name, content := range p.files {
		p.home.Write(name, p.fill(content))
	}
}

func (p *player) command(arguments string) *exec.Cmd {
	return p.home.Command(p.program, strings.Fields(p.fill(arguments))...)
}

// sample is one attempt at a measure. A failed check ends it, and nothing else.
type sample struct {
	harness.T
	*player
}

func (p *player) try(take func(sample)) error {
	defer endDescendants()
	return harness.Do(func(t harness.T) { take(sample{t, p}) })
}

// run takes a command to its end, which must be a success.
func (s sample) run(cmd *exec.Cmd) (output string, wall, cpu time.Duration) {
	// With a pipe, the wait would last as long as any daemon that inherits it.
	file, err := os.CreateTemp(s.home.Root, "output")
	must(s, err)
	defer os.Remove(file.Name())
	defer file.Close()
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = file, file, &unix.SysProcAttr{Setsid: true}
	before, start := cpuTime(), time.Now()
	must(s, cmd.Start())
	defer time.AfterFunc(2*harness.Timeout, func() { _ = cmd.Process.Kill() }).Stop()
	err = cmd.Wait()
	wall, cpu, output = time.Since(start), cpuTime()-before, s.home.Read(file.Name())
	if err != nil {
		s.Fatalf("%v: %q", err, output[max(len(output)-150, 0):])
	}
	return output, wall, cpu
}

// turn runs a headless turn in which the model makes these calls and then answers.
func (s sample) turn(calls ...mockmodel.Reply) (requests []exchange, wall, cpu time.Duration) {
	s.model.play(s, s.api, append(calls, mockmodel.Text(finalReply))...)
	output, wall, cpu := s.run(s.command(s.headless + " hi"))
	if requests = s.model.played(); len(requests) != len(calls)+1 || !strings.Contains(output, finalReply) {
		s.Fatalf("made %d of %d requests, or did not print the reply", len(requests), len(calls)+1)
	}
	return requests, wall, cpu
}

// launch starts the screen, and times it until it draws what is typed.
func (s sample) launch(arguments string) (screen *harness.Terminal, ready time.Duration) {
	var tty int
	var start time.Time
	screen = harness.StartTerminal(s, s.command(arguments), harness.Options{Columns: 120, Rows: 40, Prepare: func(slave *os.File) {
		var err error
		tty, err = unix.FcntlInt(slave.Fd(), unix.F_DUPFD_CLOEXEC, 0)
		must(s, err)
		// Whatever shows is then the program's own drawing.
		modes, err := unix.IoctlGetTermios(tty, unix.TCGETS)
		must(s, err)
		modes.Lflag &^= unix.ECHO
		must(s, unix.IoctlSetTermios(tty, unix.TCSETS, modes))
		start = time.Now()
	}})
	defer unix.Close(tty)
	drawn := screen.Watch(showing(marker))
	// Some programs drop the keys that come while they start.
	for typed := (time.Time{}); time.Since(start) < harness.Timeout; {
		modes, err := unix.IoctlGetTermios(tty, unix.TCGETS)
		unread, _ := unix.IoctlGetInt(tty, unix.TIOCINQ)
		if err == nil && modes.Lflag&(unix.ICANON|unix.ECHO) == 0 && unread == 0 && time.Since(typed) > 25*time.Millisecond {
			screen.Type(marker)
			typed = time.Now()
		}
		select {
		case moment := <-drawn:
			return screen, moment.Sub(start)
		case <-screen.Exited():
			s.Fatalf("the screen ended\n%s", screen)
		case <-time.After(500 * time.Microsecond):
		}
	}
	s.Fatalf("the screen never drew what was typed\n%s", screen)
	return nil, 0
}

// open returns a screen with an empty input line.
func (s sample) open() *harness.Terminal {
	screen, _ := s.launch(s.screen)
	time.Sleep(s.load.settle / 10)
	s.erase(screen)
	return screen
}

func (s sample) erase(screen *harness.Terminal) {
	harness.Eventually(s, "Backspace to clear the input", func() bool {
		shown := screen.Shows(marker)
		screen.Type(strings.Repeat("\x7f", len(marker)))
		time.Sleep(20 * time.Millisecond)
		return !shown
	})
}

// press sends keys, and returns when it did so and when the screen then came to be as wanted.
func (s sample) press(screen *harness.Terminal, keys func(), wanted func(screen string) bool) (sent, shown time.Time) {
	if wanted(screen.Text()) {
		s.Fatalf("the screen showed the answer before the keys\n%s", screen)
	}
	drawn := screen.Watch(wanted)
	sent = time.Now()
	keys()
	for last := ""; time.Since(sent) < harness.Timeout; {
		select {
		case shown = <-drawn:
			return sent, shown
		case <-time.After(harness.Timeout / 9):
		}
		if last == screen.Text() {
			break
		}
		last = screen.Text()
	}
	s.Fatalf("the screen never showed all that it should\n%s", screen)
	return sent, shown
}

// echo types text, and times it until the screen shows a whole line that ends in it.
func (s sample) echo(screen *harness.Terminal, before, text string) time.Duration {
	sent, shown := s.press(screen, func() { screen.Type(text) }, showing(before+text))
	return shown.Sub(sent)
}

func showing(texts ...string) func(string) bool {
	return func(screen string) bool {
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	}
}
