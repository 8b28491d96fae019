package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"freegent/workspace"
)

const (
	maxMessage = 48 << 20
	// guardScript leads the server's process group, and kills it when its input
	// closes, which happens however this program ends.
	guardScript = "trap '' TERM; read _; kill -KILL 0"
)

// process is a link to a command, over its standard input and output.
type process struct {
	input  io.WriteCloser
	output *os.File
	group  int
	stderr lastWords
	// exited is closed when the whole group is gone, and exit then says how the server ended.
	exited chan struct{}
	exit   string
	closed func() error
}

func startProcess(config Server, options Options) (link, error) {
	env := inherited(options.Env)
	for name, value := range config.Env {
		env = append(env, name+"="+value)
	}
	path, err := findProgram(config.Command, options.Folder, env)
	if err != nil {
		return nil, err
	}
	guard := exec.Command("/bin/sh", "-c", guardScript)
	guard.Env, guard.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		return nil, err
	}
	killGroup := func() {
		lifeline.Close()
		_ = guard.Wait()
	}

	p := &process{group: guard.Process.Pid, exited: make(chan struct{})}
	command := exec.Command(path, config.Args...)
	command.Dir, command.Env, command.Stderr, command.WaitDelay = options.Folder, env, &p.stderr, goodbyeTime
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: p.group}
	// Wait would close a pipe of the command's own before the last answer is read.
	var theirs *os.File
	if p.output, theirs, err = os.Pipe(); err == nil {
		defer theirs.Close()
		command.Stdout = theirs
		if p.input, err = command.StdinPipe(); err == nil {
			err = command.Start()
		}
	}
	if err != nil {
		p.output.Close()
		killGroup()
		return nil, err
	}
	go func() {
		_ = command.Wait()
		p.exit = command.ProcessState.String()
		killGroup()
		close(p.exited)
	}()
	p.closed = sync.OnceValue(p.stop)
	return p, nil
}

func (p *process) transport() sdk.Transport {
	lines := bufio.NewScanner(p.output)
	lines.Buffer(nil, maxMessage)
	return &sdk.IOTransport{Reader: &messages{lines: lines, Closer: p.output}, Writer: p.input, MaxLineLength: -1}
}

func (p *process) close() error { return p.closed() }

func (p *process) stop() error {
	defer p.output.Close()
	p.input.Close()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		select {
		case <-p.exited:
			if words := p.stderr.String(); p.exit != "exit status 0" && signal == syscall.SIGTERM {
				return fmt.Errorf("%s", strings.TrimSuffix(p.exit+": "+words, ": "))
			}
			return nil
		case <-time.After(2 * goodbyeTime):
			_ = syscall.Kill(-p.group, signal)
		}
	}
	<-p.exited
	return nil
}

// inherited leaves out the user's keys: a server gets those that its Env names.
func inherited(env []string) []string {
	harmless := strings.Fields("PATH HOME USER LOGNAME SHELL TERM TMPDIR LANG TZ DISPLAY WAYLAND_DISPLAY DOCKER_HOST " +
		"HTTP_PROXY HTTPS_PROXY NO_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS NVM_DIR JAVA_HOME GOPATH VIRTUAL_ENV")
	kept := []string{}
	for _, entry := range env {
		name, _, _ := strings.Cut(entry, "=")
		if slices.Contains(harmless, strings.ToUpper(name)) || strings.HasPrefix(name, "LC_") || strings.HasPrefix(name, "XDG_") {
			kept = append(kept, entry)
		}
	}
	return kept
}

// findProgram goes by the session's PATH, which under a gateway is not this process's.
func findProgram(name, folder string, env []string) (string, error) {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(workspace.Getenv(env, "HOME"), rest), nil
	} else if filepath.IsAbs(name) {
		return name, nil
	} else if strings.Contains(name, "/") {
		return filepath.Join(folder, name), nil
	}
	for _, place := range filepath.SplitList(cmp.Or(workspace.Getenv(env, "PATH"), "/usr/bin:/bin")) {
		if path, err := exec.LookPath(filepath.Join(place, name)); err == nil && filepath.IsAbs(place) {
			return path, nil
		}
	}
	return "", fmt.Errorf("the command %q is not on the PATH. Its arguments belong in args", name)
}

// messages passes over the banners and log lines that servers print among
// their messages, any of which would end the SDK's connection.
type messages struct {
	io.Closer
	lines  *bufio.Scanner
	unread []byte
}

func (m *messages) Read(p []byte) (int, error) {
	for len(m.unread) == 0 {
		if !m.lines.Scan() {
			return 0, cmp.Or(m.lines.Err(), io.EOF)
		}
		if line := bytes.TrimSpace(m.lines.Bytes()); bytes.HasPrefix(bytes.TrimPrefix(line, []byte("[")), []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)) {
			m.unread = append(slices.Clip(line), '\n')
		}
	}
	n := copy(p, m.unread)
	m.unread = m.unread[n:]
	return n, nil
}

// lastWords keeps the last whole lines of a server's standard error.
type lastWords struct{ text []byte }

func (w *lastWords) Write(p []byte) (int, error) {
	const kept = 1000
	if w.text = append(w.text, p...); len(w.text) > kept {
		_, w.text, _ = bytes.Cut(w.text[len(w.text)-kept:], []byte("\n"))
	}
	return len(p), nil
}

func (w *lastWords) String() string { return strings.Join(strings.Fields(string(w.text)), " ") }
