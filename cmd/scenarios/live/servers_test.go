//go:build live

package live

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"freegent/cmd/internal/harness"
)

const (
	modelName = "live"
	window    = 4096
	// longestReply keeps a rambling model short.
	longestReply = 200
)

// startLlama returns the address of a new llama-server.
func startLlama(t *testing.T) string {
	program, model := need(t, "llama-server")
	port, machine := freePort(t), harness.New(t)
	// More threads only get in each other's way on a small or busy machine.
	machine.Setenv("OMP_NUM_THREADS", "1")
	server := machine.Command(program, "--model", model, "--alias", modelName, "--host", "127.0.0.1", "--port", port,
		"--ctx-size", fmt.Sprint(window), "--predict", fmt.Sprint(longestReply), "--parallel", "1", "--threads", "1", "--temp", "0",
		// Builds for any processor are slow with 16-bit numbers.
		"--cache-type-k", "f32", "--cache-type-v", "f32", "--flash-attn", "off",
		"--jinja", "--chat-template", template(t, "tools.jinja"))
	return serve(t, server, port, "/health")
}

// startOllama returns the address of a new Ollama, whose store holds only the model.
func startOllama(t *testing.T) string {
	program, model := need(t, "ollama")
	port, machine := freePort(t), harness.New(t)
	machine.Setenv("OLLAMA_HOST", "127.0.0.1:"+port)
	machine.Setenv("OLLAMA_NO_CLOUD", "1")
	address := serve(t, machine.Command(program, "serve"), port, "/api/version")
	// top_k, because Ollama's compatible endpoints override the model's temperature.
	machine.Write("Modelfile", fmt.Sprintf(`FROM %s
PARAMETER num_ctx %d
PARAMETER num_predict %d
PARAMETER num_thread 1
PARAMETER top_k 1
PARAMETER repeat_penalty 1
TEMPLATE """%s"""
`, model, window, longestReply, template(t, "tools.gotmpl")))
	harness.StartProcess(t, machine.Command(program, "create", modelName)).Wait().WantExit(0)
	return address
}

// need fails rather than skips: whoever asks for the live tests wants them run.
func need(t *testing.T, name string) (program, model string) {
	program, err := exec.LookPath(name)
	if err != nil {
		t.Fatalf("%s is not on PATH; see docs/live-tests.md", name)
	}
	model = os.Getenv("FREEGENT_LIVE_MODEL")
	if _, err := os.Stat(model); err != nil || !filepath.IsAbs(model) {
		t.Fatalf("FREEGENT_LIVE_MODEL must be the absolute path of a GGUF file, not %q; see docs/live-tests.md", model)
	}
	return program, model
}

func template(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
}

// serve starts a server, and waits until a path answers.
func serve(t *testing.T, command *exec.Cmd, port, path string) string {
	address := "http://127.0.0.1:" + port
	server := harness.StartProcess(t, command)
	// Ollama ends the process that holds its model only when it is interrupted.
	t.Cleanup(func() {
		_ = command.Process.Signal(os.Interrupt)
		harness.Await(t, command.Path+" to end", server.Exited())
	})
	harness.Eventually(t, command.Path+" to answer", func() bool {
		select {
		case <-server.Exited():
			t.Fatalf("the server ended: %v", server.Wait())
		default:
		}
		response, err := http.Get(address + path)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
	return address
}
