//go:build linux

package sandbox

import (
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"freegent/cmd/internal/harness"
	"freegent/providers/mockmodel"
	"freegent/workspace/sandbox/helper"
)

// ordinaryUID has no name and owns nothing.
const ordinaryUID = 54321

// machine is a project with the user who runs freegent in it.
type machine struct {
	*harness.Project
	t *testing.T
	// uid is 0 for whoever runs the tests.
	uid uint32
	// pid is freegent's, while it plays.
	pid atomic.Int32
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	if helper.Available() != helper.Namespaces {
		t.Skip("this system refuses user namespaces")
	}
	return &machine{Project: harness.New(t), t: t}
}

// asEachUser runs a scenario as whoever runs the tests and, for root, as an ordinary user too.
func asEachUser(t *testing.T, scenario func(m *machine)) {
	t.Parallel()
	t.Run("self", func(t *testing.T) {
		t.Parallel()
		scenario(newMachine(t))
	})
	t.Run("ordinary", func(t *testing.T) {
		t.Parallel()
		if os.Geteuid() != 0 {
			t.Skip("only root can be another user")
		}
		m := newMachine(t)
		m.uid = ordinaryUID
		m.Setenv("PATH", "/usr/local/bin:/usr/bin:/bin")
		scenario(m)
	})
}

func (m *machine) must(err error) {
	m.t.Helper()
	if err != nil {
		m.t.Fatal(err)
	}
}

func (m *machine) need(programs ...string) {
	m.t.Helper()
	for _, program := range programs {
		if m.Command("/bin/sh", "-c", "command -v "+program).Run() != nil {
			m.t.Skip(program + " is not installed")
		}
	}
}

// repository makes the workspace one, with a commit.
func (m *machine) repository() {
	m.need("git")
	m.Write("~/.gitconfig", "[user]\nname = Ada\nemail = ada@example.test\n[safe]\ndirectory = *\n")
	m.Write("sub/a.txt", "a\n")
	m.Sh("git init -q && git add . && git commit -qm first")
}

// step is a tool call and what its result must be like.
type step struct {
	tool       string
	args       mockmodel.Args
	fails      bool
	has, lacks []string
	// then runs once the result is in, while freegent waits for the model.
	then func()
}

func works(command string) step {
	return step{tool: "shell", args: mockmodel.Args{"command": command}}
}
func fails(command string) step { return works(command).failing() }

func call(tool string, args mockmodel.Args) step { return step{tool: tool, args: args} }
func writes(path string) step                    { return call("write", mockmodel.Args{"path": path, "content": "x\n"}) }
func reads(path string) step                     { return call("read", mockmodel.Args{"path": path}) }

func (s step) failing() step                { s.fails = true; return s }
func (s step) saying(texts ...string) step  { s.has = texts; return s }
func (s step) without(texts ...string) step { s.lacks = texts; return s }
func (s step) andThen(then func()) step     { s.then = then; return s }
func (s step) with(name string, value any) step {
	s.args[name] = value
	return s
}

func (s step) check(t *testing.T, result string) {
	wrong := s.fails != (strings.Contains(result, "[exit status") || strings.Contains(result, "Error: "))
	for _, text := range s.has {
		wrong = wrong || !strings.Contains(result, text)
	}
	for _, text := range s.lacks {
		wrong = wrong || strings.Contains(result, text)
	}
	if wrong {
		t.Errorf("%s %v\nwant failure %v, with %q and without %q; got:\n%.2000s", s.tool, s.args, s.fails, s.has, s.lacks, result)
	}
	if s.then != nil {
		s.then()
	}
}

// script has the model take the steps, and then say "All done."
func (m *machine) script(steps ...step) {
	for at := 0; at <= len(steps); at++ {
		m.Model.Add(mockmodel.Func(func(request mockmodel.Request) mockmodel.Reply {
			if at > 0 {
				steps[at-1].check(m.t, request.Last().Text)
			}
			if at == len(steps) {
				return mockmodel.Text("All done.")
			}
			return mockmodel.Call(steps[at].tool, steps[at].args)
		}))
	}
}

// agent prepares a turn without a screen. Flags are separated by spaces.
func (m *machine) agent(flags string) *exec.Cmd {
	m.t.Helper()
	cmd := m.Freegent(append(append([]string{"agent", "-m", "go"}, m.Flags...), strings.Fields(flags)...)...)
	if m.uid == 0 {
		return cmd
	}
	m.must(filepath.WalkDir(m.Root, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, int(m.uid), int(m.uid)) }))
	// The user may have no way to the folder that the program is in.
	program, err := os.Open(cmd.Path)
	m.must(err)
	m.t.Cleanup(func() { program.Close() })
	cmd.Path, cmd.ExtraFiles = "/proc/self/fd/3", []*os.File{program}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: m.uid, Gid: m.uid}}
	return cmd
}

func (m *machine) play(flags string, steps ...step) harness.Result {
	m.t.Helper()
	m.script(steps...)
	process := harness.StartProcess(m.t, m.agent(flags))
	m.pid.Store(int32(process.Pid()))
	return process.Wait().WantExit(0).WantStdout("All done.")
}

// service is a server of the user's that counts its requests.
type service struct {
	*httptest.Server
	port     string
	requests atomic.Int32
}

func (m *machine) serve(listener net.Listener, handler http.HandlerFunc) *service {
	s := &service{}
	s.Server = &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		handler(w, r)
	})}}
	s.Start()
	m.t.Cleanup(s.Close)
	_, s.port, _ = net.SplitHostPort(listener.Addr().String())
	return s
}

func (m *machine) listen(network, address string) net.Listener {
	listener, err := net.Listen(network, address)
	m.must(err)
	return listener
}

func greet(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "greetings from ", r.Host) }

func (m *machine) service() *service { return m.serve(m.listen("tcp", "127.0.0.1:0"), greet) }

// internet stands for every host, as the user's own proxy, so that no name is looked up.
func (m *machine) internet(handler http.HandlerFunc) *service {
	s := m.serve(m.listen("tcp", "127.0.0.1:0"), handler)
	m.Setenv("HTTP_PROXY", s.URL)
	m.Setenv("HTTPS_PROXY", s.URL)
	return s
}

func (s *service) wantRequests(t *testing.T, want int32) {
	t.Helper()
	if got := s.requests.Load(); got != want {
		t.Errorf("the server got %d requests, want %d", got, want)
	}
}

func fetch(url string) string {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(url)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

var lastSleeper atomic.Int32

// sleeper returns a command whose processes can be told from all others.
func sleeper() string {
	return fmt.Sprintf("sleep 300.%07d%03d", os.Getpid(), lastSleeper.Add(1))
}

// alive counts the processes that run a sleeper.
func alive(sleeper string) (count int) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		if _, err := strconv.Atoi(entry.Name()); err == nil {
			if line, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline"); string(line) == strings.ReplaceAll(sleeper, " ", "\x00")+"\x00" {
				count++
			}
		}
	}
	return count
}
