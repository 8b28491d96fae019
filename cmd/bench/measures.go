//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

// workload is how much each measure asks. Only the test makes it smaller.
type workload struct {
	steps, replyBytes, keys, files int
	// settle is left for work that goes on after a start, and idle is how long idleness is watched.
	settle, idle time.Duration
	// folder is for the many files, which all agents share.
	folder string
}

var usual = workload{steps: 50, replyBytes: 100_000, keys: 100, files: 50_000, settle: 3 * time.Second, idle: 5 * time.Second}

// A measure takes one sample, which has values for each of its rows, and checks that the work was done.
type measure struct {
	name string
	runs int
	rows []string
	take func(sample) [][]float64
}

func (m measure) String() string { return m.name }

var measures = []measure{
	{"ready", 7, []string{"Ready for keys, ms"}, ready},
	{"oneshot", 7, []string{"One headless turn, ms", "One headless turn, CPU ms"}, oneshot},
	{"loop", 3, []string{"A step with a command, ms"}, loop},
	{"stream", 3, []string{"100 KB reply, ms", "100 KB reply, CPU ms", "Memory after it, MB"}, stream},
	{"keys", 1, []string{"Key echo, ms", "Key echo p99, ms"}, keys},
	{"idle", 1, []string{"Memory when idle, MB", "5 s idle, CPU ms"}, idle},
	{"files", 2, []string{"50,000 files, first turn, ms", "50,000 files, later turn, ms"}, manyFiles},
	{"request", 1, []string{"First request, bytes"}, firstRequest},
	{"size", 1, []string{"Install size, MB"}, installSize},
}

func ms(duration time.Duration) float64 { return duration.Seconds() * 1000 }

func ready(s sample) [][]float64 {
	_, took := s.launch(s.screen)
	return [][]float64{{ms(took)}}
}

func oneshot(s sample) [][]float64 {
	_, wall, cpu := s.turn()
	return [][]float64{{ms(wall)}, {ms(cpu)}}
}

func loop(s sample) [][]float64 {
	var calls []mockmodel.Reply
	for n := range s.load.steps {
		// The quotes keep the output from being found in the command.
		calls = append(calls, s.shell(fmt.Sprintf("echo ran'%d'times", n)))
	}
	requests, _, _ := s.turn(calls...)
	var total time.Duration
	for n, next := range requests[1:] {
		if !bytes.Contains(next.body, fmt.Appendf(nil, "ran%dtimes", n)) {
			s.Fatalf("the output of command %d did not reach the model", n+1)
		}
		total += next.arrived.Sub(requests[n].answered)
	}
	return [][]float64{{ms(total) / float64(len(calls))}}
}

func stream(s sample) [][]float64 {
	_, wall, cpu := s.longReply()
	return [][]float64{{ms(wall)}, {ms(cpu)}, {harness.Memory(descendants()...)}}
}

// longReply times a reply from its first byte until its end is drawn. CPU counts from Enter.
func (s sample) longReply() (screen *harness.Terminal, wall, cpu time.Duration) {
	screen = s.open()
	s.model.play(s, s.api, mockmodel.Text(markdown(s.load.replyBytes, "finalFunction")+finalReply+"\n"))
	time.Sleep(s.load.settle * 2 / 3)
	s.echo(screen, "", "describe it")
	// An Enter that follows at once may be taken for part of a paste.
	time.Sleep(s.load.settle / 10)
	before := cpuTime()
	_, shown := s.press(screen, func() { screen.Press("Enter") }, showing("finalFunction", finalReply))
	return screen, shown.Sub(s.model.played()[0].answered), cpuTime() - before
}

func keys(s sample) [][]float64 {
	const perLine = 50
	screen, _, _ := s.longReply()
	time.Sleep(s.load.settle * 2 / 3)
	var echoes []float64
	var line string
	for n := range s.load.keys {
		if n%perLine == 0 {
			s.erase(screen)
			s.echo(screen, "", marker)
			line = marker
		}
		// Even pauses could fall in step with a program's frame timer.
		time.Sleep(40*time.Millisecond + rand.N(40*time.Millisecond))
		key := string('a' + rand.N[rune](26))
		echoes, line = append(echoes, ms(s.echo(screen, line, key))), line+key
	}
	return [][]float64{echoes, echoes}
}

func idle(s sample) [][]float64 {
	screen := s.open()
	time.Sleep(2 * s.load.idle)
	before := cpuTime()
	time.Sleep(s.load.idle)
	cpu, memory := cpuTime()-before, harness.Memory(descendants()...)
	s.echo(screen, "", marker)
	return [][]float64{{memory}, {ms(cpu)}}
}

func manyFiles(s sample) (times [][]float64) {
	// The home has seen a turn, but never this project.
	s.player = newPlayer(s, s.agent, s.model, s.load)
	s.turn()
	makeRepository(s, s.load.folder, s.load.files)
	s.enter(s.load.folder)
	for _, word := range []string{"first", "later"} {
		endDescendants()
		_, wall, _ := s.turn(s.shell("echo " + word + " >> " + fileName(0)))
		if !strings.HasSuffix(s.home.Read(fileName(0)), word+"\n") {
			s.Fatalf("the %s turn did not change the file", word)
		}
		times = append(times, []float64{ms(wall)})
	}
	return times
}

func firstRequest(s sample) [][]float64 {
	requests, _, _ := s.turn()
	return [][]float64{{float64(len(requests[0].body))}}
}

func installSize(s sample) [][]float64 {
	var size int64
	must(s, filepath.Walk(s.install, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			size += info.Size()
		}
		return err
	}))
	return [][]float64{{float64(size) / 1e6}}
}
