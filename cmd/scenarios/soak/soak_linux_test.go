package soak

import (
	"context"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"freegent/app"
	"freegent/app/gateway"
	"freegent/app/protocol"
	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
	"freegent/workspace/sandbox"
)

const (
	shortSoak = 200
	// perStep is the memory that a step may keep, beside its result.
	perStep = 3300
)

var (
	memoryCap   = flag.Float64("cap", 256, "the most megabytes that a program may take in a long soak")
	steps       = flag.Int("steps", shortSoak, "the soak's length")
	seed        = flag.Uint64("seed", 1, "decides when the faults, rewinds and cuts come")
	heapProfile = flag.String("heap", "", "write a profile of the heap after the last step to this file")
)

func TestMain(m *testing.M) {
	sandbox.Main()
	m.Run()
}

// held is what this process holds. The engine and its gateway run in it, so that the counts are exact.
type held struct{ heap, goroutines, descriptors, processes int }

func measure() held {
	// The second collection empties the pools.
	runtime.GC()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	descriptors, _ := os.ReadDir("/proc/self/fd")
	return held{int(memory.HeapAlloc), runtime.NumGoroutine(), len(descriptors), len(harness.Descendants(os.Getpid()))}
}

func openFiles() (names []string) {
	links, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range links {
		name, _ := os.Readlink(link)
		names = append(names, name)
	}
	return names
}

// soak is one session on a gateway, used over a line that breaks.
type soak struct {
	*testing.T
	project *harness.Project
	worker  *worker
	line    *harness.Line
	conn    protocol.Conn
	random  *rand.Rand
	// trees holds the workspace as each of the latest turns found it.
	trees         []map[string]string
	rewinds, cuts int
}

func TestALongSessionStaysRightAndLeaksNothing(t *testing.T) {
	if harness.SandboxFlags() != nil {
		t.Skip("the soak needs the default sandbox, which this system does not allow")
	}
	before, running := measure(), goleak.IgnoreCurrent()
	if !t.Run("session", func(t *testing.T) { startSoak(t).run() }) {
		return
	}
	goleak.VerifyNone(t, running)
	after := measure()
	t.Logf("before the engine %+v, after it %+v", before, after)
	// The runtime opens two descriptors of its own at the first use of the network.
	if after.processes > 0 || after.descriptors > before.descriptors+2 || after.heap > before.heap+4<<20 {
		t.Errorf("something outlived the engine; open are %q", openFiles())
	}
}

// wantUnderCap spares the short soak, which also runs under the race detector.
func wantUnderCap(t *testing.T, pid int, limit float64) {
	t.Helper()
	if peak := harness.PeakMemory(pid); *steps > shortSoak && peak > limit {
		t.Fatalf("the process took %.0f MB, over the cap of %.0f", peak, limit)
	}
}

// newWork makes the project, and the model that works on it.
func newWork(t *testing.T) (*harness.Project, *worker) {
	p, w := harness.New(t), &worker{random: rand.New(rand.NewPCG(*seed, 2))}
	for n := range sources {
		p.Write(fmt.Sprintf("src/%d.txt", n), source(n))
	}
	p.Model.SetWindow(64_000).Always(mock.Func(w.reply))
	return p, w
}

func startSoak(t *testing.T) *soak {
	p, w := newWork(t)
	s := &soak{T: t, project: p, worker: w, random: rand.New(rand.NewPCG(*seed, 1))}
	log := slog.New(slog.DiscardHandler)
	engine := app.New(log)
	engine.Lasting = true
	server, err := gateway.Listen(t.Context(), gateway.Home(p.Path("~/gateway")), engine, nil, log)
	s.must(err)
	t.Cleanup(func() {
		server.Close()
		engine.Close()
		server.Release()
	})
	token := gateway.Credentials{Token: "the-token-of-the-soak-test"}
	options := protocol.Options{Workspace: p.Dir, Environment: p.Env, APIURL: p.Model.URL, Model: mock.DefaultModel}
	s.must(server.ListenNetwork(gateway.Network{Address: "127.0.0.1:0", Credentials: token, Engine: gateway.Confined{Engine: engine, Options: options}}))
	s.line = harness.NewLine(t, server.Status().URL, harness.Unlimited)
	client, err := gateway.NewClient(gateway.Remote{URL: s.line.URL, Credentials: token})
	s.must(err)
	s.conn, err = client.Connect(t.Context(), protocol.Options{Interactive: true})
	s.must(err)
	t.Cleanup(func() { s.conn.Close() })
	return s
}

func (s *soak) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *soak) do(name, text string) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), harness.Timeout)
	defer cancel()
	_, err := s.conn.Do(ctx, protocol.Command{Name: name, Text: text})
	s.must(err)
}

func (s *soak) run() {
	turns := *steps / stepsPerTurn
	var warm held
	for turn := 1; turn <= turns; turn++ {
		s.turn(turn)
		// Counted before a rewind, whose reset the client holds until it next reads.
		if s.project.Model.Forget(); turn%max(turns/10, 1) == 0 {
			// This process is both ends of the line.
			wantUnderCap(s.T, os.Getpid(), 2**memoryCap)
			now := measure()
			s.Logf("step %d: %+v", turn*stepsPerTurn, now)
			if turn <= turns/2 {
				warm = now
			}
		}
		switch draw := s.random.IntN(20); {
		case turn == turns:
		case draw < 2 || turn == 3:
			s.rewind(1+s.random.IntN(len(s.trees)), draw == 0)
		case draw == 2:
			s.do("compact", "")
		}
	}
	end := measure()
	if *heapProfile != "" {
		file, err := os.Create(*heapProfile)
		s.must(err)
		defer file.Close()
		s.must(pprof.WriteHeapProfile(file))
	}
	w := s.worker
	growth := (end.heap - warm.heap) / (*steps / 2)
	s.Logf("%d faults, %d compactions, %d rewinds, %d cuts; results of %d bytes a step; the heap grew by %d bytes a step; peak %.0f MB",
		w.faults, w.summaries, s.rewinds, s.cuts, w.results / *steps, growth, harness.PeakMemory(os.Getpid()))
	// The text of a session stays in memory, once. With it goes a little for each entry.
	if allowed := (w.results + *steps*perStep) / 2; end.heap-warm.heap > allowed+1<<20 {
		s.Errorf("the heap grew by %d bytes in the second half, and its entries account for %d", end.heap-warm.heap, allowed)
	}
	if min(w.faults, w.summaries, s.rewinds, s.cuts) == 0 {
		s.Error("a kind of strain never came: try more steps or another seed")
	}
	// A cut that has not been cleared away yet holds a few.
	harness.Eventually(s, fmt.Sprintf("no more to be held than halfway, %+v", warm), func() bool {
		now := measure()
		return now.goroutines <= warm.goroutines+4 && now.descriptors <= warm.descriptors+2 && now.processes <= warm.processes
	})
}

// turn runs one to its end, and may cut the line meanwhile.
func (s *soak) turn(number int) {
	s.trees = append(s.trees[max(len(s.trees)-2, 0):], s.project.Files("."))
	s.worker.begin(number)
	s.do(protocol.Send, fmt.Sprint("Check the totals, round ", number))
	if s.random.IntN(10) == 0 || number == 2 {
		s.cuts++
		s.line.SetDown(true)
		s.line.SetDown(false)
	}
	ctx, cancel := context.WithTimeout(s.Context(), harness.Timeout)
	defer cancel()
	for {
		events, err := s.conn.Next(ctx)
		s.must(err)
		for _, event := range events {
			if result := event.Turn; result != nil {
				if result.Error != nil || !strings.HasSuffix(result.Final, finalReply(number)) || result.Steps != stepsPerTurn {
					s.Fatalf("turn %d ended with %v as %+v", number, result.Error, result)
				}
				s.project.WantFile("by-command.txt", fmt.Sprintln(number))
				return
			}
		}
	}
}

func (s *soak) rewind(turns int, redo bool) {
	s.rewinds++
	want := func(tree map[string]string) {
		if !maps.Equal(s.project.Files("."), tree) {
			s.Fatalf("rewind %d, of %d turns: the files are not as they were", s.rewinds, turns)
		}
	}
	present, kept := s.project.Files("."), len(s.trees)-turns
	s.do("rewind", fmt.Sprint(turns))
	if want(s.trees[kept]); redo {
		s.do("redo", "")
		want(present)
	} else {
		s.trees = s.trees[:kept]
	}
}
