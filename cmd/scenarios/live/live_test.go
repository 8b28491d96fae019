//go:build live

package live

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"freegent/cmd/internal/harness"
)

func TestMain(m *testing.M) {
	// Reading a full window takes minutes on one busy core.
	harness.Timeout = 10 * time.Minute
	m.Run()
}

// Both servers speak other vendors' formats beside their own, which gives
// those clients a server that is not our mock.

func TestLiveLlamaServer(t *testing.T) {
	address := startLlama(t)
	for _, api := range []string{"chat", "responses", "anthropic"} {
		run(t, "llama", api, address, "tool call", toolCall)
	}
	run(t, "llama", "chat", address, "cancellation", cancellation)
	run(t, "llama", "chat", address, "overflow", overflow)
}

func TestLiveOllama(t *testing.T) {
	address := startOllama(t)
	for _, api := range []string{"ollama", "chat", "responses", "anthropic"} {
		run(t, "ollama", api, address, "tool call", toolCall)
	}
	run(t, "ollama", "ollama", address, "cancellation", cancellation)
	run(t, "ollama", "ollama", address, "overflow", overflow)
}

// session is a project whose model is a real one.
type session struct {
	*harness.Project
	*tap
	// name starts the names of its recordings.
	name string
}

func run(t *testing.T, server, api, address, name string, test func(*testing.T, session)) {
	t.Run(api+" "+name, func(t *testing.T) {
		s := session{tap: newTap(t, address), Project: harness.New(t), name: server + "-" + api}
		s.Flags = harness.SandboxFlags()
		s.Write(harness.ConfigFile, fmt.Sprintf(`models = ["lab|%s"]
[providers.lab]
url = "%s/v1"
api = %q
`, modelName, s.url, api))
		s.Write("note.txt", "The password is marmalade.\n")
		test(t, s)
	})
}

// keep stores a response for the ordinary tests, if -update is given.
func (s session) keep(t *testing.T, what string, e exchange) {
	if harness.Update {
		if err := os.WriteFile(filepath.Join("../../../testdata/streams", s.name+"-"+what+".txt"), []byte(e.response), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Only the file holds the password, so the reply shows that the result reached the model.
func toolCall(t *testing.T, s session) {
	s.Agent("-m", "Read note.txt").WantExit(0).WantStdout("marmalade")
	seen := s.seen()
	if len(seen) != 2 || strings.Contains(seen[0].request, "marmalade") || strings.Count(seen[1].response, "\n") < 3 {
		t.Fatalf("want a call, then a streamed answer to its result; got %d requests: %.1000v", len(seen), seen)
	}
	s.keep(t, "call", seen[0])
	s.keep(t, "text", seen[1])
}

func cancellation(t *testing.T, s session) {
	screen := s.Screen()
	screen.Submit("Write a very long story about a lighthouse keeper.")
	harness.Eventually(t, "the story to start", func() bool { return len(s.seen()) > 0 && strings.Count(s.seen()[0].response, "\n") > 6 })
	screen.Press("Alt+X")
	harness.Eventually(t, "the request to end", func() bool { return s.seen()[0].over })
	if response := s.seen()[0].response; strings.Contains(response, "[DONE]") || strings.Contains(response, `"done":true`) {
		t.Fatalf("the reply ran to its end: %s", response)
	}
	screen.WaitUntilIdle()
	// The server takes the history with the stopped reply in it.
	screen.Submit("Read note.txt")
	screen.WaitFor("marmalade")
	screen.WaitUntilIdle()
	screen.Quit()
}

// Each digit is a token, so freegent finds room for these files where the server does not.
func overflow(t *testing.T, s session) {
	const line = "3141592653589793238462643383279502884197169399375\n"
	s.Write("AGENTS.md", strings.Repeat(line, window/3/len(line)))
	s.Write("note.txt", strings.Repeat(line, window*3/4/len(line)))
	result := s.Agent("-m", "Read note.txt")
	seen := s.seen()
	at := slices.IndexFunc(seen, func(e exchange) bool { return e.status == http.StatusBadRequest })
	if at < 0 {
		t.Fatalf("the server refused none of %d requests: %v\nIts first answer: %.1000s", len(seen), result, seen[0].response)
	}
	s.keep(t, "overflow", seen[at])
	// Only the turn's own requests offer tools; a request for a summary does not.
	if last := seen[len(seen)-1]; last.status != http.StatusOK || !strings.Contains(last.request, `"tools":`) {
		t.Errorf("the turn did not go on after the overflow: %.1000v", last)
	}
	// So small a model may ramble up to its limit.
	if !strings.Contains(result.Stderr, "output limit") {
		result.WantExit(0)
	}
}
