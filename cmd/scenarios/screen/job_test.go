package screen_test

import (
	"net"
	"path/filepath"
	"strings"
	"testing"

	"freegent/cmd/internal/harness"
	mock "freegent/providers/mockmodel"
)

const (
	brokenSum = "package sum\n\nfunc Sum(values []int) (total int) {\n\tfor i := 0; i < len(values)-1; i++ {\n\t\ttotal += values[i]\n\t}\n\treturn total\n}\n"
	sumTest   = "package sum\n\nimport \"testing\"\n\nfunc TestSum(t *testing.T) {\n\tif Sum([]int{1, 2}) != 3 {\n\t\tt.Fatal(\"the last value is dropped\")\n\t}\n}\n"
)

var fixSum = mock.Call("edit", mock.Args{"path": "sum.go", "old_string": "len(values)-1", "new_string": "len(values)"})

func TestAFailingTestIsFixedExportedResumedAndRewound(t *testing.T) {
	gate := mock.NewGate()
	goTest := mock.Args{"command": "go test -vet=off ./..."}
	s := newScene(t, mock.Call("shell", goTest), mock.Hold(gate).Call("read", mock.Args{"path": "sum.go"}), fixSum, mock.Call("shell", goTest), mock.Text("The test is **green**."))
	s.UseGo()
	s.Write("go.mod", "module sum\n\ngo 1.21\n")
	s.Write("sum.go", brokenSum)
	s.Write("sum_test.go", sumTest)
	s.open("--yes").run("fix the test", "the last value is dropped", "exit 1")
	gate.Release()
	s.WaitFor("+1 −1", "exit 0", "The test is green.")
	s.WaitUntilIdle()
	if result := s.Request(5).Last().Text; !strings.Contains(result, "ok  \tsum") {
		t.Errorf("the test gave %q", result)
	}

	s.run("/export", "Exported")
	exports, _ := filepath.Glob(s.Path("chat-export-*.md"))
	if len(exports) != 1 || !strings.Contains(s.Read(exports[0]), "The test is **green**.") {
		t.Fatalf("exported %q", exports)
	}
	s.Quit()

	s.open("--yes").run("/resume 1", "The test is green.")
	s.Submit("/rewind")
	s.WaitForLine("restored", "sum.go")
	s.WaitForNo("The test is green.", "go test")
	s.WantFile("sum.go", brokenSum)
	if !s.Exists(exports[0]) {
		t.Error("the rewind removed the export, which the turn did not make")
	}
	s.say("start again")
	s.wantMessages(6, "start again")
}

func wantOneLine(t *testing.T, result harness.Result, exit int, parts ...string) {
	t.Helper()
	result.WantExit(exit).WantStderr(parts...)
	if strings.Count(result.Stderr, "\n") != 1 || result.Stdout != "" {
		t.Errorf("want one line, got %s", result)
	}
}

func TestNoKey(t *testing.T) {
	s := newScene(t)
	s.Flags = harness.SandboxFlags()
	wantOneLine(t, s.Agent("-m", "hello"), 2, "OPENAI_API_KEY")
	s.open().WaitFor("Welcome")
	s.Press("Ctrl+C")
	s.WantExit(0)
}

func TestAWrongKey(t *testing.T) {
	const wrong = "sk-wrong-0123456789"
	s := newScene(t)
	s.Model.RequireKey("right")
	s.Flags = append(s.Flags, "--api-key", wrong)
	result := s.Agent("-m", "hello")
	wantOneLine(t, result, 1, "key")
	s.open().Ask("hello", "Incorrect API key")
	s.Quit()
	if strings.Contains(result.Stderr+s.Output()+s.Read(s.LogFile), wrong) {
		t.Error("the key was repeated")
	}
}

// refusingAddress holds a port without listening on it: a closed one could pass to another test.
func refusingAddress(t *testing.T) string {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	client, err := net.Dial("tcp", server.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client.LocalAddr().String()
}

func TestAnUnreachableServer(t *testing.T) {
	s := newScene(t)
	address := refusingAddress(t)
	s.Flags = append(s.Flags, "--api-url", "http://"+address+"/v1")
	wantOneLine(t, s.Agent("-m", "hello"), 1, address)
	s.open().Ask("hello", address)
	s.Quit()
}

func TestAnUnknownFlag(t *testing.T) {
	s := newScene(t)
	wantOneLine(t, s.Run("--colour"), 2, "--colour")
	s.Terminal = s.StartScreen(harness.Options{}, "--colour")
	s.WantExit(2)
	s.WaitFor("--colour")
}

func TestNoTerminal(t *testing.T) {
	s := newScene(t)
	wantOneLine(t, s.Run(s.Flags...), 2, "terminal", "freegent agent")
}
