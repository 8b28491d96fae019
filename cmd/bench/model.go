//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"time"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
)

// window is so large that nobody compacts.
const window = 1_000_000

// model plays back streams that it has recorded from mockmodel beforehand. So it
// is never the slow side, and takes requests that the strict mock would refuse.
type model struct {
	url string

	mu        sync.Mutex
	script    [][]byte
	title     []byte
	exchanges []exchange
}

// exchange is a request that was answered from the script, at once.
type exchange struct {
	body              []byte
	arrived, answered time.Time
}

func startModel(t harness.T) *model {
	m := &model{}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL + "/v1"
	return m
}

// play starts a new script, in the format that is served at path.
func (m *model) play(t harness.T, path string, replies ...mockmodel.Reply) {
	source := mockmodel.New(mockmodel.Text(`{"title":"Benchmark"}`))
	defer source.Close()
	for _, reply := range replies {
		source.Add(reply.Usage(100, 10, 0))
	}
	list := map[string]string{chatPath: "messages", responsesPath: "input"}[path]
	request := fmt.Sprintf(`{"model":"mock","stream":true,%q:[{"role":"user","content":"hi"}]}`, list)
	streams := make([][]byte, 1+len(replies))
	for i := range streams {
		response, err := http.Post(source.URL+path, "application/json", strings.NewReader(request))
		must(t, err)
		streams[i], err = io.ReadAll(response.Body)
		response.Body.Close()
		must(t, err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.title, m.script, m.exchanges = streams[0], streams[1:], nil
}

func (m *model) played() []exchange {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.exchanges
}

func (m *model) spent() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.script) == 0
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/v1/models" {
		fmt.Fprintf(w, `{"object":"list","data":[{"id":"mock","object":"model","max_model_len":%d}]}`, window)
		return
	}
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	_, err := body.ReadFrom(r.Body)
	arrived := time.Now()
	if err != nil || r.URL.Path != "/v1"+chatPath && r.URL.Path != "/v1"+responsesPath {
		http.NotFound(w, r)
		return
	}
	// A request that offers no tools, or wants JSON, is a side one: for a title, as a rule.
	has := func(text string) bool { return bytes.Contains(body.Bytes(), []byte(text)) }
	scripted := has(`"tools":[{`) && !has(`"json_schema"`)
	m.mu.Lock()
	stream := m.title
	if scripted && len(m.script) > 0 {
		stream, m.script = m.script[0], m.script[1:]
	}
	if scripted {
		m.exchanges = append(m.exchanges, exchange{body.Bytes(), arrived, time.Now()})
	}
	m.mu.Unlock()
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = w.Write(stream) // The agent may have been ended.
}
