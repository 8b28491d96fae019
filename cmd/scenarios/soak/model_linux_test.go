package soak

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"

	mock "freegent/providers/mockmodel"
)

// worker is a model that works through each turn's steps, and fails now and then.
type worker struct {
	mu     sync.Mutex
	random *rand.Rand
	// turn is the running turn's number. It has stepsPerTurn steps, of which done have been answered.
	turn, done                 int
	failed                     bool
	faults, summaries, results int
}

const stepsPerTurn = 10

func (w *worker) begin(turn int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.turn, w.done = turn, 0
}

func source(n int) string {
	var text strings.Builder
	for line := range 80 {
		fmt.Fprintf(&text, "total%d := add(total, weights[%d]) // step %d of file %d\n", line, line, line, n)
	}
	return text.String()
}

const sources = 20

func finalReply(turn int) string { return fmt.Sprintf("Turn %d is done.", turn) }

func (w *worker) reply(request mock.Request) mock.Reply {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(request.Tools) == 0 || request.Last().Role == "user" && strings.Contains(strings.ToLower(request.Last().Text), "summar") &&
		!strings.Contains(request.Last().Text, "The work goes on.") {
		w.summaries++
		return mock.Text("The work goes on.")
	}
	// Two faults in a row would only add waiting.
	if w.failed = !w.failed && w.random.IntN(50) == 0; w.failed {
		w.faults++
		return []mock.Reply{
			mock.Status(http.StatusTooManyRequests, "slow down").Header("retry-after-ms", "1"),
			mock.Status(http.StatusServiceUnavailable, "overloaded").Header("retry-after-ms", "1"),
			mock.Text("Half a").Cut(), mock.Text("Half a").Drop(), mock.Text("Half a").InnerError("it broke"),
		}[w.random.IntN(5)]
	}
	if last := request.Last(); last.Role == "tool" {
		w.results += len(last.Text)
	}
	w.done++
	file := fmt.Sprintf("src/%d.txt", (w.turn*stepsPerTurn+w.done)%sources)
	said := mock.Text(fmt.Sprintf("Step %d: I will look at `%s`, since the totals are made there.", w.done, file))
	switch w.done {
	case 2:
		return said.Call("shell", mock.Args{"command": fmt.Sprintf("cat %s; echo %d > by-command.txt", file, w.turn)})
	case 4:
		return said.Call("grep", mock.Args{"pattern": fmt.Sprintf(`weights\[(%d|7)\]`, w.turn%80), "path": "src"})
	case 6:
		return said.Call("write", mock.Args{"path": fmt.Sprintf("notes/%d.txt", w.turn), "content": source(w.turn)[:1000]})
	case 8:
		return said.Call("shell", mock.Args{"command": fmt.Sprintf("rm -f notes/%d.txt; tac %s; exit 1", w.turn-5, file)})
	case stepsPerTurn:
		return mock.Text(strings.Repeat("- The totals add up, and `add` is called once a line.\n", 15) + "\n" + finalReply(w.turn))
	}
	return said.Call("read", mock.Args{"path": file})
}
