//go:build linux

package shell_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"freegent/workspace/policy"
	"freegent/workspace/sandbox"
	"freegent/workspace/sandbox/helper"
	"freegent/workspace/shell"
	"freegent/workspace/tools"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	goleak.VerifyTestMain(m)
}

type args map[string]any

type session struct {
	t          testing.TB
	root, home string
	policy     *policy.Policy
	shell      *shell.Shell
	runner     *tools.Runner
	tools      []tools.Tool
}

// newSession fills in what options leave out.
func newSession(t testing.TB, options policy.Options, landlock int) *session {
	t.Helper()
	if helper.Available() != helper.Namespaces {
		t.Skip("this system refuses user namespaces")
	}
	s := &session{t: t, home: t.TempDir()}
	if options.Root == "" {
		options.Root = t.TempDir()
	}
	options.Env = append(options.Env, "HOME="+s.home, "PATH=/usr/bin:/bin")
	options.OwnTmp = func() bool { return sandbox.OwnTmp(options.Mode) }
	var err error
	if s.policy, err = policy.New(options); err != nil {
		t.Fatal(err)
	}
	s.root = s.policy.Root()
	box := sandbox.New(sandbox.Options{Policy: s.policy, Landlock: landlock, Keys: func() (_, _ []string) { return nil, nil }})
	s.shell = shell.New(box, nil)
	s.runner = &tools.Runner{SpillFolder: s.policy.TempDir}
	s.tools = tools.Commands(s.runner, s.policy, s.shell)
	t.Cleanup(func() {
		s.shell.Close()
		s.policy.Close()
	})
	return s
}

func (s *session) call(ctx context.Context, arguments args, progress func(string)) tools.Result {
	tool := s.tools[0]
	if arguments["id"] != nil {
		tool = s.tools[1]
	}
	raw, _ := json.Marshal(arguments)
	return s.runner.Run(ctx, tool, tools.Call{Args: raw, Progress: progress})
}

func (s *session) want(arguments args, failed bool, text string) {
	s.t.Helper()
	if result := s.call(s.t.Context(), arguments, nil); result.Failed != failed || !strings.Contains(result.Text, text) {
		s.t.Errorf("%.200v: want failed %v and %q, got:\n%s", arguments, failed, text, result.Text)
	}
}

func (s *session) works(command, text string) {
	s.t.Helper()
	s.want(args{"command": command}, false, text)
}

func (s *session) fails(command string) {
	s.t.Helper()
	s.want(args{"command": command}, true, "")
}

func needCurl(t *testing.T) {
	if _, err := exec.LookPath("/usr/bin/curl"); err != nil {
		t.Skip("curl is not installed")
	}
}

// internet is a proxy of the user's that answers for every host.
func internet(t *testing.T) []string {
	needCurl(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "greetings") }))
	t.Cleanup(server.Close)
	return []string{"HTTP_PROXY=" + server.URL}
}

func TestTheUsersTimeIsNotTheCommands(t *testing.T) {
	t.Parallel()
	const timeout = 2 * time.Second
	var asked atomic.Int32
	s := newSession(t, policy.Options{Env: internet(t), Ask: func(context.Context, policy.Request) (policy.Decision, error) {
		asked.Add(1)
		time.Sleep(timeout + 500*time.Millisecond)
		return policy.Decision{Allowed: true}, nil
	}}, 0)
	s.works("curl --version", "curl")
	s.want(args{"command": "for i in 1 2 3; do curl -fsS http://a.test/ & done; wait", "timeout": timeout.Seconds()}, false, "greetingsgreetingsgreetings")
	if asked.Load() != 1 {
		t.Errorf("asked %d times, want once", asked.Load())
	}
}

func TestStoppingWithdrawsTheQuestionAndKeepsTheOutput(t *testing.T) {
	t.Parallel()
	ctx, stop := context.WithCancel(t.Context())
	withdrawn := make(chan struct{})
	s := newSession(t, policy.Options{Env: internet(t), Ask: func(question context.Context, _ policy.Request) (policy.Decision, error) {
		stop()
		<-question.Done()
		close(withdrawn)
		return policy.Decision{}, question.Err()
	}}, 0)
	if result := s.call(ctx, args{"command": "echo so far; curl http://a.test/"}, nil); !strings.Contains(result.Text, "so far") || !strings.Contains(result.Text, "stopped") {
		t.Error(result.Text)
	}
	<-withdrawn
}

func TestOutputIsLive(t *testing.T) {
	t.Parallel()
	s := newSession(t, policy.Options{}, 0)
	result := s.call(t.Context(), args{"command": "echo started; until [ -e seen ]; do sleep 0.01; done"}, func(string) {
		_ = os.WriteFile(s.root+"/seen", nil, 0o644)
	})
	if result.Failed || result.Text != "started\n" {
		t.Error(result.Text)
	}
}

func TestAProcessLeftBehindMayGoOnPrinting(t *testing.T) {
	t.Parallel()
	s := newSession(t, policy.Options{}, 0)
	s.works("(until [ -e go ]; do sleep 0.01; done; seq 100000 && touch done) & seq 3000", "\n3000\n")
	s.works("touch go; until [ -e done ]; do sleep 0.01; done", "no output")
}

func TestJobs(t *testing.T) {
	t.Parallel()
	s := newSession(t, policy.Options{}, 0)
	s.want(args{"id": "7"}, true, "none is running")
	s.want(args{"command": `echo ready; while read -r line; do echo "got $line"; done > log; cat log; exit 4`, "background": true}, false, "job 1 is running")
	s.want(args{"id": "7"}, true, "These are running: 1 (echo ready")
	s.policy.SetReadOnly(true)
	s.want(args{"id": "1", "input": "a"}, true, "read-only")
	s.policy.SetReadOnly(false)
	s.want(args{"id": "1", "input": "b\n\x04", "wait": 60}, true, "got b\n[job 1 ended with exit status 4]")
	s.want(args{"id": "1", "input": "c"}, true, "no more input")
}

func TestInputToAnEscalatedJobAsksAgain(t *testing.T) {
	t.Parallel()
	s := newSession(t, policy.Options{Grants: policy.Grants{Escalate: []string{"echo up; bash"}}}, 0)
	s.want(args{"command": "echo up; bash", "background": true, "escalate": "a shell"}, false, "is running")
	s.want(args{"id": "1", "input": "touch ~/made"}, true, "refused")
}

func TestBadCommandsAreExplained(t *testing.T) {
	t.Parallel()
	s := newSession(t, policy.Options{}, 0)
	s.want(args{"command": " "}, true, "empty")
	s.want(args{"command": "echo \x00"}, true, "NUL")
	s.want(args{"command": strings.Repeat("x", shell.MaxCommand+1)}, true, "write")
	s.works("#"+strings.Repeat("x", shell.MaxCommand-10)+"\necho end", "end")
	s.want(args{"command": "true", "needs": []string{"https://a.test"}}, true, "Hosts need no entry")
	s.want(args{"command": "true", "needs": []string{"a.test:443"}}, true, "Hosts need no entry")
	s.want(args{"command": "true", "needs": []string{"70000"}}, true, "65535")
	s.want(args{"command": "echo ran", "escalate": false, "needs": []string{""}}, false, "ran")
	s.want(args{"command": "-x"}, true, "not found")
	s.want(args{"command": "kill -9 $$"}, true, "exit status 137")
	if err := os.Remove(s.root); err != nil {
		t.Fatal(err)
	}
	s.want(args{"command": "true"}, true, s.root)
}

func TestASessionOutlastsItsHelperAndItsTempFolder(t *testing.T) {
	t.Parallel()
	s := newSession(t, policy.Options{Mode: policy.Off}, 0)
	s.want(args{"command": "kill -9 $PPID; sleep 30"}, true, "helper")
	s.works("echo again", "again")

	s = newSession(t, policy.Options{}, 0)
	s.works("kill 1; touch $TMPDIR/a", "")
	temp, _ := s.policy.TempDir()
	if err := os.RemoveAll(filepath.Dir(temp)); err != nil {
		t.Fatal(err)
	}
	s.works("touch $TMPDIR/a /tmp/b", "")
}

// Most kernels in use have one of these.
func TestOlderLandlock(t *testing.T) {
	t.Parallel()
	needCurl(t)
	for _, mode := range []policy.Mode{policy.Workspace, policy.Partial} {
		for _, version := range []int{1, 3, 4, 6} {
			t.Run(fmt.Sprint(mode, version), func(t *testing.T) {
				s := newSession(t, policy.Options{Mode: mode}, min(version, helper.LandlockVersion()))
				s.works("echo a > a; cat a", "a")
				s.fails("touch ~/a")
				// Made after the first command, so no list from the start has it.
				listener, err := net.Listen("unix", s.root+"/s")
				if err != nil {
					t.Fatal(err)
				}
				server := &http.Server{Handler: http.NotFoundHandler()}
				go func() { _ = server.Serve(listener) }()
				defer server.Close()
				s.fails("curl --unix-socket s http://localhost/")
			})
		}
	}
}

func TestACopyInsideAHiddenFolder(t *testing.T) {
	t.Parallel()
	for _, mode := range []policy.Mode{policy.Workspace, policy.Partial, policy.ReadOnly, policy.Off} {
		data, origin := t.TempDir(), t.TempDir()
		root := data + "/sessions/1.copy"
		if err := os.MkdirAll(root, 0o755); err != nil {
			t.Fatal(err)
		}
		_, _, _ = os.WriteFile(data+"/sessions/journal", []byte("x"), 0o600), os.WriteFile(origin+"/dependency", []byte("installed"), 0o600), os.Symlink(origin, root+"/modules")
		s := newSession(t, policy.Options{Root: root, Origin: origin, Mode: mode, Hidden: []string{data}}, 0)
		s.works("cat modules/dependency", "installed")
		s.want(args{"command": "echo a > a && cat a"}, mode == policy.ReadOnly, "")
		s.want(args{"command": "cat ../journal"}, mode != policy.Off, "")
		s.want(args{"command": "touch modules/new"}, mode != policy.Off, "")
	}
}

func TestTheRootFolderAsTheWorkspace(t *testing.T) {
	t.Parallel()
	s := newSession(t, policy.Options{Root: "/", Grants: policy.Grants{Commands: []string{"touch ~/approved"}}}, 0)
	s.works("pwd", "/\n")
	s.want(args{"command": "touch ~/other"}, true, "refused")
	s.works("touch ~/approved", "")
}

func TestToolsAreDescribedBriefly(t *testing.T) {
	for i, tool := range tools.Commands(nil, nil, nil) {
		if size, most := len(tool.Description)+len(tool.Schema), []int{560, 280}[i]; size > most || !json.Valid(tool.Schema) {
			t.Errorf("%s takes %d bytes of each request, want valid JSON and at most %d", tool.Name, size, most)
		}
	}
}

func BenchmarkCommand(b *testing.B) {
	b.Run("bare", func(b *testing.B) {
		for b.Loop() {
			command := exec.Command("/bin/bash", "--norc", "-c", "echo x")
			command.Env, command.Stdout = []string{"SHELL=/bin/sh", "HOME=/"}, io.Discard
			if err := command.Run(); err != nil {
				b.Fatal(err)
			}
		}
	})
	for _, mode := range []policy.Mode{policy.Workspace, policy.Partial, policy.Off} {
		b.Run(string(mode), func(b *testing.B) {
			s := newSession(b, policy.Options{Mode: mode}, 0)
			s.works("echo x", "x")
			for b.Loop() {
				s.works("echo x", "x")
			}
		})
		b.Run(string(mode)+"-first", func(b *testing.B) {
			for b.Loop() {
				s := newSession(b, policy.Options{Mode: mode}, 0)
				s.works("echo x", "x")
				s.shell.Close()
			}
		})
	}
}
