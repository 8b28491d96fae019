//go:build linux

// Command bench measures what freegent itself costs, beside the other coding
// agents that are on PATH. docs/performance.md gives the method.
package main

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"time"

	"freegent/cmd/internal/harness"
	"freegent/workspace/sandbox"
)

func main() {
	// The stored sessions of -width are made by an engine in this process.
	sandbox.Main()
	log.SetFlags(0)
	rows := flag.String("rows", strings.Join(names(measures), ","), "what to measure")
	rivals := flag.String("peers", strings.Join(names(installed(peers)), ","), "whom to compare with; empty for nobody")
	runs := flag.Int("runs", 0, "samples for each cell (default: by row)")
	width := flag.Bool("width", false, "time freegent's every command, panel and tool instead")
	scales := flag.String("scales", "1,10", "with -width, the multiples of the usual size")
	flag.Parse()
	if flag.NArg() > 0 || *runs < 0 {
		flag.Usage()
		os.Exit(2)
	}
	err := harness.Do(func(t harness.T) {
		var others []agent
		if !*width {
			others = choose(t, "-peers", installed(peers), *rivals)
		}
		chosen := choose(t, "-rows", measures, *rows)
		// Building freegent may need the network, so it comes first.
		must(t, os.Setenv("FREEGENT_TEST_BINARY", harness.Binary(t)))
		if err := leaveNetwork(); err != nil && len(others) > 0 {
			t.Fatalf("peers run only in a network namespace, which this system refuses: %v; pass -peers=", err)
		}
		must(t, adoptOrphans())
		if *width {
			// A copy of the largest project takes its time on a slow disk.
			harness.Timeout = 5 * time.Minute
			sweep(t, os.Stdout, sizes(t, *scales), *runs, usual)
		} else {
			compare(t, os.Stdout, append([]agent{freegent}, others...), chosen, *runs, usual)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
}

// compare lets the agents take turns, so that a drift in the machine's speed hits all alike.
func compare(t harness.T, out io.Writer, agents []agent, chosen []measure, runs int, load workload) {
	model := startModel(t)
	load.folder = harness.New(t).Dir
	var players []*player
	results := table{corner: "Median; lower is better"}
	for _, agent := range agents {
		p := newPlayer(t, agent, model, load)
		log.Println("warming up", p.title)
		// What fails here fails again in a row, where it is reported.
		_ = p.try(func(s sample) { s.turn() })
		_ = p.try(func(s sample) {
			s.open()
			time.Sleep(load.settle)
		})
		players, results.columns = append(players, p), append(results.columns, p.title)
	}
	for _, measure := range chosen {
		log.Println("measuring", measure)
		for range cmp.Or(runs, measure.runs) {
			for column, p := range players {
				found := map[string][]float64{}
				err := p.try(func(s sample) {
					for i, values := range measure.take(s) {
						found[measure.rows[i]] = values
					}
				})
				for _, row := range measure.rows {
					results.add(row, column, found[row], err)
				}
			}
		}
	}
	results.print(out, len(players) > 1)
	if results.failed(0) {
		t.Errorf("some of freegent's samples failed")
	}
}

func names[V fmt.Stringer](all []V) (names []string) {
	for _, one := range all {
		names = append(names, one.String())
	}
	return names
}

func choose[V fmt.Stringer](t harness.T, flag string, all []V, list string) (chosen []V) {
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		at := slices.Index(names(all), name)
		if at < 0 {
			t.Fatalf("%s: %q is not among those at hand: %s", flag, name, strings.Join(names(all), ", "))
		}
		chosen = append(chosen, all[at])
	}
	return chosen
}

func must(t harness.T, err error) {
	if err != nil {
		t.Fatalf("%v", err)
	}
}
