package harness

import (
	"context"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"freegent/providers/mockmodel"
	"freegent/workspace/policy"
	"freegent/workspace/sandbox"
)

// User is the login name that the program sees.
const User = "ada"

// Project is a user's machine as freegent sees it. Its fields may be changed
// between runs; a copy with another Dir is a second project of the same user.
type Project struct {
	t T
	// Root holds Dir, Home, the temporary folder and LogFile, and nothing else.
	Root string
	// Dir is the workspace, where the program starts.
	Dir     string
	Home    string
	LogFile string
	// Env is the program's whole environment.
	Env []string

	Model *mockmodel.Server
	// Flags go to Agent, StartAgent and Screen. They choose Model; for a user who
	// has none, set them to SandboxFlags.
	Flags []string

	stopsGateway bool
}

// New makes an empty project, whose model answers with the script.
func New(t T, script ...mockmodel.Reply) *Project {
	t.Helper()
	// The name is short because the path of a Unix socket below it must be.
	root, err := os.MkdirTemp("", "fg")
	check(t, err)
	t.Cleanup(func() { removeAll(t, root) })
	root, err = filepath.EvalSymlinks(root)
	check(t, err)

	p := &Project{
		t: t, Root: root, Dir: filepath.Join(root, "project"), Home: filepath.Join(root, "home"),
		LogFile: filepath.Join(root, "freegent.log"), Model: mockmodel.Start(t, script...),
	}
	temp := filepath.Join(root, "tmp")
	for _, folder := range []string{p.Dir, p.Home, temp} {
		check(t, os.Mkdir(folder, 0o700))
	}
	p.Flags = append(SandboxFlags(), "--api-url", p.Model.URL, "--model", mockmodel.DefaultModel)

	// Local model servers lose their default addresses, and as a proxy this
	// server keeps a request to any hosted one on this machine.
	nowhere := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(nowhere.Close)
	p.Env = []string{
		"HOME=" + p.Home, "TMPDIR=" + temp, "PATH=" + os.Getenv("PATH"), "SHELL=/bin/sh",
		"USER=" + User, "LOGNAME=" + User, "LANG=C.UTF-8", "TZ=UTC", "TERM=xterm-256color",
		"FREEGENT_LOCAL_SERVERS=none",
		"HTTPS_PROXY=" + nowhere.URL, "HTTP_PROXY=" + nowhere.URL,
		"GORACE=halt_on_error=1 atexit_sleep_ms=0",
	}
	return p
}

// SandboxFlags accept the strongest sandbox that this system allows, if that is
// not the default one: freegent would begin by asking about it, or fail.
func SandboxFlags() []string {
	if mode, missing := sandbox.InForce(policy.Workspace); missing != "" {
		return []string{"--sandbox", string(mode)}
	}
	return nil
}

// removeAll copes with the read-only folders that tests and Go's caches make.
func removeAll(t T, root string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	if err := os.RemoveAll(root); err != nil {
		t.Errorf("cleaning up: %v", err)
	}
}

// Setenv sets a variable for later runs.
func (p *Project) Setenv(name, value string) {
	p.Unsetenv(name)
	p.Env = append(p.Env, name+"="+value)
}

// Unsetenv removes a variable for later runs.
func (p *Project) Unsetenv(name string) {
	p.Env = slices.DeleteFunc(slices.Clone(p.Env), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

// UseGo lets commands run this Go toolchain, offline and with its warm build cache.
func (p *Project) UseGo() {
	p.t.Helper()
	root, err := goEnv("GOROOT")
	check(p.t, err)
	cache, err := goEnv("GOCACHE")
	check(p.t, err)
	cgo, err := goEnv("CGO_ENABLED")
	check(p.t, err)
	p.Setenv("PATH", filepath.Join(root, "bin")+":"+os.Getenv("PATH"))
	p.Env = append(p.Env, "GOCACHE="+cache, "CGO_ENABLED="+cgo, "GOTOOLCHAIN=local", "GOPROXY=off")
	// Telemetry would start a process that outlives the test.
	p.Write("~/.config/go/telemetry/mode", "off")
}

// Command prepares any program to run in the project, with its environment.
func (p *Project) Command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.Dir, slices.Clone(p.Env)
	return cmd
}

// Freegent prepares the program with these arguments and the project's log file, but not its Flags.
func (p *Project) Freegent(args ...string) *exec.Cmd {
	p.t.Helper()
	return p.Command(Binary(p.t), append([]string{"--log-file", p.LogFile}, args...)...)
}

// Sh runs a shell script as the user, and returns its output. It must succeed.
func (p *Project) Sh(script string) string {
	p.t.Helper()
	return StartProcess(p.t, p.Command("/bin/sh", "-ec", script)).Wait().WantExit(0).Stdout
}

// Request waits for the model's request with this number, counted from 1.
func (p *Project) Request(number int) mockmodel.Request {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), Timeout)
	defer cancel()
	request, err := p.Model.Await(ctx, number)
	check(p.t, err)
	return request
}
