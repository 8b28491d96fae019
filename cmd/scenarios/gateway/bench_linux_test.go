package gateway_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"freegent/app/protocol"
	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

const (
	sessions = 200
	// Each session streams 50 deltas a second for 5 seconds.
	deltas     = 250
	deltaPause = 20 * time.Millisecond
)

// stampingModel streams once all sessions have asked. Each delta has its number and its time.
func stampingModel(b *testing.B, epoch time.Time) string {
	var asked atomic.Int32
	all := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/chat/completions") {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/event-stream")
		padding, place := "", int32(0)
		if strings.Contains(string(body), "flood this client") {
			padding = strings.Repeat("x", 16<<10)
		} else if place = asked.Add(1); place == sessions {
			close(all)
		}
		select {
		case <-all:
		case <-r.Context().Done():
			return
		}
		time.Sleep(deltaPause * time.Duration(place) / sessions)
		pace := time.NewTicker(deltaPause)
		defer pace.Stop()
		for number := range deltas {
			<-pace.C
			fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":{\"content\":\"%d %d%s;\"}}]}\n\n", number, time.Since(epoch), padding)
			w.(http.Flusher).Flush()
		}
		fmt.Fprint(w, "data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n")
	}))
	b.Cleanup(server.Close)
	return server.URL + "/v1"
}

// BenchmarkStreaming runs 200 sessions at once in a gateway with its default
// sandbox. The model and the clients share the machine with it.
func BenchmarkStreaming(b *testing.B) {
	b.Run("no-gateway", func(b *testing.B) {
		for b.Loop() {
			streamDirectly(b)
		}
	})
	for _, name := range []string{"all-reading", "one-stalled"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				stream(b, name == "one-stalled")
			}
		})
	}
}

func stream(b *testing.B, stall bool) {
	p, epoch := harness.New(b), time.Now()
	p.Flags = []string{"--api-url", stampingModel(b, epoch), "--model", mock.DefaultModel}
	g := listen(p)
	// One more session is sent 4 MB, so that its client's buffers fill if it does not read.
	socket, _, err := websocket.Dial(b.Context(), g.URL, &websocket.DialOptions{ //nolint:bodyclose // Dial closes it.
		Subprotocols: []string{"freegent.v1"}, HTTPHeader: http.Header{"Authorization": {"Bearer " + g.Token}},
	})
	must(b, err)
	defer func() { _ = socket.CloseNow() }()
	for _, message := range []string{`{"options":{}}`, `{"id":1,"command":{"name":"send","text":"flood this client"}}`} {
		must(b, socket.Write(b.Context(), websocket.MessageText, []byte(message)))
	}
	if !stall {
		socket.SetReadLimit(-1)
		go func() {
			for received := 0; ; received++ {
				if _, _, err := socket.Read(b.Context()); err != nil {
					return
				}
				_ = socket.Write(b.Context(), websocket.MessageText, fmt.Appendf(nil, `{"confirm":{"received":%d}}`, received))
			}
		}()
	}

	delays := make([][]time.Duration, sessions)
	var all sync.WaitGroup
	for i := range sessions {
		conn, err := connect(b, g.URL, g.Token, protocol.Options{})
		must(b, err)
		_, err = conn.Do(b.Context(), protocol.Command{Name: protocol.Send, Text: "stream"})
		must(b, err)
		all.Go(func() {
			var v view
			v.follow(b, conn, func() bool { return v.turns > 0 }, func(event protocol.Event) {
				now, text := time.Since(epoch), event.Text
				if item := event.Item; item != nil && item.Kind == protocol.ItemAssistant && item.Live {
					text = item.Text
				}
				for delta := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ';' }) {
					number, stamp, _ := strings.Cut(delta, " ")
					sent, err := strconv.ParseInt(stamp, 10, 64)
					if err != nil || number != strconv.Itoa(len(delays[i])) {
						b.Errorf("delta %d arrived as %q", len(delays[i]), delta)
					}
					delays[i] = append(delays[i], now-time.Duration(sent))
				}
			})
		})
	}
	all.Wait()

	reportDelays(b, delays)
	b.ReportMetric(harness.PeakMemory(g.Pid()), "peak-MB")
	b.ReportMetric(harness.Memory(append(harness.Descendants(g.Pid()), g.Pid())...), "with-children-MB")
	p.Run("gateway", "stop").WantExit(0)
	used := g.Wait().State
	b.ReportMetric((used.UserTime() + used.SystemTime()).Seconds(), "cpu-s")
}

func reportDelays(b *testing.B, delays [][]time.Duration) {
	sorted := slices.Sorted(slices.Values(slices.Concat(delays...)))
	if len(sorted) != sessions*deltas {
		b.Fatalf("%d of %d deltas arrived", len(sorted), sessions*deltas)
	}
	b.ReportMetric(sorted[len(sorted)/2].Seconds()*1000, "p50-ms")
	b.ReportMetric(sorted[len(sorted)*99/100].Seconds()*1000, "p99-ms")
}

// streamDirectly reads the model with nothing in between, which shows the machine's own delay.
func streamDirectly(b *testing.B) {
	epoch := time.Now()
	url, delays := stampingModel(b, epoch), make([][]time.Duration, sessions)
	var all sync.WaitGroup
	for i := range sessions {
		all.Go(func() {
			response, err := http.Post(url+"/chat/completions", "application/json", nil)
			if err != nil {
				b.Error(err)
				return
			}
			defer response.Body.Close()
			for lines := bufio.NewScanner(response.Body); lines.Scan(); {
				if _, rest, ok := strings.Cut(lines.Text(), `"content":"`); ok {
					sent, _ := strconv.ParseInt(rest[strings.Index(rest, " ")+1:strings.Index(rest, ";")], 10, 64)
					delays[i] = append(delays[i], time.Since(epoch)-time.Duration(sent))
				}
			}
		})
	}
	all.Wait()
	reportDelays(b, delays)
}

// BenchmarkAttach times from exec to the frame that shows a detached session of 50 turns.
func BenchmarkAttach(b *testing.B) {
	p := harness.New(b)
	p.Model.Always(mock.Text(strings.Repeat("A line of the reply, with `code` in it.\n\n", 25) + "The end."))
	for range 50 {
		p.Agent("--session-key", "long", "-m", "go on").WantExit(0)
	}
	screen := p.Attach("--resume")
	screen.Submit("/detach")
	screen.WantExit(0)
	for _, name := range []string{"running-gateway", "starting-gateway", "no-gateway"} {
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				open, args, leave := p.Attach, []string{}, "/detach"
				if name != "running-gateway" {
					p.Run("gateway", "stop").WantExit(0)
					args = []string{"--resume"}
				}
				if name == "no-gateway" {
					open, leave = p.Screen, "/exit"
				}
				start := time.Now()
				screen := open(args...)
				screen.WaitFor("The end.")
				times = append(times, time.Since(start))
				screen.Submit(leave)
				screen.WantExit(0)
			}
			slices.Sort(times)
			b.ReportMetric(times[0].Seconds()*1000, "best-ms")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
		})
	}
}
